import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getBoundingBox, getCorners, type Point, type Size } from '../../src/geometry/box.ts';
import { computeDistance, type LineShape } from '../../src/geometry/polyline.ts';
import { ROTATIONS, rotateBox, rotatePoint, rotatePoints } from '../../src/geometry/rotation.ts';
import { assertLinesOverlap, fitTranscript } from '../../src/recognition/supplied-lines/fit-transcript.ts';
import { parseTranscript } from '../../src/transcripts/parse/parse-transcript.ts';
import { buildLineSpec, buildPageXml, buildRegion, type LineSpec } from '../transcripts/support.ts';

const PAGE_SIZE = { width: 1000, height: 1500 };
const LINES = [900, 860, 500, 880, 910, 700, 300].map((end, row) =>
  buildLineSpec(`line ${row}`, 200 + 55 * row, 150, end),
);
const toDetectedLines = (lines: typeof LINES): LineShape[] => lines.map(({ baseline }) => ({ baseline, height: 40 }));

const transformLines = (lines: typeof LINES, transformPoint: (point: Point) => Point): typeof LINES =>
  lines.map(({ text, baseline, outline }) => ({
    text,
    baseline: baseline.map(transformPoint),
    outline: outline.map(transformPoint),
  }));

const parseLines = (lines: LineSpec[], size: Size = PAGE_SIZE) =>
  parseTranscript(buildPageXml(buildRegion(lines), size), 'test.xml');

/** Each of these removes or damages part of a line's geometry. */
const DEFECTS: Record<string, (line: (typeof LINES)[number]) => LineSpec> = {
  none: (line) => line,
  baselineOnly: ({ baseline }) => ({ baseline }),
  outlineOnly: ({ outline }) => ({ outline }),
  boundingBoxOnly: ({ outline }) => ({ outline: getCorners(getBoundingBox(outline)) }),
  backwards: ({ baseline, outline }) => ({ baseline: baseline.toReversed(), outline }),
  backwardsBaselineOnly: ({ baseline }) => ({ baseline: baseline.toReversed() }),
};

function expectSameLines(actual: LineShape[], expected: LineShape[]): void {
  expect(actual).toHaveLength(expected.length);
  for (const [i, { baseline, height }] of actual.entries()) {
    for (const end of [0, -1])
      expect(computeDistance(baseline.at(end) as Point, expected[i].baseline.at(end) as Point)).toBeLessThan(6);
    expect(Math.abs(height - 40)).toBeLessThan(2);
  }
}

test('lines are recovered from any defect, skew, scale and EXIF rotation', async () => {
  const parameters = fc.record({
    defect: fc.constantFrom(...Object.keys(DEFECTS)),
    skewDegrees: fc.integer({ min: -5, max: 5 }),
    scale: fc.constantFrom(0.5, 1, 4),
    rotation: fc.constantFrom(...ROTATIONS),
    declaresUprightSize: fc.boolean(),
  });
  await fc.assert(
    fc.property(parameters, ({ defect, skewDegrees, scale, rotation, declaresUprightSize }) => {
      const pageLines = transformLines(LINES, (point) => rotatePoints([point], (skewDegrees * Math.PI) / 180)[0]);
      const size = { width: scale * PAGE_SIZE.width, height: scale * PAGE_SIZE.height };
      const frame = rotateBox({ x: 0, y: 0, ...size }, rotation);
      const fileLines = transformLines(pageLines, ([x, y]) => {
        const [rotatedX, rotatedY] = rotatePoint([scale * x, scale * y], rotation);
        return [rotatedX - frame.x, rotatedY - frame.y];
      });
      const transcript = parseLines(fileLines.map(DEFECTS[defect]), declaresUprightSize ? size : frame);
      const detectedLines = toDetectedLines(pageLines);
      expectSameLines(fitTranscript(transcript, PAGE_SIZE, detectedLines).lines, detectedLines);
    }),
    { numRuns: 300 },
  );
});

test('an unknown resolution is found from the detected lines', async () => {
  await fc.assert(
    fc.property(fc.double({ min: 0.3, max: 12, noNaN: true }), (scale) => {
      const lines = transformLines(LINES, ([x, y]) => [scale * x, scale * y]).map(DEFECTS.outlineOnly);
      const transcript = { ...parseLines(lines, { width: 0, height: 0 }), isInPixels: false };
      const fitted = fitTranscript(transcript, PAGE_SIZE, toDetectedLines(LINES));
      expect(fitted.lines.map((line) => line.detected)).toEqual(toDetectedLines(LINES));
    }),
    { numRuns: 20 },
  );
});

test.each([true, false])('a loose outline gets the detected height (baseline: %s)', (hasBaseline) => {
  const lines = LINES.map(({ baseline, outline }, row) => ({
    baseline: hasBaseline ? baseline : undefined,
    outline: outline.map(([x, y], corner): Point => [x, row === 3 && corner < 2 ? y - 100 : y]),
  }));
  expectSameLines(fitTranscript(parseLines(lines), PAGE_SIZE, toDetectedLines(LINES)).lines, toDetectedLines(LINES));
});

test('sound lines are kept exactly, also where the detector found nothing', () => {
  const transcript = parseLines([...LINES, buildLineSpec('outside', 4000)]);
  for (const detectedLines of [[], toDetectedLines(transformLines(LINES, ([x, y]) => [x + 20, y + 4]))]) {
    expect(fitTranscript(transcript, PAGE_SIZE, detectedLines)).toMatchObject({
      lines: toDetectedLines(LINES),
      omissions: [{ description: 'line outside the page', count: 1 }],
    });
  }
});

test('a file that cannot be fitted is refused with the reason', () => {
  const detectedLines = toDetectedLines(LINES);
  const otherLines = [1100, 1230, 1400].map((y) => buildLineSpec('other', y, 20, 120));
  const fit = (size: Size) => fitTranscript(parseLines(otherLines, size), PAGE_SIZE, detectedLines);
  expect(() => fit({ width: 3000, height: 1500 })).toThrow('an image of 3000 by 1500, but the page is 1000 by 1500');
  expect(() => fit({ width: 100, height: 150 })).toThrow('3 of its 3 lines lie outside the page');
  expect(() => assertLinesOverlap(fit(PAGE_SIZE), detectedLines)).toThrow('0 of its 3 lines lie on the 7 lines');
});

test('a line that the detector missed is not moved onto another by a rotation', () => {
  const missedLine = buildLineSpec('missed', 1300, 100, 850);
  const { lines } = fitTranscript(
    parseLines([{ baseline: missedLine.baseline }]),
    PAGE_SIZE,
    toDetectedLines(LINES.slice(0, 2)),
  );
  expect(lines).toMatchObject([{ baseline: missedLine.baseline }]);
});
