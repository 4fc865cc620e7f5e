// The real models, on pages that the project rendered.

import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { FOREIGN } from '../../scripts/render/texts.ts';
import { getLineText } from '../../src/domain/reading.ts';
import { DEFAULT_SETTINGS } from '../../src/domain/settings.ts';
import { computeIntersectionArea, getArea, padBox } from '../../src/geometry/box.ts';
import { decodeGreyImage } from '../../src/image/decode.ts';
import { BUNDLED_DIRECTORY } from '../../src/models/model-directory.ts';
import { loadNativeModel } from '../../src/models/native-model.ts';
import { openModelFiles } from '../../src/models/node-runtime.ts';
import { createSingleModelEnsemble } from '../../src/recognition/ensemble/ensemble.ts';
import { readPage } from '../../src/recognition/read-page.ts';
import { computeEditDistance } from '../../src/text/align.ts';
import { mean } from '../../src/util/numbers.ts';
import { createSeededRandom } from '../../src/util/random.ts';
import { readDemoPage } from '../support/cli.ts';
import { bundledModel, computeErrorRate, cropDemoPage, readImageInProcess } from '../support/pages.ts';

const clean = await readImageInProcess(readDemoPage(1));

test('a page is read line by line, and its initial is marked as unread', () => {
  const truth = readFileSync('iiif/demo/1.txt', 'utf8').trim();
  expect(computeErrorRate(clean.text, truth)).toBeLessThan(0.12);
  expect(clean.flags).toEqual([]);
  expect(clean.regions.filter((region) => region.flags.includes('unread')).map((region) => region.type)).toEqual([
    'initial',
  ]);
});

test('on a hard page, right words have more confidence than wrong ones', async () => {
  const { words } = await readImageInProcess(readDemoPage(3));
  const known = new Set(readFileSync('iiif/demo/3.txt', 'utf8').split(/\s/));
  const [right, wrong] = [true, false].map((is) =>
    mean(words.filter((word) => known.has(word.text) === is).map((word) => word.confidence)),
  );
  expect(right).toBeGreaterThan(wrong + 0.2);
});

test('words lie in their line from left to right, and their counts add up to the runs', () => {
  for (const { words, box, runs } of clean.lines) {
    expect(runs).toHaveLength(5);
    for (const [i, word] of words.entries()) {
      expect(computeIntersectionArea(word.box, box)).toBe(getArea(word.box));
      expect(word.box.x).toBeGreaterThan(words[i - 1]?.box.x ?? -1);
      expect(word.readings.reduce((total, { count }) => total + count, 0)).toBe(5);
      expect(word.agreement).toBe(word.readings.find(({ value }) => value === word.text).count / 5);
    }
  }
  expect(clean.words.some((word) => word.readings.some(({ count }) => count === 0))).toBe(true);
});

test('the seed decides the runs, and boxes are in canvas units', async () => {
  const image = await cropDemoPage();
  const highTemperature = { temperature: 1.5 };
  const first = await readImageInProcess(image, highTemperature);
  const same = await readImageInProcess(image, highTemperature);
  const other = await readImageInProcess(image, { ...highTemperature, seed: 1 });
  const doubled = await readImageInProcess(image, highTemperature, 2);
  expect(same).toEqual(first);
  expect(other.lines.map((line) => line.runs)).not.toEqual(first.lines.map((line) => line.runs));
  expect(Math.abs(doubled.words[3].box.x - 2 * first.words[3].box.x)).toBeLessThan(2);
});

test('with the medoid method, the text is one of the runs', async () => {
  const { lines } = await readImageInProcess(await cropDemoPage(), { select: 'medoid' });
  expect(lines.length).toBeGreaterThan(1);
  for (const line of lines) expect(line.runs).toContain(getLineText(line));
});

test('a rectangle is read alone, and a cropped line as one line', async () => {
  const line = clean.lines[6];
  const rectangle = padBox(line.box, 12, 4);
  expect((await readImageInProcess(readDemoPage(1), { rectangle })).lines).toHaveLength(1);
  const { x: left, y: top, width, height } = padBox(line.box, 12, 18);
  const whole = await readImageInProcess(
    await sharp(readDemoPage(1)).extract({ left, top, width, height }).toBuffer(),
    {
      lines: 'whole',
    },
  );
  expect(whole.lines).toHaveLength(1);
  expect(computeEditDistance(getLineText(whole.lines[0]), getLineText(line))).toBeLessThan(5);
});

test('lines that are too low are measured and not read, if a finer image can be had', async () => {
  const image = await decodeGreyImage(readDemoPage(1), { maxPixels: 6e6 });
  const task = { image, canvas: { id: 'page', width: image.width, height: image.height }, settings: DEFAULT_SETTINGS };
  const { regions, lineHeight } = await readPage(
    { ...task, minLineHeight: 100 },
    createSingleModelEnsemble(bundledModel),
  );
  expect(regions).toEqual([]);
  expect(lineHeight).toBeGreaterThan(40);
});

