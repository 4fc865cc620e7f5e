import { sql } from 'drizzle-orm';
import { customType, index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import { type AnnotationAttributes, GRANULARITIES, REVIEW_STATES } from '../domain/annotation.ts';
import type { CharacterConfusions, Flag } from '../domain/reading.ts';
import { TERM_KINDS } from '../domain/search-terms.ts';
import type { ReadingConfig, Settings } from '../domain/settings.ts';
import type { SourceCanvas, SourceDocument } from '../domain/source.ts';
import { CANVAS_STATUSES, SKIP_REASONS } from '../domain/status.ts';
import type { Change } from '../editing/change.ts';
import { EDIT_KINDS } from '../editing/log-entries.ts';
import type { Region } from '../editing/page-elements.ts';
import type { PageStatistics } from '../editing/page-statistics.ts';
import type { ReplayResult } from '../editing/replay.ts';
import type { Box, Size } from '../geometry/box.ts';
import { compressJson, decodeFlags, decompressJson, encodeFlags } from './packing.ts';

const json = <T>() => text({ mode: 'json' }).$type<T>();
const bytes = customType<{ data: Buffer }>({ dataType: () => 'blob' });
const packed = <T>() =>
  customType<{ data: T; driverData: Buffer }>({
    dataType: () => 'blob',
    toDriver: compressJson,
    fromDriver: decompressJson<T>,
  })();
const date = () => integer({ mode: 'timestamp_ms' });

/** `oneOf`, `flags` and `thousandths` store small integers, which keeps word rows small. */
const oneOf = <T>(values: readonly T[]) =>
  customType<{ data: T; driverData: number }>({
    dataType: () => 'integer',
    toDriver: (value) => values.indexOf(value),
    fromDriver: (index) => values[index],
  })();
const flags = customType<{ data: Flag[]; driverData: number }>({
  dataType: () => 'integer',
  toDriver: encodeFlags,
  fromDriver: decodeFlags,
});
const thousandths = customType<{ data: number; driverData: number }>({
  dataType: () => 'integer',
  toDriver: (value) => Math.round(value * 1e9) / 1e6,
  fromDriver: (value) => value / 1000,
});

export const documents = sqliteTable('documents', {
  id: integer().primaryKey({ autoIncrement: true }),
  /** The public id. It is random, because whoever knows it can read the document's annotations. */
  key: text().notNull().unique(),
  /** The URL or absolute path of the source, or `trash:KEY` while the document is in the trash. */
  location: text().notNull().unique(),
  label: text().notNull(),
  created: date().notNull(),
  warnings: json<string[]>().notNull(),
  /** The last column, so that SQLite reads the others without its overflow pages. */
  source: packed<Omit<SourceDocument, 'canvases'>>().notNull(),
});

const referenceDocument = () =>
  integer()
    .notNull()
    .references(() => documents.id, { onDelete: 'cascade' });

/** A canvas, and its state in the queue. */
export const canvases = sqliteTable(
  'canvases',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    document: referenceDocument(),
    /** The page number, from 1. Null if the source no longer has the canvas or its document is in the trash. */
    number: integer(),
    /** The published reading, the number of its annotations, and when any of them last changed. */
    reading: integer(),
    annotations: integer().notNull().default(0),
    modified: date(),
    /** The number of annotation ids allocated on this canvas. */
    serial: integer().notNull().default(0),
    /** Its occurrence number among the source's canvases with the same id, then that id. */
    sourceKey: text().notNull(),
    label: text().notNull(),
    status: text({ enum: CANVAS_STATUSES }).notNull(),
    /** Why it failed, or why the source has nothing to read on it. For display only. */
    error: text(),
    skipReason: text({ enum: SKIP_REASONS }),
    /** The id of the `ProcessLock` of the process that is reading it. */
    owner: text(),
    /** The highest is read first. */
    priority: integer().notNull().default(0),
    tally: json<PageStatistics>(),
    /** Messages from loading its image, for display only. The reading's own warnings are `readings.flags`. */
    warnings: json<string[]>().notNull().default([]),
    job: json<ReadingConfig>(),
    /** `source` is the canvas as the source describes it now, and `measured` as it was last read. */
    source: json<SourceCanvas>().notNull(),
    measured: json<SourceCanvas>(),
    /** How many times it has been claimed from the queue. */
    claimCount: integer().notNull().default(0),
    /** The perceptual hash of the image that was last read. */
    imageHash: text(),
  },
  (table) => [
    uniqueIndex('canvases_by_source').on(table.document, table.sourceKey),
    index('canvases_by_number').on(table.document, table.number),
    index('canvases_by_status').on(table.document, table.status),
    index('canvases_queue').on(table.status, sql`${table.priority} desc`, table.document, table.number),
  ],
);

