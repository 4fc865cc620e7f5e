import {
  type AlternativeReading,
  type CharacterConfusions,
  getLineText,
  getRunTexts,
  type LineReading,
  type WordReading,
} from '../../domain/reading.ts';
import { splitGraphemes } from '../../text/normalise.ts';
import { round, sum } from '../../util/numbers.ts';
import { alignRun, countValues } from './agreement.ts';

export interface Character {
  value: string;
  agreement: number;
  confidence: number;
  /** The runs' graphemes at this position, then those of other alternatives. A deletion is the empty string. */
  readings: Omit<AlternativeReading, 'share'>[];
}

/** Text that some runs have and the published word lacks. */
export interface Insertion {
  /** The number of the word's characters that precede it. */
  position: number;
  value: string;
  count: number;
}

/** Every character's minimum weight, which spreads the uncertainty that no alternative explains. */
const BASE_UNCERTAINTY = 0.002;

type ScoredWord = Pick<WordReading, 'text' | 'confidence' | 'readings'>;

/**
 * Distributes a word's uncertainty over the characters at which its alternatives differ. The product of the results is
 * the word's confidence.
 */
export function computeCharacterConfidences({ text, confidence, readings }: ScoredWord): number[] {
  const wordGraphemes = splitGraphemes(text);
  const uncertainties = wordGraphemes.map(() => BASE_UNCERTAINTY);
  for (const { value, share } of readings) {
    if (value === text || share === 0) continue;
    const { graphemes: aligned, inserted } = alignRun(text, value);
    const lastIndex = wordGraphemes.length - 1;
    for (const [i, grapheme] of wordGraphemes.entries()) {
      // The square root reflects that calibrated error probability falls more slowly than the raw share.
      if (aligned[i] !== grapheme || inserted[i] || (i === lastIndex && inserted[i + 1]))
        uncertainties[i] += Math.sqrt(share);
    }
  }
  return uncertainties.map((uncertainty) => confidence ** (uncertainty / sum(uncertainties)));
}

export const estimateWrongCharacters = (word: ScoredWord): number =>
  round(sum(computeCharacterConfidences(word).map((confidence) => 1 - confidence)), 2);

/** The characters and insertions of each word of a line. */
export function buildCharacterDetails(line: LineReading): { characters: Character[]; insertions: Insertion[] }[] {
  const runs = getRunTexts(line).map((run) => alignRun(getLineText(line), run));
  let start = 0;
  return line.words.map((word) => {
    const from = start;
    const alternatives = word.readings.map(({ value }) => alignRun(word.text, value).graphemes);
    const characters = computeCharacterConfidences(word).map((confidence, i): Character => {
      const value = splitGraphemes(word.text)[i];
      const aligned = runs.map((run) => run.graphemes[from + i]);
      const remaining = [...new Set(alternatives.map((wordGraphemes) => wordGraphemes[i]))].filter(
        (grapheme) => !aligned.includes(grapheme),
      );
      return {
        value,
        agreement: aligned.filter((grapheme) => grapheme === value).length / line.runs.length,
        confidence: round(confidence, 3),
        readings: [...countValues(aligned), ...remaining.map((grapheme) => ({ value: grapheme, count: 0 }))],
      };
    });
    start += characters.length + 1;
    const insertions = Array.from({ length: characters.length + 1 }, (_, position) =>
      countValues(runs.map((run) => run.inserted[from + position]).filter(Boolean)).map((found) => ({
        position,
        ...found,
      })),
    );
    return { characters, insertions: insertions.flat() };
  });
}

export function buildConfusionTable(lines: LineReading[]): CharacterConfusions {
  const table: CharacterConfusions = {};
  for (const line of lines) {
    const lineGraphemes = splitGraphemes(getLineText(line));
    for (const run of getRunTexts(line)) {
      for (const [i, grapheme] of alignRun(getLineText(line), run).graphemes.entries())
        addConfusion(table, lineGraphemes[i], grapheme, 1);
    }
  }
  return table;
}

function addConfusion(table: CharacterConfusions, published: string, aligned: string, count: number): void {
  table[published] ??= {};
  table[published][aligned] = (table[published][aligned] ?? 0) + count;
}

export interface CharacterDisagreement {
  letter: string;
  /** The number of run graphemes that were aligned to this character. */
  total: number;
  agreement: number;
  rivals: { value: string; count: number }[];
}

/** Sums the pages' confusion tables, and sorts the characters by their number of disagreements. */
export function rankCharacterDisagreements(tables: Iterable<CharacterConfusions>): CharacterDisagreement[] {
  const totals: CharacterConfusions = {};
  for (const table of tables) {
    for (const [grapheme, row] of Object.entries(table)) {
      for (const [aligned, count] of Object.entries(row)) addConfusion(totals, grapheme, aligned, count);
    }
  }
  const rows = Object.entries(totals).map(([grapheme, { [grapheme]: agreementCount = 0, ...remaining }]) => {
    const alternatives = Object.entries(remaining).map(([value, count]) => ({ value, count }));
    const total = agreementCount + sum(Object.values(remaining));
    return {
      letter: grapheme,
      total,
      agreement: round(agreementCount / total, 4),
      rivals: alternatives.sort((a, b) => b.count - a.count),
    };
  });
  return rows.sort((a, b) => b.total * (1 - b.agreement) - a.total * (1 - a.agreement));
}
