import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { FLAGS, type Flag, type LineReading } from '../domain/reading.ts';
import type { Box, Point } from '../geometry/box.ts';

export const compressJson = (value: unknown): Buffer => deflateRawSync(JSON.stringify(value));
export const decompressJson = <T>(bytes: Buffer): T =>
  JSON.parse(inflateRawSync(bytes, { chunkSize: 4096 }).toString());

export const encodeFlags = (flags: Flag[]): number =>
  flags.reduce((bits, flag) => bits | (1 << FLAGS.indexOf(flag)), 0);
export const decodeFlags = (bits: number): Flag[] => (bits ? FLAGS.filter((_, index) => bits & (1 << index)) : []);

/** A machine reading of a line. `ids` holds the line's annotation id, followed by its words'. */
export interface StoredLine {
  reading: LineReading;
  ids: number[];
}

// Lines make up most of the database. Tuples of integers take half the space of objects.
type PackedBox = [x: number, y: number, width: number, height: number];
type PackedReading = [value: string, count: number, share: number];
type PackedWord = [string, PackedBox, confidence: number, wrongCharacters: number, flags: number, PackedReading[]];
type PackedLine = [
  PackedBox,
  Point[],
  Point[],
  flags: number,
  LineReading['runs'],
  PackedWord[],
  idDeltas: number[],
  language?: string,
];

const ORIGIN = { x: 0, y: 0 };
const packBox = (box: Box, from = ORIGIN): PackedBox => [box.x - from.x, box.y - from.y, box.width, box.height];
const unpackBox = ([x, y, width, height]: PackedBox, from = ORIGIN): Box => ({
  x: x + from.x,
  y: y + from.y,
  width,
  height,
});

export function packLine({ reading, ids }: StoredLine): Buffer {
  const { box, baseline, outline, flags, runs, words, language } = reading;
  const packedWords = words.map(
    (word): PackedWord => [
      word.text,
      packBox(word.box, box),
      Math.round(1e3 * word.confidence),
      Math.round(1e2 * word.wrongCharacters),
      encodeFlags(word.flags),
      word.readings.map(({ value, count, share }) => [value, count, Math.round(1e4 * share)]),
    ],
  );
  const idDeltas = ids.map((id, index) => id - (ids[index - 1] ?? 0));
  const fields = [packBox(box), baseline, outline, encodeFlags(flags), runs, packedWords, idDeltas] as const;
  return compressJson((language ? [...fields, language] : [...fields]) satisfies PackedLine);
}

export function unpackLine(bytes: Buffer): StoredLine {
  const [packedBox, baseline, outline, flags, runs, packedWords, ids, language] = decompressJson<PackedLine>(bytes);
  const box = unpackBox(packedBox);
  const words = packedWords.map(([text, wordBox, confidence, wrongCharacters, bits, readings]) => ({
    text,
    box: unpackBox(wordBox, box),
    confidence: confidence / 1e3,
    wrongCharacters: wrongCharacters / 1e2,
    agreement: (readings.find(([value]) => value === text)?.[1] ?? 0) / runs.length,
    flags: decodeFlags(bits),
    readings: readings.map(([value, count, share]) => ({ value, count, share: share / 1e4 })),
  }));
  for (let index = 1; index < ids.length; index++) ids[index] += ids[index - 1];
  return { reading: { box, baseline, outline, flags: decodeFlags(flags), runs, words, language }, ids };
}
