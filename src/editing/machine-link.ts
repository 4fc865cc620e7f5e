import { computeIou } from '../geometry/box.ts';
import { maxBy, sum } from '../util/numbers.ts';
import { coverSameInk } from './element-lookup.ts';
import type { Word } from './page-elements.ts';

/** Gives an edited word the readings and the agreement of the word that it displaces, if it displaces one. */
export function linkToMachineWord(word: Word, displacedWords: Word[]): Word {
  const candidates = displacedWords.filter((other) => other.id === word.id || coverSameInk(other, word));
  const machine = maxBy(candidates, (other) => computeIou(other.box, word.box))?.machine;
  const runCount = sum(machine?.readings.map(({ count }) => count) ?? []);
  const agreeingCount = machine?.readings.find(({ value }) => value === word.text)?.count ?? 0;
  return { ...word, machine, agreement: runCount > 0 ? agreeingCount / runCount : 0 };
}
