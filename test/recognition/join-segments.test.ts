import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinSegments } from '../../src/recognition/layout/join-segments.ts';

const HEIGHT = 10;
/** A segment without a detected line end on either side. */
const createSegment = (from, to, y) => ({
  baseline: [from, (from + to) / 2, to].map((x) => [x, y]),
  height: HEIGHT,
  strength: 1,
  aside: 0,
  gloss: 0,
  area: to - from,
  closed: [false, false],
});
const createBrokenRow = (gap, y) => [createSegment(0, 100, y), createSegment(100 + gap, 200 + gap, y)];
const countLinesAt = (y, segments) => joinSegments(segments).filter(({ baseline }) => baseline[0][1] === y).length;

test('segments are joined across a gap, unless the rows above and below have the same gap', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 8, max: 200 }), fc.integer({ min: 10, max: 25 }), (gap, spacing) => {
      const rows = [-spacing, spacing];
      expect(countLinesAt(0, createBrokenRow(gap, 0))).toBe(1);
      expect(countLinesAt(0, [...createBrokenRow(gap, 0), ...rows.map((y) => createSegment(0, 200 + gap, y))])).toBe(1);
      expect(countLinesAt(0, [...createBrokenRow(gap, 0), ...rows.flatMap((y) => createBrokenRow(gap, y))])).toBe(2);
    }),
  );
});
