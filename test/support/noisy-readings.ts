// Different machine readings of one imaginary page, with the errors that real readers make.
import type { LineReading, PageReading, RegionReading, WordReading } from '../../src/domain/reading.ts';
import { type Box, getBottom, getCorners, getRight, unionBoxes } from '../../src/geometry/box.ts';
import type { Random } from '../../src/util/random.ts';
import { buildLineReading, CANVAS_SIZE } from './readings.ts';

const PAGE_TEXT = [
  'beatus uir qui non abiit in consilio',
  'impiorum et in uia peccatorum non stetit',
  'et in cathedra pestilentiae non sedit',
  'sed in lege domini uoluntas eius',
  'et in lege eius meditabitur die ac nocte',
  'et erit tamquam lignum quod plantatum est',
];
const HEBREW_OFFSET = 'א'.charCodeAt(0) - 'a'.charCodeAt(0);

export const pickRandom = <T>(random: Random, items: readonly T[]): T => items[Math.floor(random() * items.length)];

/** Lines are 120 units apart, which leaves room to draw others. Right-to-left pages are mirrored, in Hebrew letters. */
export function createNoisyReading(random: Random, isRightToLeft = false): PageReading {
  const lines = PAGE_TEXT.flatMap((text, index) => {
    if (random() < 0.07) return [];
    const words = addWordErrors(buildLineReading(text, 2 * index).words, random);
    const splitIndex = random() < 0.2 ? 1 + Math.floor(random() * (words.length - 1)) : words.length;
    const parts = [words.slice(0, splitIndex), words.slice(splitIndex)].filter(({ length }) => length > 0);
    return parts.map((part) => buildLine(isRightToLeft ? part.map(mirrorWord) : part));
  });
  const regionBoundary = Math.floor(random() * lines.length);
  const textRegions = [lines.slice(0, regionBoundary), lines.slice(regionBoundary)]
    .filter(({ length }) => length > 0)
    .map(
      (part): RegionReading => ({ type: 'main', box: unionBoxes(part.map(({ box }) => box)), flags: [], lines: part }),
    );
  const unreadRegion: RegionReading = {
    type: 'unread',
    box: { x: 20, y: 20, width: 50, height: 50 },
    flags: ['unread'],
    lines: [],
  };
  return { regions: [...textRegions, unreadRegion], flags: [], lineHeight: 50, confusions: {} };
}

function addWordErrors(words: WordReading[], random: Random): WordReading[] {
  const result: Pick<WordReading, 'text' | 'box'>[] = [];
  for (const { text, box: exactBox } of words) {
    const jitter = (): number => Math.round(6 * random() - 3);
    const box = { ...exactBox, x: exactBox.x + jitter(), y: exactBox.y + jitter() };
    const previous = result.at(-1);
    const error = random();
    if (error < 0.05) continue;
    if (error < 0.13 && previous && box.x - getRight(previous.box) < 30) {
      result[result.length - 1] = { text: previous.text + text, box: unionBoxes([previous.box, box]) };
    } else if (error < 0.21 && text.length > 4) {
      result.push({ text: text.slice(0, 2), box: { ...box, width: 38 } });
      result.push({ text: text.slice(2), box: { ...box, x: box.x + 42, width: box.width - 42 } });
    } else {
      result.push({ text: error < 0.4 ? text.replace(pickRandom(random, [...text]), 'z') : text, box });
    }
  }
  return result.map(({ text, box }, index) => {
    const alternatives = [`${text}y`, ...(result[index + 1] ? [text + result[index + 1].text] : [])];
    const readings = [text, ...alternatives].map((value, rank) => ({ value, count: [3, 2, 0][rank], share: 0.3 }));
    return { text, box, confidence: 0.6, wrongCharacters: 0.5, agreement: 0.6, flags: [], readings };
  });
}

function mirrorWord(word: WordReading): WordReading {
  const toHebrew = (text: string): string =>
    text.replace(/[a-z]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + HEBREW_OFFSET));
  return {
    ...word,
    text: toHebrew(word.text),
    box: { ...word.box, x: CANVAS_SIZE.width - getRight(word.box) },
    readings: word.readings.map((reading) => ({ ...reading, value: toHebrew(reading.value) })),
  };
}

export function buildLine(words: WordReading[]): LineReading {
  const box: Box = unionBoxes(words.map((word) => word.box));
  const baselineY = getBottom(box) - 13;
  const text = words.map((word) => word.text).join(' ');
  return {
    box,
    baseline: [
      [box.x, baselineY],
      [getRight(box), baselineY],
    ],
    outline: getCorners(box),
    flags: [],
    runs: Array(5).fill(text),
    words,
  };
}
