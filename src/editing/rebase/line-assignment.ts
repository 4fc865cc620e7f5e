// Step 1 of a rebase: decides what becomes of each line of the edited page in the new reading.
import { computeIntersectionArea } from '../../geometry/box.ts';
import { createLineLocator, isSameLine } from '../element-lookup.ts';
import { createLineFrame } from '../line-frame.ts';
import { isInsertedWord, type LineContent } from '../line-merge.ts';
import { getLines, isEdited, type Line, type Region, type Word } from '../page-elements.ts';

/** An old line whose words are distributed over new lines, its hosts. */
export interface HostedLine {
  kind: 'hosted';
  /** In the new reading order. Empty if the new reading has nothing here and the line holds no edits. */
  contentByHost: Map<Line, LineContent>;
  /** Whether a retained line that followed it on the old page can be put after its last host. */
  isAnchor: boolean;
}

/** An old line that stays a line of its own, and takes the machine words that lie on it out of their new lines. */
export interface RetainedLine {
  kind: 'retained';
  machineWords: Word[];
  /** The new line that most of `machineWords` come from. */
  source?: Line;
  /** It follows its old predecessor in the reading order, instead of taking the position of `source`. */
  followsPredecessor: boolean;
}

export type LineAssignments = Map<Line, HostedLine | RetainedLine>;

/**
 * An edited line keeps its position if the new reading would move it back over an edited line by up to this many lines.
 * A larger difference is another page layout, such as columns that are now told apart, and is followed.
 */
const MAX_REORDER_DISTANCE = 6;

export function assignLines(oldRegions: Region[], newLines: Line[]): LineAssignments {
  const newIndexes = new Map(newLines.map((line, index) => [line, index]));
  const getNewIndex = (line: Line): number => newIndexes.get(line) as number;
  const locateNewLine = createLineLocator(newLines);
  const sourcesByOldLine = collectMachineWords(getLines(oldRegions), newLines);
  const assignments: LineAssignments = new Map();
  const openHosts = new Set<Line>();
  // The hosts that a retained line already follows. An edited word that joined one would jump over that line.
  const closedHosts = new Set<Line>();
  let lastEditedIndex = -1;
  const precedesEditedLine = (host: Line): boolean =>
    getNewIndex(host) < lastEditedIndex && lastEditedIndex - getNewIndex(host) <= MAX_REORDER_DISTANCE;

  const retainLine = (line: Line, isAnchored: boolean): void => {
    const sources = [...(sourcesByOldLine.get(line) ?? [])];
    const [source] = sources.toSorted(([, a], [, b]) => b.length - a.length)[0] ?? [];
    const machineWords = sources.flatMap(([, words]) => words);
    const followsPredecessor =
      isAnchored ||
      line.words.length === 0 ||
      !source ||
      closedHosts.has(source) ||
      openHosts.has(source) ||
      precedesEditedLine(source);
    assignments.set(line, { kind: 'retained', machineWords, source, followsPredecessor });
    if (line.words.length === 0) return;
    if (!followsPredecessor) lastEditedIndex = getNewIndex(source);
    for (const host of openHosts) closedHosts.add(host);
    openHosts.clear();
  };

  for (const region of oldRegions) {
    for (const line of region.lines) {
      const isAnchored = Boolean(region.isMoved || line.isMoved) || line.flags.includes('drawn');
      if (isAnchored || line.isManual) {
        retainLine(line, isAnchored);
        continue;
      }
      const { wordHosts, contentByHost } = distributeWords(line, locateNewLine);
      const editedHosts = wordHosts.filter((_, index) => isEdited(line.words[index]));
      const hasEdits = line.words.some(isEdited) || Boolean(line.replacedWords?.length);
      const breaksOrder = editedHosts.some(
        (host, index) =>
          closedHosts.has(host) ||
          precedesEditedLine(host) ||
          (index > 0 && getNewIndex(host) < getNewIndex(editedHosts[index - 1])),
      );
      if (breaksOrder || (hasEdits && contentByHost.size === 0)) {
        retainLine(line, breaksOrder);
        continue;
      }
      for (const host of editedHosts) lastEditedIndex = getNewIndex(host);
      const orderedContent = [...contentByHost].sort(([a], [b]) => getNewIndex(a) - getNewIndex(b));
      const [lastHost] = orderedContent.at(-1) ?? [];
      // An empty line is not published, so its position on the old page means nothing.
      const isAnchor = line.words.length > 0 && lastHost !== undefined && !precedesEditedLine(lastHost);
      assignments.set(line, { kind: 'hosted', contentByHost: new Map(orderedContent), isAnchor });
      if (isAnchor) for (const host of contentByHost.keys()) openHosts.add(host);
    }
  }
  return assignments;
}

/** For each old line, the new words that lie on it, grouped by their new line. All old lines compete for a word. */
function collectMachineWords(oldLines: Line[], newLines: Line[]): Map<Line, Map<Line, Word[]>> {
  const locateOldLine = createLineLocator(oldLines);
  const sourcesByOldLine = new Map<Line, Map<Line, Word[]>>();
  for (const newLine of newLines) {
    const owners = newLine.words.map(locateOldLine);
    const fallbackOwner = owners.includes(undefined) ? oldLines.find((line) => isSameLine(line, newLine)) : undefined;
    for (const [index, word] of newLine.words.entries()) {
      const owner = owners[index] ?? fallbackOwner;
      if (!owner) continue;
      // A baseline may be longer than the text that a person saw and decided on.
      if (owner.isManual && computeIntersectionArea(owner.box, word.box) === 0 && !isSameLine(owner, newLine)) continue;
      const sources = sourcesByOldLine.getOrInsertComputed(owner, () => new Map());
      sources.getOrInsertComputed(newLine, () => []).push(word);
    }
  }
  return sourcesByOldLine;
}

/** Inserted words, and words with no new line under them, go with the preceding word. No host gives empty results. */
function distributeWords(
  line: Line,
  locateNewLine: ReturnType<typeof createLineLocator>,
): { wordHosts: Line[]; contentByHost: Map<Line, LineContent> } {
  const { words, replacedWords = [] } = line;
  const frame = createLineFrame(line, words);
  const locatedHosts = words.map((word) =>
    isInsertedWord(word, replacedWords, frame) ? undefined : locateNewLine(word),
  );
  const replacedHosts = replacedWords.map(locateNewLine);
  const contentByHost = new Map<Line, LineContent>();
  const firstHost = [...locatedHosts, ...replacedHosts].find((host) => host !== undefined);
  if (!firstHost) return { wordHosts: [], contentByHost };

  const getContent = (host: Line): LineContent =>
    contentByHost.getOrInsertComputed(host, () => ({ words: [], replacedWords: [] }));
  const wordHosts: Line[] = [];
  for (const [index, word] of words.entries()) {
    wordHosts.push(locatedHosts[index] ?? wordHosts.at(-1) ?? firstHost);
    getContent(wordHosts[index]).words.push(word);
  }
  for (const [index, word] of replacedWords.entries()) {
    const host = wordHosts[words.findIndex(({ id }) => id === word.id)] ?? replacedHosts[index] ?? firstHost;
    getContent(host).replacedWords.push(word);
  }
  return { wordHosts, contentByHost };
}
