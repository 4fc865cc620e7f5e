import type { WordAttributes } from '../../domain/transcript.ts';
import { normalizeText, trimPunctuation } from '../../text/normalise.ts';
import type { ReportOmission, TaggedText, TextTag } from './dialect.ts';

/** Soft hyphens, zero-width spaces and bidirectional controls. Joiners are kept, because they change Arabic shaping. */
const INVISIBLE_CHARACTERS = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g;

/** Keeps the characters that are on the page. A soft hyphen is visible only at the end of a line. */
export function removeInvisibleCharacters(text: string): string {
  const visibleText = text.replace(INVISIBLE_CHARACTERS, '').trimEnd();
  const needsHyphen = text.trimEnd().endsWith('\u00ad') && !/[\p{Pd}¬]/u.test(visibleText.slice(-1));
  return needsHyphen ? `${visibleText}-` : visibleText;
}

/** Converts tags on character ranges to attributes by word index. `cleanText` must be what the line's text goes through. */
export function mapTagsToWords(
  { text, tags }: TaggedText,
  cleanText: (text: string) => string,
  reportOmission: ReportOmission,
): Record<number, WordAttributes> | undefined {
  const words = [...text.matchAll(/[\S\ufeff]+/g)]
    .filter(([word]) => normalizeText(cleanText(word)))
    .map(({ 0: word, index: start }, index) => ({ word, start, index, expansions: [] as TextTag[] }));
  const attributes: Record<number, WordAttributes> = {};
  for (const tag of tags) {
    const end = tag.offset + tag.length;
    const taggedWords = words.filter(({ word, start }) => start < end && start + word.length > tag.offset);
    const coversWords = taggedWords.every(
      ({ word, start }) =>
        !trimPunctuation(word.slice(0, Math.max(0, tag.offset - start))) && !trimPunctuation(word.slice(end - start)),
    );
    if (taggedWords.length === 0 || tag.length === 0) reportOmission(`tag "${tag.name}" on no text`);
    else if (tag.mark && !coversWords) reportOmission(`tag "${tag.name}" on part of a word`);
    else if (tag.mark) for (const { index } of taggedWords) attributes[index] = { mark: tag.mark };
    else if (taggedWords.length > 1) reportOmission(`tag "${tag.name}" on several words`);
    else taggedWords[0].expansions.push(tag);
  }
  for (const { word, start, index, expansions } of words) {
    const expansion = expansions.length > 0 && normalizeText(cleanText(expandRanges(word, start, expansions)));
    if (expansion) attributes[index] = { ...attributes[index], expansion };
  }
  return Object.keys(attributes).length > 0 ? attributes : undefined;
}

/** An expansion may cover part of its word, as `per` does in `ꝑsona`. `start` is the word's offset in the line. */
function expandRanges(word: string, start: number, tags: TextTag[]): string {
  let expanded = '';
  let position = 0;
  for (const { offset, length, expansion } of tags.toSorted((a, b) => a.offset - b.offset)) {
    const from = Math.max(0, offset - start);
    if (from < position) continue;
    expanded += word.slice(position, from) + expansion;
    position = offset + length - start;
  }
  return expanded + word.slice(position);
}
