// Step 2 of a rebase: builds the words of every line of the rebased page.
import type { Flag } from '../../domain/reading.ts';
import { type Box, computeOverlapX, getBoundingBox, unionBoxes } from '../../geometry/box.ts';
import { maxBy } from '../../util/numbers.ts';
import { createBoxIndex } from '../box-index.ts';
import { isInSameRow, isSameLine } from '../element-lookup.ts';
import { createLineFrame } from '../line-frame.ts';
import { type LineContent, type LineMergeContext, mergeLineWords } from '../line-merge.ts';
import { linkToMachineWord } from '../machine-link.ts';
import { isEdited, type Line, type LineRef, toLineRef, type Word, type WordRef } from '../page-elements.ts';
import type { LineAssignments, RetainedLine } from './line-assignment.ts';

/** The part of an old line that a new line hosts. */
interface HostedPart extends LineContent {
  oldLine: Line;
}

interface BuildContext extends LineMergeContext {
  findClaims(word: Word): WordRef[];
}

/** The returned function lists the replaced words that a new word overlaps, whichever line hosts them. */
function createClaimLookup(oldLines: Line[]): BuildContext['findClaims'] {
  const claims = oldLines.flatMap((line) => (line.replacedWords ?? []).map((word) => ({ word, line })));
  const searchClaims = createBoxIndex(claims.map(({ word }) => word.box));
  return ({ box }) =>
    searchClaims(box)
      .map((index) => claims[index])
      .filter(({ word, line }) => isInSameRow(line, word.box, box))
      .map(({ word }) => word);
}

/** Maps each retained old line, and each new line that still has content, to its line in the rebased page. */
export function buildLines(
  assignments: LineAssignments,
  newLines: Line[],
  mergeContext: LineMergeContext,
): Map<Line, Line> {
  const context = { ...mergeContext, findClaims: createClaimLookup([...assignments.keys()]) };
  const builtLines = new Map<Line, Line>();
  const takenWords = new Set<Word>();
  const partsByHost = new Map<Line, HostedPart[]>();
  for (const [oldLine, assignment] of assignments) {
    if (assignment.kind === 'retained') {
      builtLines.set(oldLine, buildRetainedLine(oldLine, assignment, context));
      for (const word of assignment.machineWords) takenWords.add(word);
      continue;
    }
    for (const [host, content] of assignment.contentByHost) {
      partsByHost.getOrInsertComputed(host, () => []).push({ ...content, oldLine });
    }
  }
  for (const newLine of newLines) {
    const machineWords = newLine.words.filter((word) => !takenWords.has(word));
    const line = buildHostLine(newLine, machineWords, partsByHost.get(newLine) ?? [], context);
    if (line.words.length === 0 && !line.replacedWords?.length) continue;
    builtLines.set(newLine, { ...line, id: context.ids.claimId(newLine.id) });
  }
  return builtLines;
}

function buildHostLine(newLine: Line, machineWords: Word[], parts: HostedPart[], context: BuildContext): Line {
  const frame = createLineFrame(newLine, newLine.words);
  const getExtent = ({ oldLine }: HostedPart): Box => frame.toLocal(getBoundingBox(oldLine.baseline));
  // Old lines that the new reading joins keep their order, unless one lies wholly before the other.
  const orderedParts = parts.toSorted((a, b) => {
    const [extentA, extentB] = [a, b].map(getExtent);
    return computeOverlapX(extentA, extentB) > 0 ? 0 : extentA.x - extentB.x;
  });
  const previous = {
    words: orderedParts.flatMap((part) => part.words),
    replacedWords: orderedParts.flatMap((part) => part.replacedWords),
  };
  const content = mergeAndLink(newLine, previous, machineWords, context, false);
  const editedLines = parts
    .filter((part) => part.replacedWords.length > 0 || part.words.some(isEdited))
    .map((part) => part.oldLine);
  const isComplete = machineWords.length === newLine.words.length || content.words.length === 0;
  return {
    ...newLine,
    ...content,
    box: unionBoxes([...(isComplete ? [newLine.box] : []), ...content.words.map((word) => word.box)]),
    edit: maxBy(editedLines, (line) => line.edit?.id ?? 0)?.edit,
    shortened: editedLines.some((line) => line.shortened),
  };
}

function buildRetainedLine(oldLine: Line, { machineWords, source }: RetainedLine, context: BuildContext): Line {
  const isDrawn = oldLine.flags.includes('drawn');
  const isUnplaced = !source && !isDrawn;
  if (oldLine.isManual) {
    const words = oldLine.words.map((word) =>
      isEdited(word) && (source || !isDrawn) ? linkToMachineWord(word, machineWords) : word,
    );
    const flags = setUnplacedFlag(oldLine.flags, isUnplaced);
    return { ...oldLine, words, flags, machine: isDrawn ? oldLine.machine : source?.machine };
  }
  const match = source && isSameLine(source, oldLine) ? source : undefined;
  const shape = toLineRef(match ?? oldLine);
  const previous = { words: oldLine.words, replacedWords: oldLine.replacedWords ?? [] };
  const content = mergeAndLink(shape, previous, machineWords, context, isUnplaced);
  const wordBoxes = content.words.map((word) => word.box);
  return {
    ...oldLine,
    ...shape,
    ...content,
    id: oldLine.id,
    box: unionBoxes(isUnplaced && wordBoxes.length > 0 ? wordBoxes : [shape.box, ...wordBoxes]),
    flags: setUnplacedFlag(source?.flags ?? [], isUnplaced),
    machine: match?.machine,
  };
}

function mergeAndLink(
  line: LineRef,
  previous: LineContent,
  machineWords: Word[],
  context: BuildContext,
  isUnplaced: boolean,
): LineContent {
  const otherClaims = machineWords.flatMap(context.findClaims);
  const { words, replacedWords, displacedWords } = mergeLineWords(line, previous, machineWords, context, otherClaims);
  const linkedWords = words.map((word) =>
    isEdited(word)
      ? { ...linkToMachineWord(word, displacedWords), flags: setUnplacedFlag(word.flags, isUnplaced) }
      : word,
  );
  return { words: linkedWords, replacedWords };
}

function setUnplacedFlag(flags: Flag[], isUnplaced: boolean): Flag[] {
  const otherFlags = flags.filter((flag) => flag !== 'unplaced');
  return isUnplaced ? [...otherFlags, 'unplaced'] : otherFlags;
}
