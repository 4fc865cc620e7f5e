import type { GreyImage } from '../image/grey-image.ts';
import type { Alphabet } from '../recognition/ctc/alphabet.ts';
import { reorderBidi } from '../text/direction.ts';
import { sum } from '../util/numbers.ts';

export interface TrainingLine {
  text: string;
  /** The line as it was annotated, and as the detector finds it. Empty if only the language model uses the line. */
  images: GreyImage[];
}

export interface TrainingSet {
  corrected: TrainingLine[];
  /** Pseudo-labelled lines: nobody has reviewed them, but all runs agree on them. */
  agreed: TrainingLine[];
}

export const hasImage = (line: TrainingLine): boolean => line.images.length > 0;

/** The labels of a line in visual order, from left to right. */
export const encodeLine = ({ text }: TrainingLine, alphabet: Alphabet): number[] =>
  alphabet.encode(reorderBidi(text).text);

export const countCharacters = (lines: TrainingLine[]): number =>
  sum(lines.map(({ text }) => text.normalize('NFD').length));
