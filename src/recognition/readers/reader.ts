import type { Flag } from '../../domain/reading.ts';
import type { Settings } from '../../domain/settings.ts';
import type { GreyImage } from '../../image/grey-image.ts';
import type { LineImage } from '../../image/line-image.ts';
import type { Random } from '../../util/random.ts';
import type { ConfidenceFeatures } from '../confidence/features.ts';
import type { DetectedLine } from '../layout/trace-lines.ts';
import type { LineHypotheses } from './hypotheses.ts';

/** The maximum number of lines whose images and first frames are in memory at once. Each takes about 0.3 MB. */
export const MAX_BUFFERED_LINES = 128;

/** A page whose lines have been detected. */
export interface SegmentedPage {
  image: GreyImage;
  lines: DetectedLine[];
  settings: Settings;
  getLineImage(lineIndex: number): LineImage;
  /** Returns the same random stream for the same arguments. */
  createRandom(lineIndex: number, run: number): Random;
  /** Adds a warning flag to the page. */
  addFlag(flag: Flag): void;
}

/** A model that turns an image into text. test/recognition/readers.test.ts holds every kind to this contract. */
export interface Reader {
  /** Yields the hypotheses of each line, in order. They are streamed because each retains its frames. */
  read(page: SegmentedPage): AsyncIterableIterator<LineHypotheses, void>;
  /** The probability, according to this reader alone, that a word is right. */
  predictProbability(features: ConfidenceFeatures): number;
  /** Whether `predictProbability` was fitted to ground truth. */
  isCalibrated: boolean;
}
