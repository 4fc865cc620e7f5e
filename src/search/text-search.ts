import { and, count, eq, inArray, sql } from 'drizzle-orm';
import { alias } from 'drizzle-orm/sqlite-core';
import type { Annotation } from '../domain/annotation.ts';
import type { SearchHit } from '../domain/search-hit.ts';
import { TERM_KINDS } from '../domain/search-terms.ts';
import { decodeId, LINE_POSITION_STRIDE } from '../store/annotation-ids.ts';
import { getAnnotationsByIds } from '../store/annotations.ts';
import { whereCanvasInSource } from '../store/canvases.ts';
import { preparePerStore, type Store, toSqlList, withReadTransaction } from '../store/database.ts';
import { annotations, canvases } from '../store/schema.ts';
import { round } from '../util/numbers.ts';
import { buildPhraseQuery } from './phrase-query.ts';

export interface SearchQuery {
  q: string;
  document?: number;
  /** Whether to search the unpublished alternative readings too. */
  readings: boolean;
  offset: number;
  limit: number;
}

/** The `terms` row that matched one word of the phrase. */
interface TermMatch {
  /** The word and its other half, which is the same id unless the word is broken over two lines. */
  wordIds: number[];
  kind: (typeof TERM_KINDS)[number];
  rank: number;
}

const COLUMNS_PER_TERM = 4;

/** Hits in the published text come first, then those in alternative readings, most probable first. */
export function searchText(store: Store, query: SearchQuery): { hits: SearchHit[]; more: boolean; total?: number } {
  const { offset, limit } = query;
  return withReadTransaction(store, () => {
    const { buildClauses, termAliases, anchorAlias } = buildPhraseQuery(store, query.q, query);
    const columns = sql.join(
      termAliases.map((term) => sql`${term}.annotation, ${term}.half, ${term}.kind, ${term}.rank`),
      sql`, `,
    );
    const rankSum = sql.join(
      termAliases.map((term) => sql`${term}.rank`),
      sql` + `,
    );
    // One document's hits are few enough to count and to sort by page. Those of all documents come in index order.
    const isOneDocument = query.document !== undefined;
    const order = isOneDocument ? sql`${rankSum}, page.number` : sql`${anchorAlias}.rank`;
    const rows = store.values<number[]>(
      sql`select ${columns} ${buildClauses()} order by ${order}, ${anchorAlias}.annotation
        limit ${limit + 1} offset ${offset}`,
    );
    const more = rows.length > limit;
    const phraseMatches = rows.slice(0, limit).map((row) =>
      termAliases.map((_, index): TermMatch => {
        const [id, halfOffset, kind, rank] = row.slice(COLUMNS_PER_TERM * index);
        return { wordIds: [id, id + halfOffset], kind: TERM_KINDS[kind], rank };
      }),
    );
    const hits = buildHits(store, phraseMatches);
    if (!more && offset === 0) return { hits, more, total: hits.length };
    const total = isOneDocument ? store.values<[number]>(sql`select count(*) ${buildClauses()}`)[0][0] : undefined;
    return { hits, more, total };
  });
}

const getWordContextsQuery = preparePerStore((store) => {
  const line = alias(annotations, 'line');
  return store
    .select({ id: annotations.id, position: annotations.position, lineText: line.text })
    .from(annotations)
    .innerJoin(line, eq(line.id, annotations.parent))
    .where(inArray(annotations.id, toSqlList(sql.placeholder('ids'))));
});

/** By word id, the text of the word's line before and after it. */
function loadWordContexts(store: Store, ids: number[]): Map<number, Pick<SearchHit, 'before' | 'after'>> {
  const rows = getWordContextsQuery(store).all({ ids });
  return new Map(
    rows.map(({ id, position, lineText }) => {
      const words = lineText.split(' ');
      const wordIndex = (position % LINE_POSITION_STRIDE) - 1;
      const before = [...words.slice(0, wordIndex), ''].join(' ');
      const after = ['', ...words.slice(wordIndex + 1)].join(' ');
      return [id, { before, after }];
    }),
  );
}

function buildHits(store: Store, phraseMatches: TermMatch[][]): SearchHit[] {
  const allIds = phraseMatches.flat().flatMap((match) => match.wordIds);
  const wordsById = new Map(
    getAnnotationsByIds(store, allIds).map((word, order) => [decodeId(word.id), { word, order }]),
  );
  const contexts = loadWordContexts(store, allIds);
  const getWordsInOrder = (ids: number[]): Annotation[] =>
    [...new Set(ids)]
      .flatMap((id) => wordsById.get(id) ?? [])
      .sort((a, b) => a.order - b.order)
      .map(({ word }) => word);
  return phraseMatches.map((matches): SearchHit => {
    const words = getWordsInOrder(matches.flatMap((match) => match.wordIds));
    const probability = matches
      .flatMap(({ wordIds, rank }) =>
        rank > 0 ? 1 - rank / 100 : getWordsInOrder(wordIds).map((word) => word.confidence),
      )
      .reduce((product, factor) => product * factor);
    const kinds = new Set(matches.map((match) => match.kind));
    return {
      words,
      found: (['reading', 'abbreviation'] as const).find((kind) => kinds.has(kind)) ?? 'text',
      probability: round(probability, 3),
      before: contexts.get(decodeId(words[0].id))?.before ?? '',
      after: contexts.get(decodeId(words[words.length - 1].id))?.after ?? '',
    };
  });
}

/** The result of an empty query: every line, in reading order. */
export function listLinesAsHits(
  store: Store,
  { document, offset, limit }: Required<Omit<SearchQuery, 'q' | 'readings'>>,
): { hits: SearchHit[]; total: number } {
  const selectLines = () =>
    store
      .select({ id: annotations.id })
      .from(annotations)
      .innerJoin(canvases, eq(canvases.id, annotations.canvas))
      .where(
        and(eq(annotations.document, document), eq(annotations.granularity, 'line'), whereCanvasInSource(document)),
      );
  return withReadTransaction(store, () => {
    const rows = selectLines().orderBy(canvases.number, annotations.position).limit(limit).offset(offset).all();
    const lines = getAnnotationsByIds(
      store,
      rows.map(({ id }) => id),
    ).sort((a, b) => a.page - b.page);
    const [{ total }] = store.select({ total: count() }).from(selectLines().as('lines')).all();
    const hits = lines.map(
      (line): SearchHit => ({ words: [line], found: 'text', probability: line.confidence, before: '', after: '' }),
    );
    return { total, hits };
  });
}
