// The real models, on pages put together from the demo's. None of its typefaces is in the detector's training.
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { getLineText } from '../../src/domain/reading.ts';
import { computeIou, getCentre, padBox } from '../../src/geometry/box.ts';
import { getBaselineRotation, rotateBox } from '../../src/geometry/rotation.ts';
import { readDemoPage } from '../support/cli.ts';
import { computeErrorRate, readImageInProcess } from '../support/pages.ts';

const ONCE = { runs: 1, temperature: 0 };
const PAPER = '#e9dab8';
const page = await readImageInProcess(readDemoPage(1), ONCE);

const composePage = (width, height, parts) =>
  sharp({ create: { width, height, channels: 3, background: PAPER } })
    .composite(parts)
    .png({ compressionLevel: 0 })
    .toBuffer();
const cropFirstPage = ({ x: left, y: top, width, height }) =>
  sharp(readDemoPage(1)).extract({ left, top, width, height }).toBuffer();
const buildSvg = (width, height, content) => Buffer.from(`<svg width="${width}" height="${height}">${content}</svg>`);

test.each([90, 180, 270])(
  'a page turned by %d° is read as if upright, in the coordinates of its image',
  async (turn) => {
    const turned = await readImageInProcess(await sharp(readDemoPage(1)).rotate(turn).toBuffer(), ONCE);
    expect(computeErrorRate(turned.text, page.text)).toBeLessThan(0.06);
    expect(new Set(turned.lines.map((line) => getBaselineRotation(line.baseline)))).toEqual(new Set([turn]));
    const corner = rotateBox({ x: 0, y: 0, width: 1200, height: 1600 }, turn);
    const placed = page.words.filter((word) => {
      const box = rotateBox(word.box, turn);
      return turned.words.some(
        (other) => computeIou(other.box, { ...box, x: box.x - corner.x, y: box.y - corner.y }) > 0.7,
      );
    });
    expect(placed.length / page.words.length).toBeGreaterThan(0.85);
  },
);

test('notes that run up one margin and down the other are read after the text', async () => {
  const up = page.lines[6];
  const down = page.lines[7];
  const cropRotatedLine = async (line, turn) =>
    sharp(await cropFirstPage(padBox(line.box, 10, 6)))
      .rotate(turn)
      .toBuffer();
  const found = await readImageInProcess(
    await composePage(1500, 1600, [
      { input: readDemoPage(1), left: 150, top: 0 },
      { input: await cropRotatedLine(up, 270), left: 40, top: 300 },
      { input: await cropRotatedLine(down, 90), left: 1380, top: 300 },
    ]),
    ONCE,
  );
  const notes = found.regions.filter((region) => region.type === 'aside').flatMap((region) => region.lines);
  expect(found.lines.slice(-2)).toEqual(notes);
  for (const [turn, line] of [
    [270, up],
    [90, down],
  ] as const)
    expect(
      computeErrorRate(getLineText(notes.find((one) => getBaselineRotation(one.baseline) === turn)), getLineText(line)),
    ).toBeLessThan(0.15);
});

test('a tall box is read as one line on its side', async () => {
  const line = page.lines[6];
  const image = await sharp(await cropFirstPage(padBox(line.box, 12, 14)))
    .rotate(90)
    .toBuffer();
  expect(computeErrorRate((await readImageInProcess(image, { lines: 'whole' })).text, getLineText(line))).toBeLessThan(
    0.15,
  );
});

test('an opening is read page by page', async () => {
  const right = await readImageInProcess(readDemoPage(2), ONCE);
  const parts = [1, 2].map((n, i) => ({ input: readDemoPage(n), left: 1200 * i, top: 0 }));
  const both = await readImageInProcess(await composePage(2400, 1600, parts), ONCE);
  expect(computeErrorRate(both.text, `${page.text}\n${right.text}`)).toBeLessThan(0.06);
});

