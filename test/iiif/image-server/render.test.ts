import { rm, utimes, writeFile } from 'node:fs/promises';
import * as fc from 'fast-check';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { Fault } from '../../../src/domain/errors.ts';
import type { SourceDocument, SourceImage } from '../../../src/domain/source.ts';
import { getBottom, getRight } from '../../../src/geometry/box.ts';
import { buildImageInfo, computeDisplaySize, requiresImageServer } from '../../../src/iiif/image-server/image-info.ts';
import { parseImageRequest } from '../../../src/iiif/image-server/image-request.ts';
import { renderImage } from '../../../src/iiif/image-server/render.ts';
import { parseImageInfo } from '../../../src/iiif/parse/image-service.ts';
import type { JsonObject } from '../../../src/iiif/parse/json.ts';
import { decodeGreyImage } from '../../../src/image/decode.ts';
import { buildCanvas3, buildManifest3 } from '../../support/mock-iiif-server.ts';
import {
  buildPdf,
  CLOCKWISE,
  createChart,
  createChartJpeg,
  createDirectoryWithFiles,
  createIiifFixture,
  createTestFetcher,
  MIRRORED,
  readChartCells,
  UPRIGHT,
} from '../support.ts';

const SIZE = { width: 600, height: 900 };
const JPEG = await createChartJpeg(600, 900);

function renderPath({ canvases: [canvas], location }: SourceDocument, path: string) {
  const [region, size, rotation, file] = path.split('/');
  return renderImage(canvas, { region, size, rotation, file }, { fetcher: createTestFetcher(), location });
}

async function renderChart(document: SourceDocument, path: string) {
  const image = await decodeGreyImage((await renderPath(document, path)).bytes, { maxPixels: Infinity });
  return [image.width, image.height, readChartCells(image)];
}

const buildCanvas = (...images: Partial<SourceImage>[]) => ({
  id: 'c',
  label: '1',
  ...SIZE,
  images: images.map((image) => ({ url: 'https://library.example/a.jpg', ...SIZE, ...image })),
});

it.each(['a.jpg', 'a.pdf'])('crops, scales and rotates %s', async (name) => {
  const { open } = await createIiifFixture();
  const document = await open(
    await createDirectoryWithFiles({ [name]: name === 'a.pdf' ? await buildPdf([JPEG]) : JPEG }),
  );
  expect(await renderChart(document, 'full/max/0/default.jpg')).toEqual([600, 900, UPRIGHT]);
  expect(await renderChart(document, 'full/!90,90/90/gray.png')).toEqual([90, 60, CLOCKWISE]);
  expect(await renderChart(document, 'full/,300/!0/color.jpg')).toEqual([200, 300, MIRRORED]);
  expect(await renderChart(document, '400,0,999,900/100,450/0/default.jpg')).toEqual([
    100,
    450,
    [2, 2, 2, 5, 5, 5, 8, 8, 8],
  ]);
  expect(await renderChart(document, 'pct:0,0,100,100/pct:50/0/bitonal.png')).toEqual([
    300,
    450,
    [0, 0, 0, 0, 0, 0, 10, 10, 10],
  ]);
});

it('shows colour, and a file that has changed', async () => {
  const { open } = await createIiifFixture();
  const red = await sharp({ create: { ...SIZE, channels: 3, background: 'red' } })
    .png()
    .toBuffer();
  const pdf = await open(await createDirectoryWithFiles({ 'a.pdf': await buildPdf(['1 0 0 rg 0 0 144 216 re f']) }));
  const png = await open(await createDirectoryWithFiles({ 'a.png': red }));
  for (const document of [pdf, png]) {
    const { bytes, type } = await renderPath(document, '0,0,1,1/max/0/default.png');
    expect([type, ...(await sharp(bytes).raw().toBuffer())]).toEqual(['image/png', 255, 0, 0]);
  }
  await writeFile(`${png.location}/a.png`, await createChart(600, 900).png().toBuffer());
  await utimes(`${png.location}/a.png`, 1, 1);
  expect(await renderChart(png, 'full/max/0/default.jpg')).toEqual([600, 900, UPRIGHT]);
});

it('names no path when a file is missing', async () => {
  const { open } = await createIiifFixture();
  const document = await open(await createDirectoryWithFiles({ 'a.jpg': JPEG }));
  await rm(`${document.location}/a.jpg`);
  const failure = { kind: 'missing', message: expect.not.stringContaining('a.jpg') };
  await expect(renderPath(document, 'full/max/0/default.jpg')).rejects.toMatchObject(failure);
});

