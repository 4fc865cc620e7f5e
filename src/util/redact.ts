const MASK = '***';

/** From `://` to the last `@` of the authority. */
const USERINFO = /:\/\/[^\s/?#"\\]*@/g;

/** A run of text that may be a URL. Quotes and backslashes end it, so that JSON text stays valid. */
const TOKEN = /[^\s"\\]+/g;

/** Characters that more probably belong to the sentence around a URL than to its query. */
const SENTENCE_PUNCTUATION = ".,:;)]>'`";

function redactQuery(token: string): string {
  const start = token.indexOf('?') + 1;
  let end = token.length;
  while (end > start && SENTENCE_PUNCTUATION.includes(token[end - 1])) end--;
  const query = token.slice(start, end);
  // `name=value` marks a query also in a URL that was typed without its scheme or with a space in its path.
  const isQuery = start > 0 && query !== '' && (query.includes('=') || token.slice(0, start).includes('://'));
  if (!isQuery) return token;
  const parameters = query.split('&').map((parameter) => `${/^[\w.-]+=(?=[^=])/.exec(parameter)?.[0] ?? ''}${MASK}`);
  return token.slice(0, start) + parameters.join('&') + token.slice(end);
}

/**
 * Masks the credentials and every query value of the URLs in a message. Signed URLs carry their secrets under many
 * parameter names, so no value is assumed to be harmless.
 *
 * @example redactUrls('GET https://me:pw@example.org/m?token=abc failed') // 'GET https://***@example.org/m?token=*** failed'
 */
export const redactUrls = (text: string): string => text.replace(USERINFO, `://${MASK}@`).replace(TOKEN, redactQuery);