const referenceCanvas = () =>
  integer()
    .notNull()
    .references(() => canvases.id, { onDelete: 'cascade' });

/** The first layer: every machine reading of a page. Rows are never updated. */
export const readings = sqliteTable(
  'readings',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    canvas: referenceCanvas(),
    created: date().notNull(),
    model: text().notNull(),
    modelHash: text().notNull(),
    settings: json<Settings>().notNull(),
    /** The size of the image that was read. */
    image: json<Size>().notNull(),
    /** The size of the canvas that its boxes refer to. Null in the readings of release 1.0.0. */
    canvasSize: json<Size>(),
    flags: flags().notNull(),
    regions: json<Omit<Region, 'lines'>[]>().notNull(),
    letters: packed<CharacterConfusions>().notNull(),
  },
  (table) => [index('readings_by_canvas').on(table.canvas)],
);

export const readLines = sqliteTable(
  'read_lines',
  {
    id: integer().primaryKey(),
    reading: integer()
      .notNull()
      .references(() => readings.id, { onDelete: 'cascade' }),
    /** Null for a line that a person drew. */
    region: integer(),
    /** Every run, and every word's box, confidence and readings: see packing.ts. */
    detail: bytes().notNull(),
  },
  (table) => [index('read_lines_by_reading').on(table.reading)],
);

/** The second layer: the append-only log of edits. An undo is another edit. */
export const edits = sqliteTable(
  'edits',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    document: integer().notNull(),
    canvas: referenceCanvas(),
    /** Edits that are made and undone together. */
    batch: text().notNull(),
    author: text().notNull(),
    created: date().notNull(),
    kind: text({ enum: EDIT_KINDS }).notNull(),
    /** The word was picked at random, to measure the error rate. */
    audit: integer({ mode: 'boolean' }).notNull(),
    annotation: integer().notNull(),
    granularity: oneOf(GRANULARITIES).notNull(),
    box: json<Box>().notNull(),
    before: text().notNull(),
    after: text().notNull(),
    /** The reading that it was made on, and the size that the canvas had then. */
    reading: integer().notNull(),
    size: json<Size>().notNull(),
    spare: integer().notNull(),
    /** For an undo: the edit that it undoes. It repeats that edit's change, which says what it touches. */
    undoes: integer(),
    change: json<Change>().notNull(),
  },
  (table) => [
    index('edits_by_canvas').on(table.canvas),
    index('edits_by_document').on(table.document),
    index('edits_by_batch').on(table.batch),
    index('undos_by_document').on(table.document).where(sql`undoes is not null`),
    index('audits_by_document').on(table.document).where(sql`audit`),
  ],
);

/** A cache of replay: the state of a page after its edits up to `lastEdit`. Any row may be deleted. */
export const replayCheckpoints = sqliteTable(
  'replay_checkpoints',
  { canvas: referenceCanvas(), lastEdit: integer().notNull(), result: packed<ReplayResult>().notNull() },
  (table) => [primaryKey({ columns: [table.canvas, table.lastEdit] })],
);

