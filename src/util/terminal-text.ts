/** Replaces control characters other than newline and tab, so that a document's text cannot send escape sequences. */
export const replaceControlCharacters = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');

/** Replaces each run of tabs and line breaks with a space. */
export const toSingleLine = (text: string): string => text.replace(/[\t-\r\u0085\u2028\u2029]+/g, ' ');
