// Stores an opened source as a document. Readings, edits and notes stay with their image wherever it has moved.

import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import type { SourceCanvas, SourceDocument } from '../domain/source.ts';
import { type CanvasMatch, matchCanvases, updateMeasuredCanvas } from '../sources/canvas-matching.ts';
import {
  getUnreadState,
  insertCanvas,
  listStoredCanvases,
  releaseSourceKey,
  removeCanvas,
  updateCanvas,
} from '../store/canvas-sources.ts';
import type { StoredCanvas } from '../store/canvases.ts';
import { type Store, withWriteTransaction } from '../store/database.ts';
import {
  findDocumentByLocation,
  getSourceDocument,
  listDocumentsWithFileSizes,
  type StoredDocument,
  upsertDocument,
} from '../store/documents.ts';
import { toNativePath } from '../util/file-names.ts';
import { maxBy } from '../util/numbers.ts';

/** Inserts a document for `source`, or updates the one that has its location or has been moved there. */
export function saveDocument(store: Store, source: SourceDocument): StoredDocument {
  const { canvases, ...properties } = source;
  return withWriteTransaction(store, () => {
    const existing = findDocumentByLocation(store, source.location) ?? findMovedDocument(store, source);
    const document = upsertDocument(store, existing?.id, properties);
    saveCanvases(store, document.id, canvases);
    return document;
  });
}

function saveCanvases(store: Store, documentId: number, canvases: SourceCanvas[]): void {
  const storedCanvases = listStoredCanvases(store, documentId);
  const matches = matchCanvases(storedCanvases, canvases);
  const matchedRows = new Set(matches.map(({ stored }) => stored));
  const rowsByNewKey = new Map(matches.map(({ sourceKey, stored }) => [sourceKey, stored]));
  for (const stored of storedCanvases) {
    const isKeyTaken = rowsByNewKey.has(stored.sourceKey) && rowsByNewKey.get(stored.sourceKey) !== stored;
    if (isKeyTaken) releaseSourceKey(store, stored.id);
    if (!matchedRows.has(stored) && stored.number !== null) removeCanvas(store, stored);
  }
  for (const [index, match] of matches.entries()) {
    const { stored, sourceKey, source } = match;
    if (stored) updateMatchedCanvas(store, stored, match, index + 1);
    else insertCanvas(store, { document: documentId, number: index + 1, sourceKey, source });
  }
}

function updateMatchedCanvas(
  store: Store,
  stored: StoredCanvas,
  { sourceKey, source, isUnchanged }: CanvasMatch<StoredCanvas>,
  number: number,
): void {
  const values = { number, sourceKey, source, label: source.label };
  if (!isUnchanged) {
    updateCanvas(store, stored, { ...values, ...getUnreadState(source) });
    return;
  }
  // Stored JSON has no `undefined` values.
  const isSameSource = isDeepStrictEqual(stored.source, JSON.parse(JSON.stringify(source)));
  if (isSameSource && stored.number === number && stored.sourceKey === sourceKey) return;
  updateCanvas(store, stored, {
    ...values,
    measured: stored.measured && updateMeasuredCanvas(stored.measured, stored.source, source),
    // A claim holds the canvas's old id and file URL.
    ...(stored.status === 'reading' && !isSameSource && { status: 'queued', owner: null }),
  });
}

function isFileUnchanged({ images: [image] }: SourceCanvas): boolean {
  try {
    return statSync(toNativePath(fileURLToPath(image.url))).size === image.bytes;
  } catch {
    return false;
  }
}

/**
 * The document of which more than half of the pages have left their stored path and are now in `source`. A copy of a
 * directory is therefore a document of its own.
 */
function findMovedDocument(store: Store, source: SourceDocument): StoredDocument | undefined {
  const fileSizes = source.canvases.flatMap(({ images }) => images[0]?.bytes ?? []);
  if (!isAbsolute(source.location) || fileSizes.length === 0) return undefined;
  const candidates = listDocumentsWithFileSizes(store, fileSizes).flatMap((document) => {
    const pages = listStoredCanvases(store, document.id).filter(({ number }) => number !== null);
    const movedCount = matchCanvases(pages, source.canvases).filter(
      ({ stored, isUnchanged }) => stored && isUnchanged && !isFileUnchanged(stored.source),
    ).length;
    return movedCount > pages.length / 2 ? { document, movedCount } : [];
  });
  return candidates.length > 0 ? maxBy(candidates, ({ movedCount }) => movedCount).document : undefined;
}

/** Points a document at `directory`, to which its files are known to have been moved, without reading them. */
export function relocateDocument(store: Store, document: StoredDocument, directory: string): void {
  const relocate = (canvas: SourceCanvas): SourceCanvas => {
    const toUrl = (url: string): string => `${pathToFileURL(directory).href}/${url.split('/').at(-1)}`;
    return { ...canvas, images: canvas.images.map((image) => ({ ...image, url: toUrl(image.url) })) };
  };
  withWriteTransaction(store, () => {
    const { canvases: _, ...properties } = getSourceDocument(store, document.id);
    upsertDocument(store, document.id, { ...properties, location: directory });
    for (const canvas of listStoredCanvases(store, document.id)) {
      updateCanvas(store, canvas, {
        source: relocate(canvas.source),
        measured: canvas.measured && relocate(canvas.measured),
      });
    }
  });
}
