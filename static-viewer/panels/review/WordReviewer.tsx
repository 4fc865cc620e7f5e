import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatPercent, getConfidenceBand } from '../../../src/domain/confidence-bands.ts';
import { rotateBox } from '../../../src/geometry/rotation.ts';
import { connection } from '../../api/connection.ts';
import { type Annotation, getBox, getShortId, type Reading } from '../../api/types.ts';
import { getPageLabel, useDocumentContext } from '../../document/document-context.ts';
import { type Change, createChange, createPickChange, toChangeBase } from '../../editing/change.ts';
import { DraftForm } from '../../editing/DraftForm.tsx';
import { useDraft } from '../../editing/use-draft.ts';
import { CropImage } from '../../widgets/CropImage.tsx';
import { Alert, Button, Notices } from '../../widgets/controls.tsx';
import { useDebouncedValue, useWindowListener } from '../../widgets/hooks.ts';
import { useObservable } from '../../widgets/observable.ts';
import { ReadingList } from '../../widgets/ReadingList.tsx';
import { FLAG_DESCRIPTIONS } from '../text/AnnotationCard.tsx';
import { ReviewQueue, type WordContext } from './review-queue.ts';

const VIEWER_DELAY_MS = 250;
const MAX_READING_COUNT = 9;

export function WordReviewer({ paths, audit }: { paths: string[]; audit: boolean }): JSX.Element {
  const { editor, select, canvases } = useDocumentContext();
  const latestCanvases = useRef(canvases);
  latestCanvases.current = canvases;
  const [queue] = useState(() => new ReviewQueue(paths, editor, (page) => latestCanvases.current[page - 1]));
  const word = useObservable(queue).currentWord;
  useEffect(() => queue.prefetch(), [useObservable(connection).reconnectCount]);
  useLayoutEffect(() => editor.lastEvent && queue.moveToWord(editor.lastEvent.shortId), [editor.lastEvent]);
  // Debounced, because moving the viewer delays keyboard input.
  const debouncedId = useDebouncedValue(word?.id, VIEWER_DELAY_MS);
  useEffect(() => word && select({ page: word.canvasNumber, shortId: getShortId(word.id), zoom: true }), [debouncedId]);
  return (
    <>
      {word ? <CurrentWord word={word} queue={queue} audit={audit} /> : <QueueEnd queue={queue} />}
      {!queue.error?.isUnavailable && <Alert text={queue.error?.message} />}
    </>
  );
}

function QueueEnd({ queue }: { queue: ReviewQueue }): JSX.Element {
  useWindowListener('keydown', (event) => {
    if (event.key === 'ArrowUp' && !event.defaultPrevented && !(event.target instanceof HTMLSelectElement))
      queue.step(-1);
  });
  if (!queue.isExhausted) return <p class="empty">Loading…</p>;
  const { skippedCount } = queue;
  return (
    <div class="empty">
      <p>
        {skippedCount > 0
          ? `This is the end of the queue. You skipped ${skippedCount}.`
          : 'No word is left in this queue.'}
      </p>
      {skippedCount > 0 && <Button onClick={() => queue.moveToFirstSkipped()}>Go to the first skipped word</Button>}
    </div>
  );
}

function CurrentWord({ word, queue, audit }: { word: Annotation; queue: ReviewQueue; audit: boolean }): JSX.Element {
  const { editor, canvases } = useDocumentContext();
  const context = queue.getContext(word);
  const base = toChangeBase(word, context?.lineWords);
  const draft = useDraft(base);
  const isAudited = audit && word.reviewState === 'unreviewed';
  const hasNextWord = Boolean(context?.lineWords.slice(0, -1).some(({ id }) => id === word.id));
  const readings = (word.readings ?? []).slice(0, MAX_READING_COUNT);
  const saveAndAdvance = (change: Change): void => {
    editor.saveChanges([change], isAudited);
    queue.step(1);
  };
  const pickReading = (reading: Reading): void => {
    draft.submitPick(createPickChange(base, reading), isAudited);
    queue.step(1);
  };
  const markIllegible = (): void => {
    draft.submitMark('illegible', isAudited);
    queue.step(1);
  };
  const handleKeyDown = (event: KeyboardEvent): void => {
    const { selectionStart, selectionEnd, value } = event.target as HTMLInputElement;
    const isPristine = !draft.isDirty && selectionStart === 0 && selectionEnd === value.length;
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    const reading = isPristine && !hasModifier && readings[Number(event.key) - 1];
    const direction = ({ ArrowDown: 1, ArrowUp: -1 } as const)[event.key];
    if (reading || direction) event.preventDefault();
    if (reading) pickReading(reading);
    else if (direction) queue.step(direction);
  };
  return (
    <section class="reviewer" aria-label="The word under review" data-word={getShortId(word.id)}>
      <p class="muted">
        {getPageLabel(canvases, word.canvasNumber)} ·{' '}
        {word.reviewState === 'unreviewed' ? (
          <span class={getConfidenceBand(word.confidence).name}>
            {formatPercent(word.confidence)} likely to be right
          </span>
        ) : (
          word.reviewState
        )}
      </p>
      <WordInLine word={word} context={context} />
      <DraftForm
        draft={draft}
        label="The word"
        focusKey={`${word.id} ${word.body.value}`}
        selectsOnFocus={!draft.isDirty}
        onKeyDown={handleKeyDown}
        onSubmit={() => draft.submit(isAudited) && queue.step(1)}
      />
      <ReadingList word={word} readings={readings} numbered onPick={pickReading} />
      <Notices texts={word.flags?.map((flag) => FLAG_DESCRIPTIONS[flag])} />
      <div class="row wrap">
        <Button onClick={() => queue.step(1)}>Skip</Button>
        <Button onClick={markIllegible}>Illegible</Button>
        <Button disabled={!hasNextWord || draft.isDirty} onClick={() => saveAndAdvance(createChange(base, 'join'))}>
          Join with next
        </Button>
        <Button onClick={() => saveAndAdvance(createChange(base, 'delete'))}>Not a word</Button>
      </div>
      <p class="muted keys">
        <kbd>Enter</kbd> confirms · <kbd>1</kbd>–<kbd>9</kbd> pick · typing corrects (<kbd>⌫</kbd> first for a numeral)
        · <kbd>↓</kbd> skips · <kbd>↑</kbd> goes back · <kbd>Ctrl Z</kbd> undoes
      </p>
    </section>
  );
}

/** The indicator is below the image, so that it covers no ink. */
function WordInLine({ word, context }: { word: Annotation; context?: WordContext }): JSX.Element {
  const [wordBox, cropBox] = [getBox(word), context?.cropRegion.box ?? getBox(word)].map((box) =>
    rotateBox(box, -(word.turn ?? 0)),
  );
  const toPercent = (length: number): string => `${(100 * length) / cropBox.width}%`;
  return (
    <figure>
      <div class="line-image">
        {context && (
          <div style={{ width: `min(100%, ${(110 * cropBox.width) / cropBox.height}px)` }}>
            <CropImage region={context.cropRegion} alt="The word in its line" />
            <span
              class="word-indicator"
              style={{ marginLeft: toPercent(wordBox.x - cropBox.x), width: toPercent(wordBox.width) }}
            />
          </div>
        )}
      </div>
      <figcaption class="transcript">
        {context?.visibleWords.map(({ id, body }) =>
          id === word.id ? <strong key={id}>{body.value} </strong> : `${body.value} `,
        )}
      </figcaption>
    </figure>
  );
}
