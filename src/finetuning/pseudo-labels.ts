// Pseudo-labelled lines follow the base model's spelling conventions, which may contradict the editor's.
import { countValues } from '../recognition/confidence/agreement.ts';
import type { Alphabet } from '../recognition/ctc/alphabet.ts';
import type { Recogniser } from '../recognition/networks/model.ts';
import { mapAlignedIndices } from '../text/align.ts';
import { encodeLine, type TrainingLine } from './training-line.ts';
import { decodeGreedily } from './validation.ts';

/** A substitution is a convention if it occurs this often, and in this fraction of the character's occurrences. */
const CONVENTION_THRESHOLD = { count: 3, fraction: 0.15 };

/** Drops the lines of `agreed` that have a character which the editor regularly replaces in `corrected`, as u by v. */
export async function filterPseudoLabels(
  agreed: TrainingLine[],
  corrected: TrainingLine[],
  base: Recogniser,
  alphabet: Alphabet,
): Promise<TrainingLine[]> {
  if (agreed.length === 0) return [];
  const pairs: { predicted: number; written: string }[] = [];
  for (const line of corrected) {
    const predicted = await decodeGreedily(line, base.infer);
    const labels = encodeLine(line, alphabet);
    for (const [i, labelIndex] of mapAlignedIndices(predicted, labels).entries())
      pairs.push({ predicted: predicted[i], written: alphabet.characters[labels[labelIndex] - 1] ?? '' });
  }
  const overriddenLabels = new Set<number>();
  for (const [label, group] of Map.groupBy(pairs, ({ predicted }) => predicted)) {
    const minCount = Math.max(CONVENTION_THRESHOLD.count, CONVENTION_THRESHOLD.fraction * group.length);
    const substitutes = group
      .map(({ written }) => written)
      .filter((written) => written && written !== alphabet.characters[label - 1]);
    if (countValues(substitutes).some(({ count }) => count >= minCount)) overriddenLabels.add(label);
  }
  return agreed.filter((line) => !encodeLine(line, alphabet).some((label) => overriddenLabels.has(label)));
}
