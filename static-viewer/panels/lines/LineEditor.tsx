import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { CONFIDENCE_BANDS, getConfidenceBand } from '../../../src/domain/confidence-bands.ts';
import { mapAlignedIndices } from '../../../src/text/align.ts';
import type { Annotation } from '../../api/types.ts';
import { useDocumentContext } from '../../document/document-context.ts';
import { toChangeBase } from '../../editing/change.ts';
import { DraftForm } from '../../editing/DraftForm.tsx';
import { useDraft } from '../../editing/use-draft.ts';
import { buildCropUrl, CropImage, getCropRegion } from '../../widgets/CropImage.tsx';

export const isUnreviewed = (word: Annotation): boolean => word.reviewState === 'unreviewed';
export const isDoubtful = (word: Annotation): boolean =>
  isUnreviewed(word) && word.confidence < CONFIDENCE_BANDS[0].floor;

interface DoubtfulRange {
  start: number;
  end: number;
  bandName: string;
}

/** The positions in `text`, which the user may have changed, of the doubtful words that are still as they were read. */
function findDoubtfulRanges(text: string, words: Annotation[]): DoubtfulRange[] {
  const tokens = [...text.matchAll(/\S+/g)];
  const wordIndexes = mapAlignedIndices(
    tokens.map(([token]) => token),
    words.map(({ body }) => body.value),
  );
  return tokens.flatMap(({ 0: token, index: start }, i) => {
    const word = words[wordIndexes[i]];
    if (word?.body.value !== token || !isDoubtful(word)) return [];
    return { start, end: start + token.length, bandName: getConfidenceBand(word.confidence).name };
  });
}

interface Props {
  line: Annotation;
  nextLine?: Annotation;
  onMove(step: number): void;
  onSaved(): void;
}

export function LineEditor({ line, nextLine, onMove, onSaved }: Props): JSX.Element {
  const { text } = useDocumentContext();
  const draft = useDraft(toChangeBase(line));
  const root = useRef<HTMLElement>(null);
  useLayoutEffect(() => root.current?.scrollIntoView({ block: 'center' }), []);
  useEffect(() => {
    if (nextLine) new Image().src = buildCropUrl(getCropRegion([nextLine]));
  }, [nextLine?.id]);
  const ranges = findDoubtfulRanges(draft.text, text.getChildren(line));
  const highlights = [
    ...ranges.flatMap(({ start, end, bandName }, i) => [
      draft.text.slice(ranges[i - 1]?.end ?? 0, start),
      <span key={start} class={bandName}>
        {draft.text.slice(start, end)}
      </span>,
    ]),
    draft.text.slice(ranges.at(-1)?.end ?? 0),
  ];
  const hasTabbed = useRef(false);
  const handleKeyDown = (event: KeyboardEvent): void => {
    const field = event.target as HTMLTextAreaElement;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    // The caret starts at the end of the line, from where the first Tab wraps around.
    const offset = !hasTabbed.current && field.selectionStart === field.value.length ? 0 : field.selectionEnd;
    const range = event.key === 'Tab' && !event.shiftKey && ranges.find(({ start }) => start >= offset);
    if (step || range) event.preventDefault();
    if (step) onMove(step);
    if (!range) return;
    hasTabbed.current = true;
    field.setSelectionRange(range.start, range.end);
  };
  return (
    <section ref={root} class="line-editor" aria-label="The line under review">
      <CropImage region={getCropRegion([line])} alt="The image of this line" />
      <DraftForm
        draft={draft}
        label="The line"
        highlights={highlights}
        focusKey={line.id}
        onKeyDown={handleKeyDown}
        onSubmit={() => draft.submit() && onSaved()}
      />
    </section>
  );
}
