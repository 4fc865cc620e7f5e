// Derives the published annotations and the search index of a page from its reading and its edits.

import { getVisibleRegions, type PageState } from '../editing/page-elements.ts';
import { computePageStatistics } from '../editing/page-statistics.ts';
import { inheritIds } from '../editing/reading-ids.ts';
import { updateSearchIndex } from '../search/index-writer.ts';
import { allocateIds } from '../store/annotation-ids.ts';
import { buildAnnotationRows } from '../store/annotation-rows.ts';
import { writeAnnotations } from '../store/annotation-writer.ts';
import { getStoredCanvas } from '../store/canvas-sources.ts';
import { toPublishedCanvas } from '../store/canvases.ts';
import { type Store, withWriteTransaction } from '../store/database.ts';
import { clearStaleMark, listStaleCanvasIds, loadPageState, type ReadCanvas } from '../store/page-state.ts';
import type { Claim } from '../store/queue.ts';
import {
  type FinishedPage,
  findClaimedCanvas,
  insertReading,
  loadMachineRegions,
  markCanvasRead,
} from '../store/readings.ts';

/** Requires a write transaction. Returns the ids of the annotations that are new or changed. */
export function publishPage(
  store: Store,
  canvas: ReadCanvas,
  state: PageState = loadPageState(store, canvas, { saveCheckpoint: true }),
): number[] {
  const regions = getVisibleRegions(state);
  const rows = buildAnnotationRows(regions, canvas.reading);
  const result = writeAnnotations(store, canvas, rows, computePageStatistics(regions, state.failedMoveCount));
  updateSearchIndex(store, canvas.id, regions, result);
  return result.changedIds;
}

/** Stores and publishes a reading in one transaction. Does nothing if the claim has expired, so none is stored twice. */
export function storePage(store: Store, claim: Claim, page: FinishedPage): void {
  withWriteTransaction(store, () => {
    const canvas = findClaimedCanvas(store, claim);
    if (!canvas) return;
    const inheritedIds = inheritIds(
      { regions: loadMachineRegions(store, canvas.reading), size: toPublishedCanvas(canvas) },
      { regions: page.reading.regions, size: page.canvas },
    );
    const reading = insertReading(store, claim, page, (element) => inheritedIds.get(element) ?? allocateIds(canvas));
    publishPage(store, {
      ...markCanvasRead(store, canvas, { reading, warnings: page.warnings, measured: page.canvas }),
      reading,
    });
  });
}

/** Publishes again the pages that a migration marked because the rules of replay have changed. */
export function republishStalePages(store: Store): void {
  for (const canvasId of listStaleCanvasIds(store)) {
    withWriteTransaction(store, () => {
      if (clearStaleMark(store, canvasId)) publishPage(store, getStoredCanvas(store, canvasId) as ReadCanvas);
    });
  }
}
