import { UNDETERMINED_LANGUAGE } from '../../domain/languages.ts';
import { clamp, maxBy, sum } from '../../util/numbers.ts';
import type { LanguageScores } from './language-detector.ts';

/** Caps a line's evidence against a language, in nats per character, so that a mixed page is not undetermined. */
const MAX_LOSS_PER_CHARACTER = 0.5;
/** The evidence that a page needs for any language, in nats. A name or a folio number stays undetermined. */
const MIN_PAGE_SCORE = 3;
/** The same per character. A related language without a model scores above 0, but below this. */
const MIN_SCORE_PER_CHARACTER = 0.05;
/** Misread text scores lower in its own language, so that threshold falls by this much between these sharpnesses. */
const NOISE_ALLOWANCE = { score: 0.17, cleanSharpness: -0.15, noisySharpness: -0.3 };
/** The cost, in nats, of giving a line another language than the page's main one. */
const LINE_SWITCH_COST = 6;
/** The further cost, in nats, of each additional language on a page. */
const LANGUAGE_COST = 8;

/**
 * Chooses a language for each line of a page, or "und". Lines have the page's main language, unless the gain in
 * log-likelihood from another one exceeds the costs above.
 *
 * @param sharpness The recogniser's `computeSharpness` over the page; 0 for text without errors.
 */
export function assignLanguages(lines: LanguageScores[], sharpness = 0): string[] {
  if (lines.length === 0) return [];
  const codes = Object.keys(lines[0].byLanguage);
  const { score, cleanSharpness, noisySharpness } = NOISE_ALLOWANCE;
  const noiseLevel = clamp((sharpness - cleanSharpness) / (noisySharpness - cleanSharpness), 0, 1);
  const undeterminedScore = MIN_SCORE_PER_CHARACTER - noiseLevel * score;
  const getScore = ({ byLanguage, characterCount }: LanguageScores, code: string): number =>
    code === UNDETERMINED_LANGUAGE
      ? undeterminedScore * characterCount + MIN_PAGE_SCORE / lines.length
      : byLanguage[code];
  const minScores = lines.map(
    (line) => Math.max(...codes.map((code) => getScore(line, code))) - MAX_LOSS_PER_CHARACTER * line.characterCount,
  );
  const mainCode = maxBy(codes, (code) => sum(lines.map((line, i) => Math.max(getScore(line, code), minScores[i]))));

  const assigned = lines.map(() => mainCode);
  const getNetScore = (index: number, code: string): number =>
    getScore(lines[index], code) - (code === mainCode ? 0 : LINE_SWITCH_COST);
  const getGains = (code: string): number[] =>
    assigned.map((current, i) => Math.max(0, getNetScore(i, code) - getNetScore(i, current)));
  for (;;) {
    const code = maxBy(codes, (candidate) => sum(getGains(candidate)));
    const gains = getGains(code);
    if (sum(gains) <= LANGUAGE_COST) return assigned;
    for (const [i, gain] of gains.entries()) if (gain > 0) assigned[i] = code;
  }
}

/** Whether `lines` are in the language with `code` by the threshold for clean text, so that it can be published. */
export const isLanguageEvident = (lines: LanguageScores[], code: string): boolean =>
  sum(lines.map(({ byLanguage, characterCount }) => byLanguage[code] - MIN_SCORE_PER_CHARACTER * characterCount)) >
  MIN_PAGE_SCORE;
