import type { DismissChange, MoveChange } from '../change.ts';
import { findElement } from '../element-lookup.ts';
import { getLines, getVisibleRegions, isUnreadRegion, type Line, type Region } from '../page-elements.ts';
import type { ApplyContext } from './apply-context.ts';

export function applyMoveChange(change: MoveChange, { state }: ApplyContext): void {
  const getSiblingLines = (line: Line): Line[] =>
    (state.regions.find(({ lines }) => lines.includes(line)) as Region).lines;
  const isMoved = change.regions
    ? moveElement(change, state.regions, () => state.regions)
    : moveElement(change, getLines(getVisibleRegions(state)), getSiblingLines);
  if (!isMoved) state.failedMoveCount++;
}

function moveElement<T extends Line | Region>(
  change: MoveChange,
  candidates: T[],
  getSiblings: (element: T) => T[],
): boolean {
  const element = findElement(candidates, change.what);
  const anchor = findElement(candidates, change.to);
  if (!element || !anchor || element === anchor) return false;
  const oldSiblings = getSiblings(element);
  oldSiblings.splice(oldSiblings.indexOf(element), 1);
  const newSiblings = getSiblings(anchor);
  newSiblings.splice(newSiblings.indexOf(anchor) + Number(change.side === 'after'), 0, element);
  element.isMoved = true;
  return true;
}

export function applyDismissChange(change: DismissChange, { state }: ApplyContext): void {
  const region = findElement(state.regions.filter(isUnreadRegion), change.what);
  state.regions = state.regions.filter((other) => other !== region);
  state.dismissedRegions.push(change.what);
}
