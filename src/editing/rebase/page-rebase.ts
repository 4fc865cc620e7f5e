// Carries an edited page over to another reading of its canvas.
import type { Size } from '../../geometry/box.ts';
import { isSameElement } from '../element-lookup.ts';
import { type DeriveId, IdRegistry } from '../id-registry.ts';
import {
  cloneScaled,
  getLines,
  getWords,
  isEdited,
  isReviewed,
  isUnreadRegion,
  type PageState,
  type Region,
} from '../page-elements.ts';
import { assignLines } from './line-assignment.ts';
import { buildLines } from './line-building.ts';
import { orderLines } from './line-ordering.ts';

/**
 * Returns `newRegions` with the edits of `state` in them: every edited word with its id, text, mark and expansion,
 * every deletion, and every chosen position. All other text comes from `newRegions`. No argument is modified.
 */
export function rebasePage(state: PageState, newRegions: Region[], size: Size, deriveId: DeriveId): PageState {
  const { regions: oldRegions, dismissedRegions, failedMoveCount } = cloneScaled(state, state.size, size);
  const newLines = getLines(newRegions);
  const assignments = assignLines(oldRegions, newLines);
  const reservedIds = [...assignments].flatMap(([line, { kind }]) => [
    ...(kind === 'retained' ? [line] : []),
    ...line.words.filter((word) => line.isManual || isEdited(word)),
    ...(line.replacedWords ?? []),
  ]);
  const ids = new IdRegistry(
    reservedIds.map(({ id }) => id),
    deriveId,
  );
  const builtLines = buildLines(assignments, newLines, { size, ids });
  const isDismissed = (region: Region): boolean =>
    isUnreadRegion(region) && dismissedRegions.some((other) => other.id === region.id || isSameElement(other, region));
  const remainingRegions = newRegions.filter((region) => !isDismissed(region));
  const regions = orderLines({ oldRegions, newRegions: remainingRegions, assignments, builtLines }, ids);
  for (const word of getWords(regions)) {
    if (word.machine && (isEdited(word) || isReviewed(word))) word.machine = { ...word.machine, prediction: undefined };
  }
  return { size, regions, dismissedRegions, failedMoveCount };
}

/**
 * The trivial rebase. If the two readings differ only in the `read_lines` rows that store them, returns `state`
 * with its references to those rows updated. Otherwise returns undefined.
 */
export function relinkIfUnchanged(state: PageState, oldRegions: Region[], newRegions: Region[]): PageState | undefined {
  const newLines = getLines(newRegions);
  const newRowIds = new Map(getLines(oldRegions).map((line, index) => [line.machine, newLines[index]?.machine]));
  const replaceRowId = (key: string, value: unknown): unknown =>
    typeof value === 'number' && (key === 'machine' || key === 'line') ? (newRowIds.get(value) ?? value) : value;
  if (JSON.stringify(oldRegions, replaceRowId) !== JSON.stringify(newRegions)) return undefined;
  return JSON.parse(JSON.stringify(state, replaceRowId));
}
