import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  computeIntersectionArea,
  computeIou,
  formatXywh,
  getArea,
  getBottom,
  getCorners,
  getRight,
  parseXywh,
  scaleBox,
  unionBoxes,
} from '../../src/geometry/box.ts';
import { computeDistanceToPolyline, computePolygonArea } from '../../src/geometry/polyline.ts';
import { removeFacingPageLines } from '../../src/recognition/layout/facing-page.ts';
import { sortIntoReadingOrder } from '../../src/recognition/layout/reading-order.ts';

const length = fc.integer({ min: 1, max: 3000 });
const size = fc.record({ width: length, height: length });
const box = fc.record({ x: fc.nat(3000), y: fc.nat(3000), width: length, height: length }, { noNullPrototype: true });

test('a scaled box has integer coordinates and a positive area, and is inside its canvas', async () => {
  await fc.assert(
    fc.property(box, size, size, (original, from, to) => {
      const scaled = scaleBox(original, from, to);
      expect(Object.values(scaled).every((value) => Number.isInteger(value) && value >= 0)).toBe(true);
      expect([getArea(scaled) > 0, getRight(scaled) <= to.width, getBottom(scaled) <= to.height]).toEqual([
        true,
        true,
        true,
      ]);
    }),
  );
});

test('unions, overlaps, areas and fragments agree', async () => {
  await fc.assert(
    fc.property(box, box, (a, b) => {
      expect(computeIntersectionArea(unionBoxes([a, b]), a)).toBe(getArea(a));
      expect([computeIou(a, b), computeIou(a, a)]).toEqual([computeIou(b, a), 1]);
      expect(computePolygonArea(getCorners(a))).toBe(getArea(a));
      expect(computeDistanceToPolyline(getCorners(a), [a.x + a.width / 2, a.y - 7])).toBeCloseTo(7);
      expect(parseXywh(`xywh=${formatXywh(a)}`)).toEqual(a);
    }),
  );
});

test('columns are read one after the other, in whatever order their lines were found', async () => {
  const buildLine = (x, y, width) => ({
    baseline: [
      [x, y],
      [x + width, y],
    ],
    height: 30,
    strength: 1,
    aside: 0,
    gloss: 0,
  });
  const lines = [100, 640].flatMap((x) => Array.from({ length: 8 }, (_, row) => buildLine(x, 100 + 32 * row, 480)));
  await fc.assert(
    fc.property(fc.shuffledSubarray(lines, { minLength: lines.length }), (shuffledLines) => {
      expect(sortIntoReadingOrder(shuffledLines).map((block) => block.lines)).toEqual([
        lines.slice(0, 8),
        lines.slice(8),
      ]);
    }),
  );
  const gloss = { ...buildLine(200, 148, 90), gloss: 0.9 };
  expect(sortIntoReadingOrder([gloss, ...lines]).map(({ type, lines }) => [type, lines.length])).toEqual([
    ['main', 8],
    ['main', 8],
    ['gloss', 1],
  ]);
});

test("lines of the facing page are removed, and notes in the page's own margin are not taken for one", () => {
  const buildColumn = (x, width) =>
    Array.from({ length: 9 }, (_, row) => ({
      baseline: [
        [x, 40 * row],
        [x + width, 40 * row],
      ],
      height: 30,
    }));
  const text = buildColumn(200, 600);
  const notes = buildColumn(60, 90);
  const facing = buildColumn(940, 58);
  const { lines, unread } = removeFacingPageLines(
    { lines: [...text, ...notes, ...facing], unread: [] },
    { width: 1000, height: 1400 },
  );
  expect(lines).toEqual([...text, ...notes]);
  expect(unread).toMatchObject([{ type: 'unread', box: { x: 940 } }]);
});

test.each([
  ['ltr', [0, 1, 2, 3, 4, 5]],
  ['rtl', [3, 4, 5, 0, 1, 2]],
] as const)('columns are read in the direction of the script: %s', (direction, order) => {
  const lines = [0, 1, 2, 3, 4, 5].map((number) => {
    const x = number < 3 ? 0 : 500;
    const y = 40 * (number % 3);
    return {
      number,
      baseline: [
        [x, y],
        [x + 400, y],
      ],
      height: 30,
      strength: 1,
      aside: 0,
      gloss: 0,
    };
  });
  expect(sortIntoReadingOrder(lines, direction).flatMap((block) => block.lines.map((line) => line.number))).toEqual(
    order,
  );
});
