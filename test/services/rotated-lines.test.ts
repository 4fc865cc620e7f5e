import sharp from 'sharp';
import { expect, test } from 'vitest';
import { parseXywh } from '../../src/geometry/box.ts';
import { rotateBox, rotatePoint } from '../../src/geometry/rotation.ts';
import { readDemoPage } from '../support/cli.ts';
import { buildLineReading, buildPageReading, buildSource, storeReadings } from '../support/readings.ts';
import { createTempDirectory, createTestServer } from '../support/server.ts';

const OFFSETS = { 0: [0, 0], 90: [1500, 0], 180: [1500, 1500], 270: [0, 1500] };

/** The words of a line, with their boxes as they would be if it were horizontal, after one correction. */
async function getCorrectedWords(rotation) {
  const [dx, dy] = OFFSETS[rotation];
  const transformPoint = (original) => rotatePoint(original, rotation).map((value, i) => value + OFFSETS[rotation][i]);
  const translateBox = (box, sign) => ({ ...box, x: box.x + sign * dx, y: box.y + sign * dy });
  const horizontalLine = buildLineReading('inprincipio uerbum', 0);
  const line = {
    ...horizontalLine,
    box: translateBox(rotateBox(horizontalLine.box, rotation), 1),
    baseline: horizontalLine.baseline.map(transformPoint),
    outline: horizontalLine.outline.map(transformPoint),
    words: horizontalLine.words.map((word) => ({ ...word, box: translateBox(rotateBox(word.box, rotation), 1) })),
  };
  const { services, get, send } = createTestServer();
  const { key } = storeReadings(services, buildSource('Roll', [1]), () => buildPageReading([line]));
  const getItems = async () => (await get(`/iiif/${key}/1/annotations.json`)).items;
  const [, { id, revision }] = await getItems();
  const changes = [{ op: 'correct', annotation: id, revision, text: 'in principio erat uerbum' }];
  expect((await send('POST', `/api/documents/${key}/edits`, { changes })).status).toBeLessThan(300);
  const words = (await getItems()).slice(2);
  expect(words.map((word) => word.turn ?? 0)).toEqual([rotation, rotation, rotation, rotation]);
  return words.map(({ body, target }) => [
    body.value,
    rotateBox(translateBox(parseXywh(target.selector[0].value), -1), -rotation),
  ]);
}

test.each([90, 180, 270])('corrected words lie along a line that is rotated by %d°', async (rotation) => {
  expect(await getCorrectedWords(rotation)).toEqual(await getCorrectedWords(0));
});

test('the image of rotated writing is served horizontal', async () => {
  const { services, send } = createTestServer();
  const source = `${createTempDirectory()}/turned.png`;
  await sharp(readDemoPage(1)).rotate(90).toFile(source);
  const [{ key }] = (await services.reading.addSource({ source, allowFiles: true })).documents;
  const { bytes, status } = await send('GET', `/api/documents/${key}/canvases/1/image?turn=90`);
  expect(status).toBe(200);
  const toThumbnail = (image) => sharp(image).resize(30).greyscale().raw().toBuffer();
  const [actual, expected] = await Promise.all([bytes, readDemoPage(1)].map(toThumbnail));
  expect(Math.max(...actual.map((grey, i) => Math.abs(grey - expected[i])))).toBeLessThan(8);
  expect((await send('GET', `/api/documents/${key}/canvases/1/image?turn=45`)).status).toBe(400);
});
