import { Fragment, type JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { formatPercent, getConfidenceBand } from '../../../src/domain/confidence-bands.ts';
import { mapAlignedIndices } from '../../../src/text/align.ts';
import { splitGraphemes } from '../../../src/text/normalise.ts';
import { type Annotation, getShortId, type Scores } from '../../api/types.ts';
import { type Measure, useDocumentContext } from '../../document/document-context.ts';

/** A number is a run's index. */
export type DisplayMode = 'words' | 'characters' | number;

const getBandName = (scores: Scores, measure: Measure): string => getConfidenceBand(scores[measure] ?? 1).name;

export function Transcription({ displayMode }: { displayMode: DisplayMode }): JSX.Element {
  const { selection, select, text, measure } = useDocumentContext();
  const root = useRef<HTMLDivElement>(null);
  const { getChildren } = text;
  // This excludes the selection, so that selecting a word does not render all words again.
  const content = useMemo(() => {
    let number = 0;
    const renderLine = (item: Annotation): JSX.Element => (
      <p key={item.id}>
        <button
          type="button"
          class="number"
          data-id={getShortId(item.id)}
          tabIndex={-1}
          aria-label={`Line ${++number}`}
        >
          {number}
          {item.flags?.some((flag) => flag !== 'uncalibrated') && <span title={item.flags.join(', ')}> !</span>}
        </button>
        <span dir="auto">
          {typeof displayMode === 'number' ? (
            <Run line={item} run={displayMode} />
          ) : getChildren(item).length === 0 ? (
            <span class="reviewed">{item.body.value}</span>
          ) : (
            getChildren(item).map((word) => <Word key={word.id} {...{ word, displayMode, measure }} />)
          )}
        </span>
      </p>
    );
    return getChildren().map((region) => (
      <div key={region.id} class={`region ${region.regionType}`}>
        {getChildren(region).map(renderLine)}
        {!region.body.value && (
          <button type="button" class="unread" data-id={getShortId(region.id)} tabIndex={-1}>
            {region.regionType === 'initial' ? 'A large initial, not read' : 'Ink that was not read'}
          </button>
        )}
      </div>
    ));
  }, [getChildren, displayMode, measure]);

  const listButtons = (): HTMLElement[] => [...(root.current?.querySelectorAll<HTMLElement>('[data-id]') ?? [])];
  useLayoutEffect(() => {
    const selected = listButtons().find((button) => button.dataset.id === selection.shortId);
    const tabStop = selected ?? listButtons()[0];
    selected?.setAttribute('aria-current', 'true');
    selected?.scrollIntoView({ block: 'nearest' });
    tabStop?.setAttribute('tabindex', '0');
    return () => {
      selected?.removeAttribute('aria-current');
      tabStop?.setAttribute('tabindex', '-1');
    };
  }, [content, selection.shortId]);
  useLayoutEffect(() => {
    const element = root.current as HTMLElement;
    const getTargetButton = (event: Event): HTMLElement | null => (event.target as HTMLElement).closest('[data-id]');
    element.onclick = (event) =>
      getTargetButton(event) && select({ page: selection.page, shortId: getTargetButton(event)?.dataset.id });
    element.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const next = step && listButtons()[listButtons().indexOf(getTargetButton(event) as HTMLElement) + step];
      if (!next) return;
      next.focus();
      next.click();
    };
  }, [selection.page]);
  return (
    <div ref={root} class="transcription transcript">
      {content}
    </div>
  );
}

function Word({
  word,
  displayMode,
  measure,
}: {
  word: Annotation;
  displayMode: DisplayMode;
  measure: Measure;
}): JSX.Element {
  const { body, characters, insertions = [], mark = '', reviewState } = word;
  const reviewed = reviewState !== 'unreviewed';
  const byCharacter = displayMode === 'characters' && !reviewed && characters;
  const className = reviewed
    ? `${reviewState === 'illegible' ? '' : 'reviewed'} ${mark}`
    : byCharacter
      ? ''
      : getBandName(word, measure);
  const visibleCharacters = byCharacter || (!reviewed && insertions.length > 0 && characters);
  return (
    <>
      <button type="button" class={`word ${className}`} data-id={getShortId(word.id)} tabIndex={-1}>
        {visibleCharacters
          ? visibleCharacters.map((character, i) => {
              const hasInsertion = insertions.some(({ position }) => Math.max(0, position - 1) === i);
              const alternatives = character.readings
                .map(({ value, count }) => `${value || '(none)'} ×${count}`)
                .join(', ');
              return (
                <span
                  key={i}
                  class={`${byCharacter ? getBandName(character, measure) : ''} ${hasInsertion ? 'inserted' : ''}`}
                  title={byCharacter ? `${formatPercent(character.confidence)}: ${alternatives}` : undefined}
                >
                  {character.value}
                </span>
              );
            })
          : body.value}
      </button>{' '}
    </>
  );
}

/** One run's text, marked where it differs from the published text. */
export function Run({ line, run }: { line: Annotation; run: number }): JSX.Element {
  const runText = line.runs?.[run];
  if (typeof runText !== 'string') return <i class="muted">This run did not read the line.</i>;
  const [runGraphemes, lineGraphemes] = [runText, line.body.value].map(splitGraphemes);
  return (
    <>
      {mapAlignedIndices(runGraphemes, lineGraphemes).map((alignedIndex, i) => (
        <Fragment key={i}>
          {runGraphemes[i] === lineGraphemes[alignedIndex] ? runGraphemes[i] : <mark>{runGraphemes[i]}</mark>}
        </Fragment>
      ))}
    </>
  );
}
