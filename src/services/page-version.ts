// An exported file names the version of its page, so that an import can tell what was changed in the file.
import { Fault } from '../domain/errors.ts';
import { countUnknownWords, type FileLine, findUnchangedLines } from '../editing/import/transcript-diff.ts';
import { cloneScaled, getVisibleRegions, type Region } from '../editing/page-elements.ts';
import { decodeId, getCanvasId } from '../store/annotation-ids.ts';
import { getStoredCanvas } from '../store/canvas-sources.ts';
import { type StoredCanvas, toPublishedCanvas } from '../store/canvases.ts';
import type { Store } from '../store/database.ts';
import { getLastEditId, listCanvasEdits, type StoredEdit } from '../store/edit-log.ts';
import { loadPastPageState } from '../store/page-state.ts';
import { findReadingSummary, listReadingSummaries, type ReadingSummary } from '../store/readings.ts';
import { maxBy } from '../util/numbers.ts';

/** How many of a page's most recent readings a file without a version is compared with. */
const MAX_CANDIDATE_READINGS = 20;

/** What identifies the origin of an imported file. */
export interface FileOrigin {
  version?: string;
  /** The XML ids of its lines. Dubia's end in `_` and the annotation id. */
  lineIds: string[];
}

/** `READING-CREATED-LAST_EDIT`. The creation time tells readings of different data directories apart. */
export function getPageVersion(store: Store, canvas: StoredCanvas): string | undefined {
  const reading = canvas.reading === null ? undefined : findReadingSummary(store, canvas.reading);
  return reading && [reading.id, reading.created.getTime(), getLastEditId(store, canvas.id)].join('-');
}

/** Undefined if the file has no version, or one from another data directory. */
function resolveVersion(
  store: Store,
  { version = '' }: FileOrigin,
): { reading: ReadingSummary; lastEditId: number } | undefined {
  const [, readingId, created, lastEditId] = (/^(\d{1,15})-(\d{1,15})-(\d{1,15})$/.exec(version) ?? []).map(Number);
  const reading = readingId === undefined ? undefined : findReadingSummary(store, readingId);
  return reading && reading.created.getTime() === created ? { reading, lastEditId } : undefined;
}

const hasLineIdsOf = (canvas: StoredCanvas, { lineIds }: FileOrigin): boolean =>
  lineIds.some((id) => getCanvasId(decodeId(id.slice(id.lastIndexOf('_') + 1))) === canvas.id);

/** Whether Dubia wrote the file for `canvas`, or for another page of its document. */
export function isExportOfDocument(store: Store, canvas: StoredCanvas, origin: FileOrigin): boolean {
  const reading = resolveVersion(store, origin)?.reading;
  if (!reading) return origin.version === undefined && hasLineIdsOf(canvas, origin);
  return getStoredCanvas(store, reading.canvas)?.document === canvas.document;
}

/** Returns the page as it was when the file was exported, in the current canvas units. */
export function loadExportedRegions(
  store: Store,
  canvas: StoredCanvas,
  fileLines: FileLine[],
  origin: FileOrigin,
): Region[] {
  const exported = resolveVersion(store, origin);
  if (!exported) return inferExportedRegions(store, canvas, fileLines, origin);
  const { reading, lastEditId } = exported;
  if (reading.canvas === canvas.id)
    return loadRegions(store, canvas, reading, listCanvasEdits(store, canvas.id, 0, lastEditId));
  const { document, number } = getStoredCanvas(store, reading.canvas) as StoredCanvas;
  if (document !== canvas.document) return inferExportedRegions(store, canvas, fileLines, origin);
  const exportedPage = number === null ? 'a page that the source no longer has' : `page ${number}`;
  throw new Fault('conflict', `The file for page ${canvas.number} was exported from ${exportedPage}. Import it there.`);
}

/**
 * For a file whose version is unknown or was dropped by another program: the past state that it resembles most.
 * A file that Dubia did not write is compared with the current reading, unless it equals an earlier state.
 */
function inferExportedRegions(store: Store, canvas: StoredCanvas, fileLines: FileLine[], origin: FileOrigin): Region[] {
  const isFromDubia = hasLineIdsOf(canvas, origin);
  const log = listCanvasEdits(store, canvas.id);
  const getLogBefore = (readingId: number): StoredEdit[] => {
    const end = log.findIndex((edit) => edit.reading >= readingId);
    return end < 0 ? log : log.slice(0, end);
  };
  const textLines = fileLines.filter(({ text }) => text);
  const candidates: Region[][] = [];
  for (const reading of listReadingSummaries(store, canvas.id, MAX_CANDIDATE_READINGS)) {
    // The file may predate the edits made on this reading, so their result is a base only for an unchanged file.
    const [initial, final] = [reading.id, reading.id + 1].map((id) =>
      loadRegions(store, canvas, reading, getLogBefore(id)),
    );
    const unchanged = [final, initial].find(
      (regions) => findUnchangedLines(textLines, regions).size === textLines.length,
    );
    if (unchanged) return unchanged;
    if (isFromDubia || reading.id === canvas.reading) candidates.push(initial);
  }
  return maxBy(candidates, (regions) => -countUnknownWords(fileLines, regions));
}

function loadRegions(store: Store, canvas: StoredCanvas, reading: ReadingSummary, log: StoredEdit[]): Region[] {
  const { width, height } = toPublishedCanvas(canvas);
  const size = reading.canvasSize ?? { width, height };
  const state = loadPastPageState(store, canvas, { reading: reading.id, size }, log);
  return cloneScaled(getVisibleRegions(state), state.size, { width, height });
}
