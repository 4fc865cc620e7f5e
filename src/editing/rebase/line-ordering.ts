// Step 3 of a rebase: puts the retained lines into the reading order of the new reading, and forms regions.
import { findElement } from '../element-lookup.ts';
import type { IdRegistry } from '../id-registry.ts';
import { countWordsBefore, createLineFrame } from '../line-frame.ts';
import { isEdited, isUnreadRegion, type Line, type Region } from '../page-elements.ts';
import type { LineAssignments } from './line-assignment.ts';

/** A line and the region that it belongs to, or an unread region. */
interface Item {
  region: Region;
  line?: Line;
}

/** A line or unread region of the new reading, with the retained items that go directly before and after it. */
interface Slot {
  region: Region;
  item?: Item;
  before: Item[];
  after: Item[];
  /** Nothing on the old page corresponds to it. */
  isNew: boolean;
}

export interface OrderingInput {
  oldRegions: Region[];
  newRegions: Region[];
  assignments: LineAssignments;
  builtLines: Map<Line, Line>;
}

export function orderLines(
  { oldRegions, newRegions, assignments, builtLines }: OrderingInput,
  ids: IdRegistry,
): Region[] {
  const getCounterparts = (oldLine: Line): Line[] => {
    const assignment = assignments.get(oldLine);
    if (assignment?.kind === 'hosted') return assignment.isAnchor ? [...assignment.contentByHost.keys()] : [];
    return assignment?.source && !assignment.followsPredecessor ? [assignment.source] : [];
  };
  const matchedLines = new Set([...assignments.keys()].flatMap(getCounterparts));
  const slots = createSlots(newRegions, builtLines, matchedLines);
  const slotList = [...slots.values()];
  const getSlot = (element: Line | Region): Slot => slots.get(element) as Slot;
  /** Lines that only the new reading has stay with the line before them. */
  const getListAfter = (slot: Slot): Item[] => {
    let index = slotList.indexOf(slot);
    while (slotList[index + 1]?.isNew && slotList[index + 1].region === slot.region) index++;
    return slotList[index].after;
  };

  const leadingItems: Item[] = [];
  // Appending to this list places an item directly after the previous element of the old page.
  let currentList = leadingItems;
  for (const oldRegion of oldRegions) {
    if (isUnreadRegion(oldRegion)) {
      const counterpart = findElement(newRegions.filter(isUnreadRegion), oldRegion);
      if (!counterpart || !oldRegion.isMoved) continue;
      if (getSlot(counterpart).item) currentList.push({ region: { ...counterpart, isMoved: true } });
      getSlot(counterpart).item = undefined;
      continue;
    }
    const [firstCounterpart] = oldRegion.lines.flatMap(getCounterparts);
    let region = firstCounterpart ? getSlot(firstCounterpart).region : oldRegion;
    for (const oldLine of oldRegion.lines) {
      const counterpart = getCounterparts(oldLine).at(-1);
      const retainedLine = builtLines.get(oldLine);
      if (counterpart) {
        const slot = getSlot(counterpart);
        region = slot.region;
        const goesBefore = retainedLine && slot.after.length === 0 && precedesLine(retainedLine, slot.item?.line);
        currentList = goesBefore ? slot.before : retainedLine ? slot.after : getListAfter(slot);
      }
      if (retainedLine) currentList.push({ region, line: retainedLine });
    }
  }
  const items = slotList.flatMap(({ before, item, after }) => [...before, ...(item ? [item] : []), ...after]);
  return groupIntoRegions([...leadingItems, ...items], ids);
}

function createSlots(
  regions: Region[],
  builtLines: Map<Line, Line>,
  matchedLines: Set<Line>,
): Map<Line | Region, Slot> {
  const slots = new Map<Line | Region, Slot>();
  for (const region of regions) {
    if (isUnreadRegion(region)) slots.set(region, { region, item: { region }, before: [], after: [], isNew: false });
    for (const newLine of region.lines) {
      const line = builtLines.get(newLine);
      const isNew = !matchedLines.has(newLine);
      slots.set(newLine, { region, item: line && { region, line }, before: [], after: [], isNew });
    }
  }
  return slots;
}

/** Whether `line` comes before every word of the new line that it took its position from. */
function precedesLine(line: Line, remainder?: Line): boolean {
  if (!remainder) return false;
  // Its edited words come from later old lines: after an earlier one, `line` would follow its predecessor instead.
  if (remainder.words.some(isEdited)) return true;
  const frame = createLineFrame(remainder, remainder.words.length > 1 ? remainder.words : line.words);
  return countWordsBefore(frame, remainder.words, line.box) === 0;
}

/** Consecutive items of one region form a region. A region that is interrupted continues under a derived id. */
function groupIntoRegions(items: Item[], ids: IdRegistry): Region[] {
  const regions: Region[] = [];
  let previousRegion: Region | undefined;
  for (const { region, line } of items) {
    const isHidden = line?.words.length === 0;
    const continuesRegion =
      region === previousRegion || (isHidden && previousRegion && !isUnreadRegion(previousRegion));
    if (!continuesRegion) {
      regions.push({ ...region, id: ids.claimId(region.id), lines: [] });
      previousRegion = region;
    }
    if (line) regions[regions.length - 1].lines.push(line);
  }
  return regions;
}
