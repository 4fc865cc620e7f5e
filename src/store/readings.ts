// SQL for the machine's readings: the `readings` and `read_lines` tables.
import { and, desc, eq, isNotNull } from 'drizzle-orm';
import type { LineReading, PageReading } from '../domain/reading.ts';
import type { SourceCanvas } from '../domain/source.ts';
import { createMachineLine, type Line, type Region } from '../editing/page-elements.ts';
import type { Box, Size } from '../geometry/box.ts';
import type { ModelIdentity } from '../recognition/networks/model.ts';
import type { StoredCanvas } from './canvases.ts';
import type { Store } from './database.ts';
import { packLine, unpackLine } from './packing.ts';
import { type Claim, whereClaimHeld } from './queue.ts';
import { canvases, readings, readLines } from './schema.ts';

/** A worker's result for one page. */
export interface FinishedPage {
  reading: PageReading;
  model: ModelIdentity;
  canvas: SourceCanvas;
  image: Size;
  warnings: string[];
}

export type ReadingSummary = Pick<typeof readings.$inferSelect, 'id' | 'canvas' | 'created' | 'canvasSize'>;

const SUMMARY_COLUMNS = {
  id: readings.id,
  canvas: readings.canvas,
  created: readings.created,
  canvasSize: readings.canvasSize,
};

/** Returns undefined if the claim has expired. */
export const findClaimedCanvas = (store: Store, claim: Claim): StoredCanvas | undefined =>
  store.select().from(canvases).where(whereClaimHeld(claim)).get();

/** Returns the new reading's id. `getId` is called once for each region, line and word, in reading order. */
export function insertReading(
  store: Store,
  claim: Claim,
  page: FinishedPage,
  getId: (element: { box: Box }) => number,
): number {
  const regions = page.reading.regions.map((region) => ({
    ...region,
    id: getId(region),
    lines: region.lines.map((line) => ({ reading: line, ids: [line, ...line.words].map(getId) })),
  }));
  const { id } = store
    .insert(readings)
    .values({
      canvas: claim.id,
      created: new Date(),
      model: page.model.name,
      modelHash: page.model.hash,
      settings: claim.job.settings,
      image: page.image,
      canvasSize: { width: page.canvas.width, height: page.canvas.height },
      flags: page.reading.flags,
      regions: regions.map(({ lines, ...region }) => region),
      letters: page.reading.confusions,
    })
    .returning({ id: readings.id })
    .get();
  const lineRows = regions.flatMap(({ lines }, region) =>
    lines.map((line) => ({ reading: id, region, detail: packLine(line) })),
  );
  if (lineRows.length > 0) store.insert(readLines).values(lineRows).run();
  return id;
}

/** Makes a stored reading the canvas's current one, and releases the claim. Returns the updated row. */
export function markCanvasRead(
  store: Store,
  canvas: StoredCanvas,
  values: Pick<StoredCanvas, 'reading' | 'warnings' | 'measured'>,
): StoredCanvas {
  const update = { ...values, status: 'done', owner: null } as const;
  store.update(canvases).set(update).where(eq(canvases.id, canvas.id)).run();
  return { ...canvas, ...update };
}

/** Stores the machine's reading of a drawn line, which belongs to no region of reading `readingId`. */
export function insertDrawnLine(store: Store, readingId: number, reading: LineReading, ids: number[]): Line {
  const row = { reading: readingId, detail: packLine({ reading, ids }) };
  return createMachineLine(reading, ids, Number(store.insert(readLines).values(row).run().lastInsertRowid));
}

/** A reading without edits. */
export function loadMachineRegions(store: Store, readingId: number | null): Region[] {
  if (readingId === null) return [];
  const [row] = store.select({ regions: readings.regions }).from(readings).where(eq(readings.id, readingId)).all();
  const regions = row.regions.map((region): Region => ({ ...region, lines: [] }));
  const isInRegion = and(eq(readLines.reading, readingId), isNotNull(readLines.region));
  for (const { id, region, detail } of store.select().from(readLines).where(isInRegion).orderBy(readLines.id).all()) {
    const { reading, ids } = unpackLine(detail);
    regions[region as number].lines.push(createMachineLine(reading, ids, id));
  }
  return regions;
}

export const findReadingSummary = (store: Store, readingId: number): ReadingSummary | undefined =>
  store.select(SUMMARY_COLUMNS).from(readings).where(eq(readings.id, readingId)).get();

/** Newest first. */
export function listReadingSummaries(store: Store, canvasId: number, limit: number): ReadingSummary[] {
  const query = store.select(SUMMARY_COLUMNS).from(readings).where(eq(readings.canvas, canvasId));
  return query.orderBy(desc(readings.id)).limit(limit).all();
}