test('a blank page has no words and no warning', async () => {
  const blank = await sharp({ create: { width: 900, height: 1200, channels: 3, background: '#e8dcc0' } })
    .png()
    .toBuffer();
  expect(await readImageInProcess(blank)).toMatchObject({ regions: [], flags: [] });
});

const readFixture = (name) => readFileSync(`test/fixtures/${name}.jpg`);
const random = createSeededRandom('noise');
const noise = Buffer.from(Array.from({ length: 160 * 120 }, () => 255 * random()));

test.each([
  ['Greek', () => readFixture('greek'), 'unfamiliar'],
  ['Hebrew', () => readFixture('hebrew'), 'unfamiliar'],
  ['Arabic', () => readFixture('arabic'), 'unfamiliar'],
  [
    'noise',
    () =>
      sharp(noise, { raw: { width: 160, height: 120, channels: 1 } })
        .resize(640)
        .png()
        .toBuffer(),
    'unread',
  ],
  ['a mirrored page', () => sharp(readDemoPage(1)).flop().toBuffer(), 'unfamiliar'],
])('%s has low confidence, the matching flag and no language', async (_, createImage, expectedFlag) => {
  const { confidentFraction, flags, lines } = await readImageInProcess(await createImage());
  expect(confidentFraction).toBeLessThan(0.02);
  expect(flags).toEqual([expectedFlag]);
  expect(lines.flatMap((line) => line.language ?? [])).toEqual([]);
});

test('thorn, eth and wynn are read or doubted, not confidently taken for other letters', async () => {
  const { words, lines } = await readImageInProcess(readFixture('old-english'));
  const truth = FOREIGN['old-english'].join(' ').split(' ');
  const confidentWords = words.filter((word) => word.confidence > 0.8);
  expect(lines.length).toBeGreaterThan(5);
  expect(confidentWords.filter((word) => !truth.includes(word.text)).length / words.length).toBeLessThan(0.05);
});

test('confidence falls as a page is blurred or shrunk', async () => {
  for (const degraded of [sharp(readDemoPage(1)).blur(4), sharp(readDemoPage(1)).resize(220)]) {
    expect((await readImageInProcess(await degraded.toBuffer())).confidence).toBeLessThan(clean.confidence - 0.1);
  }
});

test('plain lines take three crops for their five runs, and doubtful ones five', async () => {
  const countCropsPerLine = async (image, settings) => {
    const counts = new Map();
    const countCrops = (infer) => (requests) => {
      for (const { lineImage } of requests) counts.set(lineImage, (counts.get(lineImage) ?? 0) + 1);
      return infer(requests);
    };
    const { infer, inferLarge } = bundledModel;
    const model = { ...bundledModel, infer: countCrops(infer), inferLarge: inferLarge && countCrops(inferLarge) };
    await readImageInProcess(image, settings, 1, model);
    // A line image that is inferred only once was a test of orientation or show-through.
    return new Set([...counts.values()].filter((count) => count > 1));
  };
  expect(await countCropsPerLine(readDemoPage(3), {})).toEqual(new Set([3, 5]));
  expect(await countCropsPerLine(await cropDemoPage(), { temperature: 0 })).toEqual(new Set([5]));
});

test("the graphs and batches for a GPU read what the processor's do", async () => {
  const model = await loadNativeModel(openModelFiles({ name: 'float', directory: BUNDLED_DIRECTORY }, 'cpu', true));
  const sizes = [];
  const infer = (requests) => sizes.push(requests.length) && model.infer(requests);
  const inFloats = await readImageInProcess(readDemoPage(1), {}, 1, { ...model, infer });
  expect(computeErrorRate(inFloats.text, clean.text)).toBeLessThan(0.03);
  expect(inFloats.words.map((word) => word.confidence)).not.toEqual(clean.words.map((word) => word.confidence));
  expect(Math.max(...sizes)).toBeGreaterThan(clean.lines.length);
});

test('where a change of shape is slow, as with CUDA, each session sees one shape and the reading is the same', async () => {
  const files = openModelFiles({ name: 'float', directory: BUNDLED_DIRECTORY }, 'cpu', true);
  const shapes = [];
  const openSession = async (file) => {
    const graph = await files.openSession(file);
    const seen = new Set();
    if (file === 'recogniser.onnx') shapes.push(seen);
    return { ...graph, run: (inputs) => seen.add(inputs.image.dims.join()) && graph.run(inputs) };
  };
  const reading = await readImageInProcess(
    readDemoPage(1),
    {},
    1,
    await loadNativeModel({ ...files, openSession, isSlowToReshape: true }),
  );
  expect(reading.text).toBe((await readImageInProcess(readDemoPage(1), {}, 1, await loadNativeModel(files))).text);
  expect(shapes.length).toBeGreaterThan(2);
  expect(shapes.map((seen) => seen.size)).toEqual(shapes.map(() => 1));
});
