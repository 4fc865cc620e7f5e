import { and, asc, eq, gt, gte, isNotNull, lte, type SQL, sql } from 'drizzle-orm';
import type { Annotation, Granularity, ReviewState } from '../domain/annotation.ts';
import { Fault } from '../domain/errors.ts';
import type { Flag, RegionType } from '../domain/reading.ts';
import { type Box, getBottom, getRight } from '../geometry/box.ts';
import { decodeId, getCanvasId } from '../store/annotation-ids.ts';
import { hydrateAnnotations } from '../store/annotations.ts';
import { type Store, withReadTransaction } from '../store/database.ts';
import { encodeFlags } from '../store/packing.ts';
import { annotations, canvases } from '../store/schema.ts';
import { buildPhraseQuery } from './phrase-query.ts';

export const SORTS = ['order', 'confidence', 'random'] as const;

export interface AnnotationQuery {
  document?: number;
  /** A page number. */
  canvas?: number;
  granularity: Granularity;
  /** The id of the parent line or region. */
  containedIn?: string;
  /** Matches annotations that intersect this box. */
  rectangle?: Box;
  /** Matches the words of this phrase as search finds it, and the lines and regions that contain them. */
  q?: string;
  /** Matches text that contains exactly this substring. */
  contains?: string;
  /** Matches regions of this type, and their lines and words. */
  regionType?: RegionType;
  /** The minimum length of the text, in code points. */
  minLength?: number;
  minConfidence?: number;
  maxConfidence?: number;
  minAgreement?: number;
  maxAgreement?: number;
  flag?: Flag;
  review?: ReviewState;
  modifiedSince?: Date;
  sort: (typeof SORTS)[number];
  limit: number;
  /** The `cursor` that the previous page of results returned. */
  cursor?: string;
}

/** A hash of the id, which gives a fixed pseudo-random order that can be paged. */
const SHUFFLE_KEY = sql`(${annotations.id} % 2147483647 * 48271 % 2147483647) * (${annotations.id} % 1000003 + 7) % 2147483629`;

/** The columns of each sort order. A cursor is their values in the last row of a page, joined by `_`. */
const SORT_KEYS = {
  order: [canvases.document, canvases.number, annotations.position],
  confidence: [annotations.confidence, annotations.id],
  random: [SHUFFLE_KEY, annotations.id],
};

export const createCursorError = (cursor: string, sort: string): Fault =>
  new Fault(
    'usage',
    `cursor: "${cursor}" is not a cursor for sort=${sort}. Follow the "next" link of the previous page.`,
  );

export function queryAnnotations(store: Store, query: AnnotationQuery): { items: Annotation[]; cursor?: string } {
  if (query.sort === 'random' && query.document === undefined) {
    throw new Fault('usage', 'sort: "random" requires the document parameter.');
  }
  const sortKeys = SORT_KEYS[query.sort];
  // A cross join fixes SQLite's outer loop: canvases in order, unless an index on the annotations is more selective.
  const isOnePage = query.canvas !== undefined || query.containedIn !== undefined;
  const scansByCanvas = !query.q && (isOnePage || query.sort === 'order');
  const selection = store.select({
    row: annotations,
    cursor: sql<string>`concat_ws('_', ${sql.join(sortKeys, sql`, `)})`,
  });
  const joined = scansByCanvas
    ? selection.from(canvases).crossJoin(annotations)
    : selection.from(annotations).crossJoin(canvases);
  return withReadTransaction(store, () => {
    const results = joined
      .where(and(...buildFilters(store, query, !scansByCanvas && !query.q), buildCursorFilter(query)))
      .orderBy(...sortKeys.map(asc))
      .limit(query.limit + 1)
      .all();
    const rows = results.slice(0, query.limit).map(({ row }) => row);
    const cursor = results.length > query.limit ? results[query.limit - 1].cursor : undefined;
    return { items: hydrateAnnotations(store, rows), cursor };
  });
}

