// Labels the lines of a stored document from its corrections, for fine-tuning and calibration.
import { isTrainableLine } from '../domain/annotation.ts';
import { selectPages } from '../domain/page-ranges.ts';
import { getLines, isReviewed, type Line } from '../editing/page-elements.ts';
import {
  isUnanimous,
  type LabeledDocument,
  type LabeledPage,
  type LabelStatus,
  MAX_LABELED_PAGES,
  MAX_UNLABELED_PAGES,
  toLabeledLine,
} from '../finetuning/labeled-document.ts';
import { type CanvasState, findCanvas, listCanvasStates, toPublishedCanvas } from '../store/canvases.ts';
import { type Store, withReadTransaction } from '../store/database.ts';
import { getSourceDocument, type StoredDocument } from '../store/documents.ts';
import { loadPublishedRegions } from '../store/page-state.ts';
import { sampleEvenly } from '../util/numbers.ts';

const countReviewedWords = ({ tally }: CanvasState): number => (tally ? tally.confirmed + tally.corrected : 0);

/** @param pageRanges As for `--pages`. The default is all pages. */
export function getLabelsFromDocument(store: Store, document: StoredDocument, pageRanges?: string): LabeledDocument {
  return withReadTransaction(store, () => {
    const requested = pageRanges ? new Set(selectPages(getSourceDocument(store, document.id), pageRanges)) : undefined;
    const states = listCanvasStates(store, document.id).filter(
      ({ number, tally }) => tally?.words && (requested?.has(number as number) ?? true),
    );
    const reviewed = states
      .filter((state) => countReviewedWords(state) > 0)
      .toSorted((a, b) => countReviewedWords(b) - countReviewedWords(a));
    const unreviewed = states.filter((state) => countReviewedWords(state) === 0);
    const selected = [...reviewed.slice(0, MAX_LABELED_PAGES), ...sampleEvenly(unreviewed, MAX_UNLABELED_PAGES)];
    const pages = selected.map(({ number }): LabeledPage => {
      const stored = findCanvas(store, document, number as number);
      const canvas = toPublishedCanvas(stored);
      const regions = loadPublishedRegions(store, stored);
      const lines = getLines(regions).map((line) => toLabeledLine(line, getLabelStatus(line)));
      return { canvas, width: canvas.width, height: canvas.height, lines };
    });
    return { label: document.label, location: document.location, hasDetectedLines: true, pages };
  });
}

function getLabelStatus({ words, flags }: Line): LabelStatus {
  if (words.length === 0 || !isTrainableLine({ flags }, words)) return 'unlabeled';
  const unreviewed = words.filter((word) => !isReviewed(word));
  if (unreviewed.length === 0) return 'reviewed';
  if (!unreviewed.every((word) => isUnanimous({ ...word, readings: word.machine?.readings ?? [] }))) return 'unlabeled';
  return unreviewed.length < words.length ? 'partly-reviewed' : 'agreed';
}
