import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { normalizeText } from '../text/normalise.ts';
import { sum } from '../util/numbers.ts';
import type { Line } from './page-elements.ts';

interface PageLimit {
  max: number;
  unit: string;
  measure(lines: Line[]): number;
}

const createLineLimit = (max: number, unit: string, measureLine: (line: Line) => number): PageLimit => ({
  max,
  unit: `${unit} in one line`,
  measure: (lines) => lines.reduce((largest, line) => Math.max(largest, measureLine(line)), 0),
});

const PAGE_LIMITS: PageLimit[] = [
  createLineLimit(
    LIMITS.lineCharacters,
    'characters',
    ({ words }) => sum(words.map(({ text }) => text.length + 1)) - 1,
  ),
  createLineLimit(LIMITS.lineCharacters, 'characters of expansions', ({ words }) =>
    sum(words.map(({ expansion = '' }) => expansion.length)),
  ),
  createLineLimit(LIMITS.wordsPerLine, 'words', ({ words }) => words.length),
  { max: LIMITS.linesPerPage, unit: 'lines', measure: (lines) => lines.filter(({ words }) => words.length > 0).length },
  { max: LIMITS.wordsPerPage, unit: 'words', measure: (lines) => sum(lines.map(({ words }) => words.length)) },
];

/**
 * Measures a page before it is edited. The returned function throws if edits have taken it past a limit.
 * A page that is already past a limit can still be edited, but cannot grow.
 */
export function createLimitCheck(initialLines: Line[], pageNumber: number | null): (lines: Line[]) => void {
  const initialValues = PAGE_LIMITS.map(({ measure }) => measure(initialLines));
  return (lines) => {
    for (const [index, { max, unit, measure }] of PAGE_LIMITS.entries()) {
      const value = measure(lines);
      if (value <= Math.max(max, initialValues[index])) continue;
      throw new Fault('limit', `Page ${pageNumber} would have ${value} ${unit}; the limit is ${max}.`);
    }
  };
}

/** Returns a person's text in its stored form (NFC, single spaces). Error messages call it `parameter`. */
export function validateText(text: string, parameter = 'text'): string {
  const normalizedText = normalizeText(text);
  if (!normalizedText) throw new Fault('usage', `${parameter} is empty. To remove words, use the "delete" operation.`);
  if (normalizedText.length > LIMITS.lineCharacters) {
    throw new Fault(
      'usage',
      `${parameter} has ${normalizedText.length} characters; the limit is ${LIMITS.lineCharacters}.`,
    );
  }
  const [invalidCharacter] = /[\p{Cc}\p{Cs}\ufffe\uffff]/u.exec(normalizedText) ?? [];
  if (invalidCharacter) {
    const code = invalidCharacter.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    throw new Fault('usage', `${parameter} contains the control character U+${code}. Remove it.`);
  }
  return normalizedText;
}
