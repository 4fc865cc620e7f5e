import { between, type SQL, type SQLWrapper, sql } from 'drizzle-orm';
import { Fault } from '../domain/errors.ts';

/**
 * An annotation's id is its canvas's id and a serial number there. Neither is ever reused, a page's rows lie together
 * on disk, and ids do not depend on the order in which pages finish.
 */
const SERIAL_BITS = 24;
const SERIALS = 2 ** SERIAL_BITS;

export const getCanvasId = (id: number): number => Math.floor(id / SERIALS);
export const toCanvasIdSql = (id: SQLWrapper): SQL => sql`(${id} >> ${sql.raw(String(SERIAL_BITS))})`;

/** Holds for the ids of the canvases from `first` to `last`. */
export const whereIdOnCanvases = (id: SQLWrapper, first: number, last = first): SQL =>
  between(id, first * SERIALS, (last + 1) * SERIALS - 1);

/** Takes the next `count` ids of a canvas, and gives the first. The canvas's `serial` must then be stored. */
export function allocateIds(canvas: { id: number; serial: number }, count = 1): number {
  if (canvas.serial + count > SERIALS) throw new Fault('limit', `This page has used all of its ${SERIALS} ids.`);
  canvas.serial += count;
  return canvas.id * SERIALS + canvas.serial - count;
}

/** Holds for the ids of the canvas in the column `canvasId`, as a range that SQLite can seek. */
export const whereIdOnJoinedCanvas = (id: SQLWrapper, canvasId: SQLWrapper): SQL =>
  sql`${id} >= ${canvasId} * ${sql.raw(String(SERIALS))} and ${id} < (${canvasId} + 1) * ${sql.raw(String(SERIALS))}`;

export const encodeId = (id: number): string => id.toString(36);

/** -1 for text that is no id. */
export const decodeId = (text: string): number =>
  /^[1-9a-z][0-9a-z]{0,9}$/.test(text) ? Number.parseInt(text, 36) : -1;

/** A word's position is its line's, plus its number in the line from 1. */
export const LINE_POSITION_STRIDE = 1024;