function buildCursorFilter({ cursor, sort }: AnnotationQuery): SQL | undefined {
  if (cursor === undefined) return undefined;
  const sortKeys = SORT_KEYS[sort];
  const values = cursor.split('_').map(Number);
  if (values.length !== sortKeys.length || !values.every(Number.isFinite)) throw createCursorError(cursor, sort);
  const toRowValue = (parts: unknown[]): SQL =>
    sql`(${sql.join(
      parts.map((part) => sql`${part}`),
      sql`, `,
    )})`;
  return and(
    gt(toRowValue(sortKeys), toRowValue(values)),
    // SQLite seeks by a row value only if all its columns are in one table.
    sort === 'order' ? gte(toRowValue(sortKeys.slice(0, 2)), toRowValue(values.slice(0, 2))) : undefined,
  );
}

const filterIfDefined = <T>(value: T | undefined, buildFilter: (value: T) => SQL | undefined): SQL | undefined =>
  value === undefined ? undefined : buildFilter(value);

/** @param usesConfidenceIndex Whether SQLite should start from an index on granularity and confidence. */
function buildFilters(store: Store, query: AnnotationQuery, usesConfidenceIndex: boolean): (SQL | undefined)[] {
  const { x, y, width, height, granularity } = annotations;
  const hasGranularity = eq(granularity, query.granularity);
  return [
    eq(canvases.id, annotations.canvas),
    isNotNull(canvases.number),
    // The unary plus keeps SQLite from using an index for the condition.
    usesConfidenceIndex ? hasGranularity : sql`+(${hasGranularity})`,
    filterIfDefined(query.document, (id) =>
      and(eq(canvases.document, id), usesConfidenceIndex ? eq(annotations.document, id) : undefined),
    ),
    filterIfDefined(query.containedIn, (id) =>
      and(eq(canvases.id, getCanvasId(decodeId(id))), eq(annotations.parent, decodeId(id))),
    ),
    filterIfDefined(query.canvas, (pageNumber) => eq(canvases.number, pageNumber)),
    filterIfDefined(
      query.rectangle,
      (box) =>
        sql`${x} < ${getRight(box)} and ${x} + ${width} > ${box.x} and ${y} < ${getBottom(box)} and ${y} + ${height} > ${box.y}`,
    ),
    filterIfDefined(query.regionType, (type) => buildRegionTypeFilter(type, query.granularity)),
    filterIfDefined(query.minLength, (min) => sql`length(${annotations.text}) >= ${min}`),
    filterIfDefined(query.minConfidence, (min) => gte(annotations.confidence, min)),
    filterIfDefined(query.maxConfidence, (max) => lte(annotations.confidence, max)),
    filterIfDefined(query.minAgreement, (min) => gte(annotations.agreement, min)),
    filterIfDefined(query.maxAgreement, (max) => lte(annotations.agreement, max)),
    filterIfDefined(query.flag, (flag) => sql`${annotations.flags} & ${encodeFlags([flag])}`),
    filterIfDefined(query.review, (state) => eq(annotations.review, state)),
    filterIfDefined(query.modifiedSince, (time) => and(gte(canvases.modified, time), gte(annotations.modified, time))),
    filterIfDefined(query.contains, (text) => sql`instr(${annotations.text}, ${text.normalize()})`),
    query.q ? buildPhraseFilter(store, query.q, query) : undefined,
  ];
}

function buildRegionTypeFilter(type: RegionType, granularity: Granularity): SQL {
  const regionId = {
    block: annotations.id,
    line: annotations.parent,
    word: sql`(select line.parent from annotations line where line.id = ${annotations.parent})`,
  }[granularity];
  return sql`(select region.particulars ->> 'regionType' from annotations region where region.id = ${regionId}) = ${type}`;
}

function buildPhraseFilter(store: Store, phrase: string, { document, granularity }: AnnotationQuery): SQL {
  const { buildClauses, termAliases } = buildPhraseQuery(store, phrase, { document, readings: false });
  const idColumns = sql.join(
    termAliases.map((term) => sql`${term}.annotation, ${term}.annotation + ${term}.half`),
    sql`, `,
  );
  const wordIds = sql`select word_id.value ${buildClauses(sql`cross join json_each(json_array(${idColumns})) word_id`)}`;
  const selectParents = (childIds: SQL): SQL => sql`select parent from annotations where id in (${childIds})`;
  const ids = { word: wordIds, line: selectParents(wordIds), block: selectParents(selectParents(wordIds)) };
  return sql`${annotations.id} in (${ids[granularity]})`;
}
