import { redactUrls } from '../util/redact.ts';
import { replaceControlCharacters, toSingleLine } from '../util/terminal-text.ts';

/** Results go to stdout. */
export const printResult = (text: string): void => console.log(replaceControlCharacters(text));

/** Prints one row of tab-separated fields. A tab or line break inside a field becomes a space. */
export const printRow = (fields: (string | number)[]): void =>
  printResult(fields.map((field) => toSingleLine(String(field))).join('\t'));

export const printJson = (value: unknown): void => console.log(JSON.stringify(value, null, 2));

/** Progress, warnings and errors go to stderr, which often ends up in a log or a bug report. */
export const printStatus = (text: string): void => console.error(replaceControlCharacters(redactUrls(text)));

/** @example formatCount(1200, 'page') // '1,200 pages' */
export const formatCount = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