it('shows a remote rotated image upright, fetching it once for all tiles', async () => {
  const { server, openJson } = await createIiifFixture();
  const body = {
    source: await server.addImageService('/a', JPEG),
    selector: { type: 'ImageApiSelector', rotation: '90' },
  };
  const document = await openJson(buildManifest3([buildCanvas3('c', { width: 90, height: 60 }, body)]));
  const tiles = ['full/max', '0,0,512,512/512,512', '512,512,388,88/388,88'];
  const [fullImage] = await Promise.all(tiles.map((tile) => renderChart(document, `${tile}/0/default.jpg`)));
  expect(fullImage).toEqual([900, 600, CLOCKWISE]);
  expect(server.getRequestedPaths('.jpg')).toHaveLength(1);
});

it('serves only what a viewer would get wrong', () => {
  const special = [
    { url: 'file:///a.jpg' },
    { format: 'image/tiff' },
    { rotation: 90 },
    { region: 'square' },
    { unviewable: true },
  ];
  expect(special.map((image) => requiresImageServer(buildCanvas(image)))).not.toContain(false);
  expect([buildCanvas({}, {}), buildCanvas({}), buildCanvas()].map(requiresImageServer)).toEqual([true, false, false]);
});

it('describes tiles down to one for the page, and limits a large image to what JPEG and memory allow', () => {
  const parseInfo = (level: 0 | 2) =>
    parseImageInfo(buildImageInfo(buildCanvas({ url: 'file:///a' }), 's', level) as JsonObject, 's', {
      version: 1,
      level: 1,
    });
  expect(parseInfo(2)).toMatchObject({ ...SIZE, version: 3, level: 2, tiles: [{ width: 512, scaleFactors: [1, 2] }] });
  expect(parseInfo(0)).toMatchObject({ level: 0, tiles: [] });
  expect(computeDisplaySize(buildCanvas({ url: 'file:///a', width: 20_000, height: 10_000 }))).toEqual({
    width: 10_000,
    height: 5_000,
  });
  expect(computeDisplaySize(buildCanvas({ url: 'file:///a', width: 131_000, height: 100 }))).toEqual({
    width: 65_500,
    height: 50,
  });
});

it.each([
  '600,0,1,1/max/0/default.jpg',
  '0,0,0,9/max/0/default.jpg',
  'full/601,/0/default.jpg',
  'full/full/0/default.jpg',
  'full/0,/0/default.jpg',
  'full/max/45/default.jpg',
  'full/max/0/default.gif',
])('rejects %s', (path) => {
  const [region, size, rotation, file] = path.split('/');
  expect(() => parseImageRequest({ region, size, rotation, file }, SIZE)).toThrow(
    expect.objectContaining({ kind: 'usage' }),
  );
});

const parseRequest = (region: string, size: string) =>
  parseImageRequest({ region, size, rotation: '0', file: 'default.jpg' }, SIZE);

it.each(['^pct:100', '^600,', '^!600,5000', '!5000,5000'])('serves the size %s, which needs no upscaling', (size) => {
  expect(parseRequest('full', size).size).toEqual(SIZE);
});

it.each(['^max', '^pct:120', '^601,', '^600,901', '^!5000,5000'])(
  'answers that upscaling to %s is unsupported',
  (size) => {
    expect(() => parseRequest('full', size)).toThrow(expect.objectContaining({ kind: 'unsupported' }));
  },
);

it('accepts decimals without a leading zero', () => {
  expect(parseRequest('full', 'pct:.5').size).toEqual({ width: 3, height: 5 });
  expect(parseRequest('pct:.5,0,50,50.0', 'max').region).toEqual({ x: 3, y: 0, width: 300, height: 450 });
});

it('parses any request to integer pixels inside the image, or a Fault', async () => {
  const number = fc.oneof(fc.nat(1000).map(String), fc.constantFrom('', '0.4', '-1', '1e9', '9'.repeat(400)));
  const buildList = (length: number, ...prefixes: string[]) =>
    fc
      .tuple(fc.constantFrom('', '', ...prefixes), fc.array(number, { minLength: length, maxLength: length }))
      .map(([a, b]) => a + b.join());
  const regions = fc.oneof(buildList(4, 'pct:'), fc.constantFrom('full', 'square'));
  await fc.assert(
    fc.property(regions, fc.oneof(buildList(2, '!', '^'), buildList(1, 'pct:')), (regionText, sizeText) => {
      let parsed: ReturnType<typeof parseImageRequest>;
      try {
        parsed = parseImageRequest({ region: regionText, size: sizeText, rotation: '0', file: 'default.jpg' }, SIZE);
      } catch (error) {
        return error instanceof Fault;
      }
      const { region, size } = parsed;
      const areIntegers = [region.x, region.y, size.width - 1, size.height - 1].every(
        (n) => Number.isInteger(n) && n >= 0,
      );
      return (
        areIntegers &&
        getRight(region) <= 600 &&
        getBottom(region) <= 900 &&
        size.width <= region.width &&
        size.height <= region.height
      );
    }),
    { numRuns: 1000 },
  );
});
