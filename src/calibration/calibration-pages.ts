// Selects and reads the labelled pages on which an ensemble is calibrated.
import type { ReaderConfig } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import { DEFAULT_PAGE_PIXELS } from '../domain/limits.ts';
import type { WordReading } from '../domain/reading.ts';
import type { Settings } from '../domain/settings.ts';
import { type LinePair, matchByPosition } from '../evaluation/line-matching.ts';
import { fitLabeledLines, type LabeledDocument, type LabeledPage } from '../finetuning/labeled-document.ts';
import { hashCanvasId } from '../finetuning/provenance.ts';
import { findMatchingLine } from '../geometry/line-matching.ts';
import type { LineShape } from '../geometry/polyline.ts';
import { loadPageImage } from '../iiif/image-client/load-page.ts';
import { readFineTuneMetadata } from '../models/registry.ts';
import type { Fetcher } from '../net/fetcher.ts';
import type { ConfidenceFeatures } from '../recognition/confidence/features.ts';
import type { Ensemble } from '../recognition/ensemble/ensemble.ts';
import { type ScoresByScorer, selectCandidate } from '../recognition/ensemble/selection.ts';
import { type PageObserver, readPage } from '../recognition/read-page.ts';
import { computeEditDistance } from '../text/align.ts';
import { splitWords } from '../text/normalise.ts';
import { sampleEvenly, sum } from '../util/numbers.ts';
import type { LabeledCandidates } from './scorer-weights.ts';

const MAX_PAGES = 40;
const MIN_WORDS = 200;

export type CalibrationPage = LabeledPage & { location: string };
export type ObservedWord = WordReading & { signals: ConfidenceFeatures };

export interface PageObservations {
  pairs: LinePair<ObservedWord>[];
  candidates: LabeledCandidates[];
}

/**
 * Uses only fully reviewed lines, because partly reviewed ones are a biased sample, and only pages that no reader was
 * fine-tuned on.
 */
export function selectCalibrationPages(documents: LabeledDocument[], readers: ReaderConfig[]): CalibrationPage[] {
  const trainedCanvases = new Set(readers.flatMap((reader) => readFineTuneMetadata(reader)?.canvases ?? []));
  const reviewedPages = documents
    .flatMap(({ pages, location }) =>
      pages.map((page) => ({
        ...page,
        location,
        lines: page.lines.map((line) => (line.labelStatus === 'reviewed' ? line : { ...line, text: '' })),
      })),
    )
    .filter((page) => page.lines.some((line) => line.text));
  const unseenPages = reviewedPages.filter((page) => !trainedCanvases.has(hashCanvasId(page.location, page.canvas.id)));
  const pages = sampleEvenly(unseenPages, MAX_PAGES);
  const wordCount = sum(pages.flatMap((page) => page.lines.map((line) => splitWords(line.text).length)));
  if (wordCount >= MIN_WORDS) return pages;
  const problem = `A calibration needs ${MIN_WORDS} words in fully reviewed lines, and there are ${wordCount}.`;
  const note = unseenPages.length < reviewedPages.length ? ' Pages that the model has learned from do not count.' : '';
  throw new Fault('input', `${problem}${note} Give more pages.`);
}

/** Reads a page, and pairs its words with the labels. `collectsCandidates` also scores each line's candidate texts. */
export async function observePage(
  page: CalibrationPage,
  ensemble: Ensemble,
  { fetcher, settings }: { fetcher: Fetcher; settings: Settings },
  collectsCandidates: boolean,
): Promise<PageObservations> {
  const { location } = page;
  const { image, canvas } = await loadPageImage(page.canvas, { fetcher, location, pixels: DEFAULT_PAGE_PIXELS });
  const featuresByWord = new Map<WordReading, ConfidenceFeatures>();
  const detectedLines: (LineShape & { candidateScores?: Map<string, ScoresByScorer> })[] = [];
  const observer: PageObserver = {
    onWord: (word, _, ensembleFeatures) => featuresByWord.set(word, ensembleFeatures),
    onLine({ baseline, height }, hypotheses) {
      const candidateScores = collectsCandidates ? selectCandidate(hypotheses, {}).candidateScores : undefined;
      detectedLines.push({ baseline, height, candidateScores });
    },
  };
  const { regions } = await readPage({ image, canvas, settings: { ...settings, lines: 'detect' } }, ensemble, observer);
  const labeledLines = fitLabeledLines(page, { image, canvas }, detectedLines);
  const candidates = detectedLines.flatMap(({ candidateScores, ...line }): LabeledCandidates[] => {
    const expected = candidateScores && findMatchingLine(line, labeledLines)?.text.normalize('NFD');
    if (!expected) return [];
    const countErrors = (text: string): number => computeEditDistance(text.normalize('NFD'), expected);
    return [[...candidateScores].map(([text, scores]) => ({ scores, errorCount: countErrors(text) }))];
  });
  const words = regions
    .flatMap((region) => region.lines.flatMap((line) => line.words))
    .map((word) => ({ ...word, signals: featuresByWord.get(word) as ConfidenceFeatures }));
  return { pairs: matchByPosition(words, canvas, { ...image, lines: labeledLines }).pairs, candidates };
}
