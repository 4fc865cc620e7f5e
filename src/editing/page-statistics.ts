import type { ReviewState } from '../domain/annotation.ts';
import { CONFIDENCE_BANDS, getConfidenceBand } from '../domain/confidence-bands.ts';
import {
  countExpectedErrors,
  type ExpectedErrors,
  sumExpectedErrors,
} from '../recognition/confidence/error-estimate.ts';
import {
  fitConfidenceShift,
  getShiftedErrorProbability,
  type ReviewBin,
} from '../recognition/confidence/review-shift.ts';
import { sum } from '../util/numbers.ts';
import { getLines, getWords, isReviewed, type Region } from './page-elements.ts';
import { collectReviewEvidence } from './review-evidence.ts';

/** Counts that can be summed over pages. They are stored as JSON in `canvases.tally`. */
export interface PageStatistics extends ExpectedErrors {
  confirmed: number;
  corrected: number;
  /** Absent from the rows of release 1.0.0. */
  illegible?: number;
  /** The number of unreviewed words in each confidence band. */
  bands: number[];
  /** The number of edited lines and moves that have no counterpart in the current reading. */
  unplaced: number;
  /** Only on a page with reviewed words, and absent from the rows of release 1.0.0. */
  evidence?: ReviewBin[];
}

export function computePageStatistics(regions: Region[], failedMoveCount: number): PageStatistics {
  const words = getWords(regions);
  const unreviewedWords = words.filter((word) => !isReviewed(word));
  const countWords = (state: ReviewState): number => words.filter(({ review }) => review === state).length;
  return {
    ...countExpectedErrors(words),
    confirmed: countWords('confirmed'),
    corrected: countWords('corrected'),
    illegible: countWords('illegible'),
    bands: CONFIDENCE_BANDS.map(
      (band) => unreviewedWords.filter((word) => getConfidenceBand(word.confidence) === band).length,
    ),
    unplaced: failedMoveCount + getLines(regions).filter((line) => line.flags.includes('unplaced')).length,
    evidence: collectReviewEvidence(getLines(regions)),
  };
}

export type DocumentTotals = Required<Omit<PageStatistics, 'evidence'>>;

export function sumStatistics(pages: PageStatistics[]): DocumentTotals {
  const sumOver = (getCount: (page: PageStatistics) => number): number => sum(pages.map(getCount));
  return {
    ...sumExpectedErrors(pages),
    confirmed: sumOver((page) => page.confirmed),
    corrected: sumOver((page) => page.corrected),
    illegible: sumOver((page) => page.illegible ?? 0),
    bands: CONFIDENCE_BANDS.map((_, index) => sumOver((page) => page.bands[index])),
    unplaced: sumOver((page) => page.unplaced),
  };
}

/** Corrects the expected errors on each of a document's `pages` by what reviewers found on all of them. */
export function adjustToReview(pages: PageStatistics[]): PageStatistics[] {
  const shift = fitConfidenceShift(pages.map((page) => page.evidence).filter((evidence) => evidence !== undefined));
  return shift === 0 ? pages : pages.map((page) => applyShift(page, shift));
}

const BAND_MIDPOINTS = CONFIDENCE_BANDS.map(
  ({ floor }, index) => (floor + (CONFIDENCE_BANDS[index - 1]?.floor ?? 1)) / 2,
);

function applyShift(page: PageStatistics, shift: number): PageStatistics {
  const { bands, illegible = 0 } = page;
  const unreviewedErrors = page.wrongWords - illegible;
  if (sum(bands) === 0 || unreviewedErrors <= 0) return page;
  // The band counts only approximate the confidences, so they give a factor on the exact sum.
  const approximateErrors = (appliedShift: number): number =>
    sum(bands.map((count, index) => count * getShiftedErrorProbability(BAND_MIDPOINTS[index], appliedShift)));
  const wrongWords =
    illegible + Math.min(sum(bands), (unreviewedErrors * approximateErrors(shift)) / approximateErrors(0));
  const wrongCharacters = Math.min(page.characters, (page.wrongCharacters * wrongWords) / page.wrongWords);
  return { ...page, wrongWords, wrongCharacters };
}
