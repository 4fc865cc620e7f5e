import { type FineTuneReport, MIN_FINE_TUNE_LINES } from '../domain/fine-tuning.ts';

const formatErrorRate = (rate: number): string => `${(100 * rate).toFixed(1)}%`;

/** A combining mark is shown on a dotted circle. */
const formatCharacter = (character: string): string => character.replace(/^\p{M}/u, '◌$&');

/** A summary of a fine-tuning run, for the CLI and the web app. */
export function formatFineTuneReport({ kept, corrected, agreed, trial, newLetters }: FineTuneReport): string {
  if (!trial) {
    const requirement = `at least ${MIN_FINE_TUNE_LINES} corrected lines inside the image bounds`;
    return `Learning needs ${requirement}, and there are ${corrected}. Nothing was learned.`;
  }
  const heldOutLines = trial.lines === 1 ? 'line' : `${trial.lines} lines`;
  return [
    `Learned from ${corrected} corrected lines${agreed > 0 ? `, and ${agreed} on which all runs agree` : ''}.`,
    `In the ${heldOutLines} held back, the wrong characters went from ${formatErrorRate(trial.before)} to ${formatErrorRate(trial.after)}.`,
    newLetters.length > 0 && `New letters: ${newLetters.map(formatCharacter).join(' ')}`,
    !kept && 'That is not clearly better, so the old model stays. Correct more lines, and try again.',
  ]
    .filter(Boolean)
    .join(' ');
}
