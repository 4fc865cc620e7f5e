// Derives the state of a page from its readings and its edit log.
import type { Size } from '../geometry/box.ts';
import { applyEdit, type Edit } from './apply/apply-edit.ts';
import type { DeriveId } from './id-registry.ts';
import type { PageState, Region } from './page-elements.ts';
import { rebasePage, relinkIfUnchanged } from './rebase/page-rebase.ts';

/** A stored reading, and the size of the canvas that its boxes refer to. */
export interface ReadingRef {
  reading: number;
  size: Size;
}

/** A page state, and the id of the reading that it is based on. */
export interface ReplayResult {
  reading: number;
  state: PageState;
}

export interface ReplayContext {
  /** Must return new objects on every call. */
  loadRegions(readingId: number): Region[];
  deriveId: DeriveId;
}

/** Applies each edit on the reading that it was made on, rebasing in between. Modifies the state of `start`. */
export function replayEdits(
  start: ReplayResult | undefined,
  edits: (Edit & ReadingRef)[],
  context: ReplayContext,
): ReplayResult | undefined {
  let result = start;
  for (const edit of edits) {
    result = switchReading(result, edit, context);
    applyEdit(result.state, edit, context.deriveId);
  }
  return result;
}

/** Bases `current` on the given reading. Without `current`, returns that reading unedited. */
export function switchReading(
  current: ReplayResult | undefined,
  { reading, size }: ReadingRef,
  { loadRegions, deriveId }: ReplayContext,
): ReplayResult {
  if (current?.reading === reading) return current;
  const regions = loadRegions(reading);
  if (!current) return { reading, state: { size, regions, dismissedRegions: [], failedMoveCount: 0 } };
  const relinkedState = relinkIfUnchanged({ ...current.state, size }, loadRegions(current.reading), regions);
  const hasSameSize = size.width === current.state.size.width && size.height === current.state.size.height;
  return { reading, state: (hasSameSize && relinkedState) || rebasePage(current.state, regions, size, deriveId) };
}
