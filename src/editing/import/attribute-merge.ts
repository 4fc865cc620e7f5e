// Imports the marks and expansions that a file has and its exported base has not. None is ever removed, because some
// programs drop them.
import { mapAlignedIndices } from '../../text/align.ts';
import { splitWords } from '../../text/normalise.ts';
import { getLines, getVisibleRegions, type Line, type Word } from '../page-elements.ts';
import { buildWordEntry } from '../word-requests.ts';
import type { EditablePage, MergeConflict, MergeOptions } from './merge-types.ts';
import { type FileLine, matchFileLines } from './transcript-diff.ts';

const ATTRIBUTE_NAMES = ['mark', 'expansion'] as const;

/** Must run after the file's text has been merged. */
export function mergeWordAttributes(
  fileLines: FileLine[],
  baseLines: Map<FileLine, Line>,
  page: EditablePage,
  { overwrite }: MergeOptions,
): MergeConflict[] {
  const currentLines = matchFileLines(fileLines, getVisibleRegions(page.state), page.canvas);
  const conflicts: MergeConflict[] = [];
  for (const fileLine of fileLines.filter(({ wordAttributes }) => wordAttributes)) {
    const texts = splitWords(fileLine.text);
    const [baseWords, currentWords] = [baseLines, currentLines].map((lines) => alignWords(texts, lines.get(fileLine)));
    for (const [index, word] of currentWords.entries()) {
      const attributes = fileLine.wordAttributes?.[index];
      if (!attributes || word?.text !== texts[index]) continue;
      const newNames = ATTRIBUTE_NAMES.filter(
        (name) => attributes[name] && attributes[name] !== baseWords[index]?.[name] && attributes[name] !== word[name],
      );
      const conflictingNames = overwrite ? [] : newNames.filter((name) => word[name]);
      for (const name of conflictingNames) {
        conflicts.push({ here: `${word.text} (${word[name]})`, file: `${word.text} (${attributes[name]})` });
      }
      const updates = newNames
        .filter((name) => !conflictingNames.includes(name))
        .map((name) => [name, attributes[name]]);
      if (updates.length === 0) continue;
      const line = getLines(page.state.regions).find(({ words }) => words.includes(word)) as Line;
      page.recordEntry(buildWordEntry({ op: 'correct', ...Object.fromEntries(updates) }, line, word, page));
    }
  }
  return conflicts;
}

/** For each of `texts`, the word of `line` that is aligned with it, if any. */
function alignWords(texts: string[], line?: Line): (Word | undefined)[] {
  const words = line?.words ?? [];
  const lineTexts = words.map(({ text }) => text);
  return mapAlignedIndices(texts, lineTexts).map((index) => words[index]);
}
