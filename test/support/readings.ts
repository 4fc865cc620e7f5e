// Synthetic readings, for tests and benchmarks that must know the exact text.
import type { LineReading, PageReading, WordReading } from '../../src/domain/reading.ts';
import type { SourceDocument } from '../../src/domain/source.ts';
import { getCorners, unionBoxes } from '../../src/geometry/box.ts';
import type { Services } from '../../src/services/index.ts';
import { storePage } from '../../src/services/page-publishing.ts';
import type { StoredDocument } from '../../src/store/documents.ts';
import { claimNextPage } from '../../src/store/queue.ts';

export const CANVAS_SIZE = { width: 2000, height: 3000 };
const CHARACTER_WIDTH = 20;

/** A word is `text`, or if doubtful `text|alternative|…`. Each character is 20 wide, and lines are 60 apart. */
export function buildLineReading(text: string, row: number, shift = 0): LineReading {
  let x = 100 + shift;
  const words = text.split(' ').map((token): WordReading => {
    const [value, ...alternatives] = token.split('|');
    const box = { x, y: 100 + 60 * row + shift, width: CHARACTER_WIDTH * value.length, height: 44 };
    x += box.width + CHARACTER_WIDTH;
    const count = alternatives.length > 0 ? 3 : 5;
    const others = alternatives.map((alternative, i) => ({
      value: alternative,
      count: i === 0 ? 2 : 0,
      share: 0.3 / (i + 1),
    }));
    const readings = [{ value, count, share: alternatives.length > 0 ? 0.5 : 1 }, ...others];
    const confidence = alternatives.length > 0 ? 0.4 : 0.95;
    return { text: value, box, confidence, wrongCharacters: 1 - confidence, agreement: count / 5, flags: [], readings };
  });
  const box = unionBoxes(words.map((word) => word.box));
  const runs = [0, 0, 0, 1, 1].map((i) => words.map(({ readings }) => (readings[i] ?? readings[0]).value).join(' '));
  const baselineY = box.y + 33;
  return {
    box,
    baseline: [
      [box.x, baselineY],
      [box.x + box.width, baselineY],
    ],
    outline: getCorners(box),
    flags: [],
    runs,
    words,
  };
}

export function buildPageReading(lines: LineReading[]): PageReading {
  const regions =
    lines.length > 0
      ? [{ type: 'main' as const, box: unionBoxes(lines.map((line) => line.box)), flags: [], lines }]
      : [];
  return { regions, flags: [], lineHeight: 50, confusions: {} };
}

export const buildReadingFromText = (text: string, shift = 0): PageReading =>
  buildPageReading(text.split('\n').flatMap((line, row) => (line ? buildLineReading(line, row, shift) : [])));

export function buildSource(name: string, folios: (string | number)[]): SourceDocument {
  const canvases = folios.map((folio) => ({
    id: `https://library.example/${encodeURIComponent(name)}/canvas/${folio}`,
    label: `f. ${folio}r`,
    ...CANVAS_SIZE,
    images: [{ url: `https://library.example/${folio}.jpg`, ...CANVAS_SIZE }],
  }));
  return { location: `https://library.example/${encodeURIComponent(name)}`, label: name, canvases, warnings: [] };
}

/** Queues a source and stores these readings of its pages, as a runner would. */
export function storeReadings(
  services: Services,
  source: SourceDocument,
  getReading: (page: number) => PageReading,
): StoredDocument {
  const document = services.reading.queueDocument(source, { again: true });
  const claimNext = () => claimNextPage(services.resources.store, 'test', { only: [document.id], except: [] });
  for (let claim = claimNext(); claim; claim = claimNext()) {
    const page = {
      reading: getReading(claim.number),
      model: { name: 'test', hash: '00' },
      canvas: claim.canvas,
      image: CANVAS_SIZE,
      warnings: [],
    };
    storePage(services.resources.store, claim, page);
  }
  return document;
}
