// Builds the SQL that finds a phrase in the `terms` index. docs/architecture.md explains the index.
import { and, eq, max, min, type SQL, sql } from 'drizzle-orm';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { TERM_KINDS } from '../domain/search-terms.ts';
import { toCanvasIdSql, whereIdOnCanvases } from '../store/annotation-ids.ts';
import { preparePerStore, type Store, toSqlList } from '../store/database.ts';
import { canvases, terms } from '../store/schema.ts';
import { isSearchable, normalizeText, splitWords, toSearchKey } from '../text/normalise.ts';
import { maxBy } from '../util/numbers.ts';

export interface PhraseQuery {
  /** The `from` and `where` clauses of a query with one row for each occurrence. Its canvas has the alias `page`. */
  buildClauses(extraJoins?: SQL): SQL;
  /** The table alias of the `terms` row of each word of the phrase. */
  termAliases: SQL[];
  /** The alias of the rarest word, from which the query joins outward. */
  anchorAlias: SQL;
}

const ALL_RANKS = Array.from({ length: 100 }, (_, rank) => rank);
/** Counting a word's occurrences beyond this costs more than a poor choice of anchor does. */
const MAX_COUNTED_OCCURRENCES = 30_000;
const HEAD_KIND = TERM_KINDS.indexOf('head');
const TAIL_KIND = TERM_KINDS.indexOf('tail');

function parseSearchKeys(phrase: string): string[] {
  const allKeys = splitWords(normalizeText(phrase)).map(toSearchKey);
  const keys = allKeys.length === 1 ? allKeys : allKeys.filter(isSearchable);
  if (keys.length > LIMITS.searchWords) {
    throw new Fault('usage', `q: the phrase has ${keys.length} words. Search for at most ${LIMITS.searchWords} words.`);
  }
  // No term is empty, so a phrase without words matches nothing.
  return keys.length > 0 ? keys : [''];
}

/** No character of `phrase` is syntax. With `readings`, a word also matches an alternative that was not published. */
export function buildPhraseQuery(
  store: Store,
  phrase: string,
  { document, readings }: { document?: number; readings: boolean },
): PhraseQuery {
  const keys = parseSearchKeys(phrase);
  const canvasIdRange = document === undefined ? undefined : getCanvasIdRange(store, document);
  const whereAnchorMatches = (alias: SQL, key: string): SQL | undefined =>
    and(
      sql`${alias}.term = ${key}`,
      // Listing every rank lets SQLite seek to the document's id range within each.
      readings ? canvasIdRange && sql`${alias}.rank in ${toSqlList(ALL_RANKS)}` : sql`${alias}.rank = 0`,
      canvasIdRange && whereIdOnCanvases(sql`${alias}.annotation`, ...canvasIdRange),
    );
  const countOccurrences = (key: string): number => {
    const rows = sql`select 1 from terms t where ${whereAnchorMatches(sql`t`, key)} limit ${MAX_COUNTED_OCCURRENCES}`;
    return store.values<[number]>(sql`select count(*) from (${rows})`)[0][0];
  };
  // Length breaks ties.
  const scoreRarity = (index: number): number => keys[index].length / 100 - countOccurrences(keys[index]);
  const anchorIndex = keys.length === 1 ? 0 : maxBy([...keys.keys()], scoreRarity);

  const termAliases = keys.map((_, index) => sql.raw(`t${index}`));
  const anchorAlias = termAliases[anchorIndex];
  const neighborJoins = [...keys.keys()]
    .filter((index) => index !== anchorIndex)
    .sort((a, b) => Math.abs(a - anchorIndex) - Math.abs(b - anchorIndex))
    .map((index) => {
      const isAfterAnchor = index > anchorIndex;
      const alias = termAliases[index];
      const innerAlias = termAliases[isAfterAnchor ? index - 1 : index + 1];
      const idOffset = isAfterAnchor ? sql`${innerAlias}.ahead` : sql`${innerAlias}.behind`;
      // A broken word is entered at its nearer half.
      const excludedKind = isAfterAnchor ? TAIL_KIND : HEAD_KIND;
      return sql`cross join terms ${alias} on ${alias}.annotation = ${innerAlias}.annotation + ${idOffset}
        and ${idOffset} != 0 and +${alias}.term = ${keys[index]} and ${alias}.kind != ${excludedKind}
        ${readings ? sql`` : sql`and +${alias}.rank = 0`}`;
    });
  const conditions = and(
    whereAnchorMatches(anchorAlias, keys[anchorIndex]),
    sql`${anchorAlias}.kind != ${TAIL_KIND}`,
    sql`page.number is not null`,
    document === undefined ? undefined : sql`+page.document = ${document}`,
  );
  return {
    termAliases,
    anchorAlias,
    buildClauses: (extraJoins = sql``) =>
      sql`from terms ${anchorAlias} indexed by terms_by_text ${sql.join(neighborJoins, sql` `)}
        cross join canvases page on page.id = ${toCanvasIdSql(sql`${anchorAlias}.annotation`)} ${extraJoins}
        where ${conditions}`,
  };
}

const getCanvasIdRangeQuery = preparePerStore((store) =>
  store
    .select({ first: min(canvases.id), last: max(canvases.id) })
    .from(canvases)
    .where(eq(canvases.document, sql.placeholder('documentId'))),
);

/** The lowest and highest id of a document's canvases. Those of other documents may lie between them. */
function getCanvasIdRange(store: Store, documentId: number): [first: number, last: number] {
  const [{ first, last }] = getCanvasIdRangeQuery(store).all({ documentId });
  return [first ?? 0, last ?? 0];
}

/** The published terms of a document that start with `prefix` and occur at least `minCount` times, most frequent first. */
export function listCompletions(
  store: Store,
  documentId: number,
  prefix: string,
  minCount: number,
  limit: number,
): { term: string; count: number }[] {
  const key = toSearchKey(normalizeText(prefix));
  return store.all(sql`
    select ${terms.term} as term, count(*) as count from terms
    cross join canvases page on page.id = ${toCanvasIdSql(terms.annotation)}
    where ${whereIdOnCanvases(terms.annotation, ...getCanvasIdRange(store, documentId))}
      and +page.document = ${documentId} and page.number is not null
      and +term >= ${key} and +term < ${`${key}\u{10ffff}`} and +rank = 0 and kind not in (${HEAD_KIND}, ${TAIL_KIND})
    group by +term having count(*) >= ${minCount} order by count(*) desc, term limit ${limit}`);
}
