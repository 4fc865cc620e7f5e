// Suggests spellings near a query, mainly for proper names, which scribes vary and the model misreads most.
import { sql } from 'drizzle-orm';
import { TERM_KINDS } from '../domain/search-terms.ts';
import { memoizePerStore, type Store, withReadTransaction } from '../store/database.ts';
import { normalizeText, toSearchKey, trimPunctuation } from '../text/normalise.ts';
import { findEntriesWithinDistance } from './fuzzy-lookup.ts';
import { buildPhraseQuery } from './phrase-query.ts';

/** Word lengths, in characters. A shorter word is within one edit of too many others. */
const MIN_LENGTH_FOR_ONE_EDIT = 5;
const MIN_LENGTH_FOR_TWO_EDITS = 7;
const MAX_LENGTH = 40;
const MAX_RESULTS = 12;

const getSeekStatement = memoizePerStore((store) =>
  store.$client.prepare<[string], string>('select term from terms where term >= ? order by term limit 1').pluck(),
);

/** The published words within one or two edits of `word`, nearest first. For a phrase there are none. */
export function findSimilarWords(store: Store, word: string, document?: number): string[] {
  const key = toSearchKey(normalizeText(word));
  if (key.includes(' ') || key.length < MIN_LENGTH_FOR_ONE_EDIT || key.length > MAX_LENGTH) return [];
  const maxDistance = key.length < MIN_LENGTH_FOR_TWO_EDITS ? 1 : 2;
  const findPublishedText = (term: string): string | undefined => {
    const { buildClauses, anchorAlias } = buildPhraseQuery(store, term, { document, readings: false });
    const wordJoin = sql`cross join annotations word on word.id = ${anchorAlias}.annotation
      and ${anchorAlias}.kind <= ${TERM_KINDS.indexOf('part')}`;
    return store.values<[string]>(sql`select word.text ${buildClauses(wordJoin)} limit 1`)[0]?.[0];
  };
  return withReadTransaction(store, () => {
    const words = new Set<string>();
    for (const term of findEntriesWithinDistance(key, maxDistance, (bound) => getSeekStatement(store).get(bound))) {
      if (words.size >= MAX_RESULTS) break;
      const text = term === key || term.includes(' ') ? undefined : findPublishedText(term);
      if (text && toSearchKey(text) !== key) words.add(trimPunctuation(text));
    }
    return [...words];
  });
}