/** The annotation ids that replay has allocated, so that every replay of a page gives the same ids. */
export const derivedIds = sqliteTable(
  'derived_ids',
  { canvas: referenceCanvas(), key: text().notNull(), annotation: integer().notNull() },
  (table) => [primaryKey({ columns: [table.canvas, table.key] })],
);

/** The pages to publish again at start-up. A migration lists them when the rules of replay change. */
export const stalePages = sqliteTable('stale_pages', { canvas: referenceCanvas().primaryKey() });

/**
 * The third layer: the regions, lines and words that are published, derived from the other two.
 * A canvas's ids form one range (see annotation-ids.ts), so this table and the next two need no foreign keys.
 */
export const annotations = sqliteTable(
  'annotations',
  {
    id: integer().primaryKey(),
    document: integer().notNull(),
    canvas: integer().notNull(),
    /** In reading order on the canvas: each region before its lines, each line before its words. */
    position: integer().notNull(),
    granularity: oneOf(GRANULARITIES).notNull(),
    confidence: thousandths().notNull(),
    agreement: real(),
    flags: flags().notNull(),
    review: oneOf(REVIEW_STATES).notNull(),
    /** A hash of what the row says, by which changed rows are found. */
    hash: integer().notNull(),
    modified: date().notNull(),
    parent: integer(),
    x: integer().notNull(),
    y: integer().notNull(),
    width: integer().notNull(),
    height: integer().notNull(),
    readLine: integer(),
    readWord: integer(),
    text: text().notNull(),
    /** JSON. */
    particulars: customType<{ data: AnnotationAttributes | null; driverData: string | null }>({
      dataType: () => 'text',
      toDriver: (value) => value && JSON.stringify(value),
      fromDriver: (value) => value && JSON.parse(value),
    })(),
  },
  (table) => [
    index('annotations_in_order').on(table.canvas, table.position),
    index('annotations_by_confidence').on(table.granularity, table.confidence),
    index('annotations_of_document').on(table.document, table.granularity, table.confidence),
  ],
);

/** The search index: see src/search/page-terms.ts. Its migration makes it WITHOUT ROWID, which drizzle cannot say. */
export const terms = sqliteTable(
  'terms',
  {
    annotation: integer().notNull(),
    term: text().notNull(),
    kind: oneOf(TERM_KINDS).notNull(),
    rank: integer().notNull(),
    behind: integer().notNull(),
    ahead: integer().notNull(),
    half: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.annotation, table.term] }),
    index('terms_by_text').on(table.term, table.rank),
  ],
);

/** Annotation ids that are no longer published. */
export const tombstones = sqliteTable('retired', {
  id: integer().primaryKey(),
  /** The annotation that replaces it, if any does. */
  successor: integer(),
  /** Null if it was removed before this column existed. */
  granularity: oneOf(GRANULARITIES),
  removed: date().$defaultFn(() => new Date()),
});

/** Deleted documents that can still be restored. */
export const trash = sqliteTable('trash', {
  document: referenceDocument().primaryKey(),
  deleted: date().notNull(),
  /** The values that `documents.location` and `canvases.number` get back on restoring. */
  location: text().notNull(),
  pageNumbers: json<[canvasId: number, pageNumber: number][]>().notNull(),
});

/** All that remains of a purged document, so that a harvester learns that it is gone. */
export const purgedDocuments = sqliteTable('purged_documents', { key: text().primaryKey(), deleted: date().notNull() });

/** Annotations that users create. A deleted one keeps its row, so that its id returns 410. */
export const notes = sqliteTable(
  'notes',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    document: referenceDocument(),
    modified: date().notNull(),
    /** What it points at, if that is on one of the document's canvases, and the number that this canvas had then. */
    canvas: integer(),
    page: integer(),
    box: json<Box>(),
    /** JSON, with a placeholder for this server's address; null once deleted. */
    content: text(),
  },
  (table) => [index('notes_by_document').on(table.document), index('notes_by_canvas').on(table.canvas)],
);
