import type { Flag } from '../domain/reading.ts';

const PAGE_WARNINGS: Partial<Record<Flag, string>> = {
  unfamiliar:
    'This is unlike the writing that the model knows. It may be another alphabet, mirrored or too blurred. Do not rely on the text.',
  unread: 'Much of the ink here was not read. It may be a picture, music or ornament.',
  uncalibrated:
    'These readers have no calibration, so confidence only ranks the words, and the error rate is a guess. Fit one with `dubia calibrate`.',
  'surplus-text': 'The vision-language model wrote text that fits no line that was found here. That text is left out.',
};

/** The messages for the flags of a whole page. A flag that has no message is left out. */
export const formatPageFlags = (flags: Flag[]): string[] => flags.flatMap((flag) => PAGE_WARNINGS[flag] ?? []);
