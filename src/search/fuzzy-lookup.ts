const MAX_CODE_POINT = 0x10ffff;

const toCodePoints = (text: string): number[] => Array.from(text, (character) => character.codePointAt(0) as number);

/**
 * The entries of a sorted index whose Levenshtein distance from `word` is at most `maxDistance`, nearest first. It
 * skips every prefix that cannot lead to a match, so a large index needs few lookups.
 *
 * @param seekEntry Returns the first entry that is not less than its argument, in code point order.
 */
export function findEntriesWithinDistance(
  word: string,
  maxDistance: number,
  seekEntry: (lowerBound: string) => string | undefined,
): string[] {
  const wordPoints = toCodePoints(word);
  const sortedWordPoints = wordPoints.toSorted((a, b) => a - b);
  const matches: { entry: string; distance: number }[] = [];

  /** The next row of the edit distance matrix, or `undefined` if all its cells exceed `maxDistance`. */
  const advanceRow = (row: number[], codePoint: number): number[] | undefined => {
    const nextRow = [row[0] + 1];
    for (let index = 0; index < wordPoints.length; index++) {
      const substitutionCost = Number(wordPoints[index] !== codePoint);
      nextRow.push(Math.min(row[index] + substitutionCost, row[index + 1] + 1, nextRow[index] + 1));
    }
    return nextRow.some((cost) => cost <= maxDistance) ? nextRow : undefined;
  };

  /** Records `entry` if it matches, and returns the lower bound of the next lookup. */
  const visitEntry = (entry: string): string => {
    const entryPoints = toCodePoints(entry);
    let row = Array.from({ length: wordPoints.length + 1 }, (_, index) => index);
    for (const [index, codePoint] of entryPoints.entries()) {
      const nextRow = advanceRow(row, codePoint);
      if (!nextRow && codePoint === MAX_CODE_POINT) return `${entry}\0`;
      if (!nextRow) {
        // All edits are used up, so only a character of `word` can continue this prefix.
        const nextPoint = sortedWordPoints.find((candidate) => candidate > codePoint && advanceRow(row, candidate));
        return String.fromCodePoint(...entryPoints.slice(0, index), nextPoint ?? MAX_CODE_POINT);
      }
      row = nextRow;
    }
    const distance = row[wordPoints.length];
    if (distance <= maxDistance) matches.push({ entry, distance });
    return `${entry}\0`;
  };

  for (let entry = seekEntry(''); entry !== undefined; ) entry = seekEntry(visitEntry(entry));
  return matches.sort((a, b) => a.distance - b.distance).map(({ entry }) => entry);
}
