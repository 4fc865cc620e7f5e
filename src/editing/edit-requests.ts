// Turns a request for any annotation into entries of the edit log.
import { Fault } from '../domain/errors.ts';
import { getLineText } from '../domain/reading.ts';
import { createLineEntry, type EditLogEntry } from './log-entries.ts';
import type { ElementRef, Line, Region, Word } from './page-elements.ts';
import { validateText } from './page-limits.ts';
import type { EditContext } from './text-replacement.ts';
import { buildWordEntry, type WordRequest } from './word-requests.ts';

export interface MoveRequest {
  op: 'move';
  side: 'before' | 'after';
  to: number;
}

export type EditRequest = { annotation: number } & (WordRequest | MoveRequest);

/** An element and its ancestors. */
interface ElementPath {
  region: Region;
  line?: Line;
  word?: Word;
}

const getElementType = ({ line, word }: ElementPath): string => (word ? 'word' : line ? 'line' : 'region');
const toElementRef = ({ id, box }: ElementRef): ElementRef => ({ id, box });

export function buildLogEntries(request: EditRequest, regions: Region[], context: EditContext): EditLogEntry[] {
  const path = findElementPath(regions, request.annotation, 'annotation');
  if (request.op === 'move') return [buildMoveEntry(path, request.side, findElementPath(regions, request.to, 'to'))];
  const { region, line, word } = path;
  if (line && word) return [buildWordEntry(request, line, word, context)];

  const hasWordOption = request.op === 'correct' && (request.mark || request.expansion || request.partial);
  if (request.op === 'join' || request.op === 'pick' || hasWordOption) {
    const cause = `"join", "pick", "mark", "expansion" and "partial" require a word`;
    throw new Fault('usage', `${cause}, but annotation is a ${getElementType(path)}.`);
  }
  if (!line && request.op === 'correct') {
    throw new Fault('usage', 'op "correct" requires a word or a line, but annotation is a region. Correct its lines.');
  }
  const typedText = request.op === 'correct' && request.text !== undefined ? validateText(request.text) : undefined;
  const lines = line ? [line] : region.lines;
  if (lines.length > 0) {
    const text = request.op === 'delete' ? '' : typedText;
    return lines.map((target) => createLineEntry(target, text ?? getLineText(target), context));
  }
  if (request.op === 'confirm') {
    throw new Fault(
      'usage',
      'op "confirm" requires text, but annotation is an unread region. Draw a line in it, or delete it.',
    );
  }
  const change = { type: 'dismiss', what: toElementRef(region) } as const;
  return [
    { kind: 'delete', annotation: region.id, granularity: 'block', box: region.box, before: '', after: '', change },
  ];
}

function findElementPath(regions: Region[], id: number, parameter: string): ElementPath {
  for (const region of regions) {
    if (region.id === id) return { region };
    for (const line of region.lines) {
      const word = line.words.find((candidate) => candidate.id === id);
      if (word || line.id === id) return { region, line, word };
    }
  }
  const cause = `${parameter} names an annotation that is on another page, or that an earlier change in this request removed`;
  throw new Fault('conflict', `${cause}.`);
}

function buildMoveEntry(source: ElementPath, side: MoveRequest['side'], anchor: ElementPath): EditLogEntry {
  const element = source.line ?? source.region;
  const anchorElement = anchor.line ?? anchor.region;
  const [sourceType, anchorType] = [source, anchor].map(getElementType);
  if (source.word || sourceType !== anchorType || element === anchorElement) {
    const cause = 'op "move" requires two different lines or two different regions';
    throw new Fault('usage', `${cause}, but annotation is a ${sourceType} and to is a ${anchorType}.`);
  }
  const text = (source.line ? [source.line] : source.region.lines).map(getLineText).join('\n');
  return {
    kind: 'layout',
    annotation: element.id,
    granularity: source.line ? 'line' : 'block',
    box: element.box,
    before: text,
    after: text,
    change: { type: 'move', what: toElementRef(element), side, to: toElementRef(anchorElement), regions: !source.line },
  };
}