test('the cells of a table are kept apart, column by column', async () => {
  const words = page.words.filter((word) => word.confidence > 0.9 && word.text.length > 3).slice(0, 18);
  const getCellPosition = (i) => ({ left: 130 + 330 * Math.floor(i / 6), top: 135 + 110 * (i % 6) });
  const cells = await Promise.all(
    words.map(async (word, i) => ({ input: await cropFirstPage(padBox(word.box, 3, 3)), ...getCellPosition(i) })),
  );
  const rules =
    [0, 1, 2, 3].map((i) => `M${100 + 330 * i} 110v660`).join('') +
    [0, 1, 2, 3, 4, 5, 6].map((i) => `M100 ${110 + 110 * i}h990`).join('');
  const grid = { input: buildSvg(1200, 1600, `<path d="${rules}" stroke="#321" stroke-width="2"/>`), left: 0, top: 0 };
  const { lines } = await readImageInProcess(await composePage(1200, 1600, [...cells, grid]), ONCE);
  const getCellIndex = ([x, y]) => 6 * Math.floor((x - 100) / 330) + Math.floor((y - 110) / 110);
  expect(lines.map((line) => getCellIndex(getCentre(line.box)))).toEqual([...words.keys()]);
});

async function createCurvedPage() {
  const { data, info } = await sharp(readDemoPage(1)).greyscale().raw().toBuffer({ resolveWithObject: true });
  const getVerticalOffset = (x) => Math.round(30 * Math.sin(x / 170));
  const pixels = data.map((_, i) => data[i + getVerticalOffset(i % info.width) * info.width] ?? 220);
  return sharp(pixels, { raw: info }).png().toBuffer();
}

test.each([
  ['skewed', () => sharp(readDemoPage(1)).rotate(9, { background: PAPER }).toBuffer()],
  ['curved', createCurvedPage],
  [
    'very small',
    async () =>
      composePage(2000, 3000, [{ input: await sharp(readDemoPage(1)).resize(480).toBuffer(), left: 700, top: 900 }]),
  ],
])('%s writing is read', async (_, image) => {
  expect(computeErrorRate((await readImageInProcess(await image(), ONCE)).text, page.text)).toBeLessThan(0.08);
});

test('very large writing is read', async () => {
  const [first, second] = page.lines.slice(6, 8);
  const box = { x: first.box.x - 20, y: first.box.y - 8, width: 420, height: 150 };
  const { lines } = await readImageInProcess(
    await sharp(await cropFirstPage(box))
      .resize(2100)
      .toBuffer(),
    ONCE,
  );
  expect(lines.map((line) => getLineText(line).slice(0, 5))).toEqual(
    [first, second].map((line) => getLineText(line).slice(0, 5)),
  );
});

test('a ruler, a colour chart, staves and show-through give no lines', async () => {
  const repeatMarkup = (count, draw) => Array.from({ length: count }, (_, i) => draw(i)).join('');
  const ticks = repeatMarkup(110, (i) => `M${60 + 10 * i} 1630v${i % 10 === 0 ? 44 : i % 5 === 0 ? 32 : 20}`);
  const patches = repeatMarkup(
    24,
    (i) =>
      `<rect x="${60 + 90 * (i >> 1)}" y="${1750 + 70 * (i & 1)}" width="84" height="64" fill="hsl(${47 * i},70%,${20 + 2.5 * i}%)"/>`,
  );
  const staves = repeatMarkup(10, (i) => `M1260 ${200 + 14 * i + 70 * Math.floor(i / 5)}h680`);
  const notes = repeatMarkup(
    24,
    (i) => `<rect x="${1280 + 54 * (i >> 1)}" y="${195 + 140 * (i & 1) + 7 * ((5 * i) % 8)}" width="15" height="13"/>`,
  );
  const clutter = `<rect x="40" y="1630" width="1140" height="80" fill="#fff"/><path d="${ticks}${staves}" stroke="#000" stroke-width="2"/>${patches}${notes}`;
  const behind = await sharp(readDemoPage(2)).flop().resize(780).blur(1).linear(0.22, 185).toBuffer();
  const { lines } = await readImageInProcess(
    await composePage(2000, 1920, [
      { input: readDemoPage(1), left: 0, top: 0 },
      { input: behind, left: 1210, top: 550 },
      { input: buildSvg(2000, 1920, clutter), left: 0, top: 0 },
    ]),
    ONCE,
  );
  expect(lines.filter(({ box }) => box.x > 1200 || box.y > 1600).map(getLineText)).toEqual([]);
  expect(lines.length).toBeGreaterThanOrEqual(page.lines.length - 1);
});

test('writing that is as faint as show-through is still read', async () => {
  for (const number of [1, 3]) {
    const dark = await readImageInProcess(readDemoPage(number), ONCE);
    const faint = await readImageInProcess(await sharp(readDemoPage(number)).linear(0.25, 170).toBuffer(), ONCE);
    expect(faint.lines.length).toBeGreaterThanOrEqual(dark.lines.length);
  }
});
