import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeGreyImage, decodeImage } from '../../src/image/decode.ts';
import { measureFilePages } from '../../src/image/image-file.ts';
import { readTiffDirectories } from '../../src/image/tiff-directories.ts';
import { openByteSource } from '../../src/util/byte-source.ts';
import {
  CLOCKWISE,
  createChart,
  createChartPixels,
  createDirectoryWithFiles,
  readChartCells,
  UPRIGHT,
} from '../iiif/support.ts';
import { buildTiffFile, type TiffPage } from './fixtures.ts';

const FULL_SIZE = { maxPixels: Infinity };
const CHART = [...createChartPixels(60, 90)];
const RGB_CHART = CHART.flatMap((value) => [value, value, value]);
const NEW_SUBFILE_TYPE = 254;
const SUBFILE_TYPE = 255;
const ORIENTATION = 274;

const buildPage = (width: number, height: number, tags?: TiffPage['tags']): TiffPage => ({
  width,
  height,
  samples: createChartPixels(width, height),
  tags,
});

async function measurePages(bytes: Buffer): Promise<[number | undefined, number][]> {
  const path = join(await createDirectoryWithFiles({ 'a.tif': bytes }), 'a.tif');
  return (await measureFilePages(path)).map(({ page, width }) => [page, width]);
}

describe('samples', () => {
  it.each<[string, TiffPage['samples']]>([
    ['8 bits in 16', Uint16Array.from(CHART)],
    ['10 bits in 16', Uint16Array.from(CHART, (value) => 4 * value)],
    ['12 bits in 16', Uint16Array.from(CHART, (value) => 16 * value)],
    ['14 bits in 16, RGB', Uint16Array.from(RGB_CHART, (value) => 64 * value)],
    ['16 bits', Uint16Array.from(CHART, (value) => 257 * value)],
    ['signed 16 bits', Int16Array.from(CHART, (value) => 128 * value)],
    ['32 bits', Uint32Array.from(CHART, (value) => 2 ** 24 * value)],
    ['floats up to 1', Float32Array.from(CHART, (value) => value / 255)],
    ['floats up to 1, RGB', Float32Array.from(RGB_CHART, (value) => value / 255)],
    ['floats up to 255, RGB', Float32Array.from(RGB_CHART)],
    ['floats up to 65,535', Float32Array.from(CHART, (value) => 257 * value)],
  ])('of %s have the tones of the 8-bit image', async (_, samples) => {
    const bytes = buildTiffFile([{ width: 60, height: 90, samples }]);
    expect(readChartCells(await decodeGreyImage(bytes, FULL_SIZE))).toEqual(UPRIGHT);
    expect((await decodeImage(bytes, 3, FULL_SIZE)).raster.pixels).toHaveLength(3 * 60 * 90);
  });

  it('of a crop are scaled by the range of the whole image', async () => {
    const bytes = buildTiffFile([{ width: 60, height: 90, samples: Uint16Array.from(CHART, (value) => 16 * value) }]);
    const image = await decodeGreyImage(bytes, {
      ...FULL_SIZE,
      selectCrop: () => ({ x: 20, y: 0, width: 20, height: 30 }),
    });
    expect(readChartCells(image)).toEqual(Array(9).fill(1));
  });
});

describe('pixels that are not square', () => {
  const FAX_RESOLUTION: TiffPage['tags'] = { 282: [204, 1], 283: [102, 1] };

  it('are stretched for recognition, while coordinates stay in the pixels of the file', async () => {
    const bytes = buildTiffFile([buildPage(60, 45), buildPage(60, 45, FAX_RESOLUTION)]);
    const fax = await decodeImage(bytes, 1, { ...FULL_SIZE, pageIndex: 1 });
    expect(fax).toMatchObject({ raster: { width: 60, height: 90 }, fullSize: { width: 60, height: 45 } });
    expect(await decodeGreyImage(bytes, FULL_SIZE)).toMatchObject({ width: 60, height: 45 });
  });

  it('follow the orientation', async () => {
    const image = await decodeGreyImage(
      buildTiffFile([buildPage(60, 45, { ...FAX_RESOLUTION, [ORIENTATION]: 6 })]),
      FULL_SIZE,
    );
    expect([image.width, image.height, readChartCells(image)]).toEqual([90, 60, CLOCKWISE]);
  });

  it('are declared by JFIF and pHYs too, unless the ratio is implausible', async () => {
    const jpeg = await createChart(60, 45).jpeg().toBuffer();
    const withJfif = (x: number, y: number): Buffer =>
      Buffer.concat([
        jpeg.subarray(0, 2),
        Buffer.from('ffe000104a46494600010101', 'hex'),
        Buffer.from([0, x, 0, y, 0, 0]),
        jpeg.subarray(2),
      ]);
    const png = await createChart(60, 45).png().toBuffer();
    const chunkStart = png.indexOf('pHYs');
    png.writeUInt32BE(2 * png.readUInt32BE(chunkStart + 8), chunkStart + 4);
    png.writeUInt32BE(crc32(png.subarray(chunkStart, chunkStart + 13)), chunkStart + 13);
    const images = await Promise.all(
      [withJfif(200, 100), png, withJfif(72, 1)].map((bytes) => decodeGreyImage(bytes, FULL_SIZE)),
    );
    expect(images.map(({ height }) => height)).toEqual([90, 90, 45]);
  });
});

describe('pages', () => {
  const reverseSamples = (page: TiffPage): TiffPage => ({ ...page, samples: page.samples.toReversed() });

  it.each<[string, TiffPage[], [number | undefined, number][]]>([
    [
      'a half-size page tagged as a page',
      [buildPage(120, 180), buildPage(60, 90, { [NEW_SUBFILE_TYPE]: 2 })],
      [
        [0, 120],
        [1, 60],
      ],
    ],
    [
      'an untagged half-size page with other content',
      [buildPage(120, 180), reverseSamples(buildPage(60, 90))],
      [
        [0, 120],
        [1, 60],
      ],
    ],
    ['an untagged pyramid', [buildPage(240, 360), buildPage(120, 180), buildPage(30, 45)], [[undefined, 240]]],
    [
      'a tagged preview of any shape',
      [buildPage(120, 180), buildPage(100, 100, { [SUBFILE_TYPE]: 2 })],
      [[undefined, 120]],
    ],
    [
      'a tagged preview before the page',
      [buildPage(20, 30, { [NEW_SUBFILE_TYPE]: 1 }), buildPage(120, 180)],
      [[1, 120]],
    ],
    ['an untagged preview before the page', [buildPage(30, 45), buildPage(120, 180)], [[1, 120]]],
    [
      'a preview after each page',
      [0, 1, 0, 1].map((type) => buildPage(60, 90, { [NEW_SUBFILE_TYPE]: type })),
      [
        [0, 60],
        [2, 60],
      ],
    ],
    ['a mask', [buildPage(60, 90), buildPage(60, 90, { [NEW_SUBFILE_TYPE]: 4 })], [[undefined, 60]]],
    [
      'a rotated page',
      [buildPage(60, 90), buildPage(60, 90, { [ORIENTATION]: 8 })],
      [
        [0, 60],
        [1, 90],
      ],
    ],
  ])('are told from other images: %s', async (_, pages, expected) => {
    expect(await measurePages(buildTiffFile(pages))).toEqual(expected);
  });

  it('are found in a BigTIFF pyramid', async () => {
    const options = { bigtiff: true, pyramid: true, tile: true, tileWidth: 64, tileHeight: 64 };
    const bytes = await createChart(240, 360).tiff(options).toBuffer();
    expect([...readTiffDirectories(openByteSource(bytes))].map(({ width }) => width)).toEqual([240, 120, 60, 30]);
    expect(await measurePages(bytes)).toEqual([[undefined, 240]]);
  });

  it('that a truncated file has lost are reported', async () => {
    const bytes = buildTiffFile([buildPage(60, 90), buildPage(60, 90)]);
    expect(await measurePages(bytes.subarray(0, 0.75 * bytes.length))).toEqual([
      [0, 60],
      [1, 0],
    ]);
  });
});

it('decodes a file with more than 50 MB of Photoshop layer data', async () => {
  const bytes = buildTiffFile([buildPage(60, 90, { 37724: Buffer.alloc(55 * 2 ** 20, 1) })]);
  expect(readChartCells(await decodeGreyImage(bytes, FULL_SIZE))).toEqual(UPRIGHT);
});

it.each([
  ['JPEG 2000 compression', buildPage(60, 90, { 259: 34712 })],
  ['64-bit floats', { width: 60, height: 90, samples: Float64Array.from(CHART) }],
])('reports %s as unsupported, not as damage', async (_, page) => {
  await expect(decodeGreyImage(buildTiffFile([page]), FULL_SIZE)).rejects.toThrow(/encoding is not supported/);
});

describe('the directory parser', () => {
  const side = fc.integer({ min: 1, max: 9 });
  const pages = fc.array(fc.tuple(side, side, fc.nat(7), fc.integer({ min: 1, max: 1200 })), {
    minLength: 1,
    maxLength: 5,
  });
  const buildFile = (values: number[][]): Buffer =>
    buildTiffFile(
      values.map(([width, height, type, dpi]) =>
        buildPage(width, height, { [NEW_SUBFILE_TYPE]: type, 282: [2 * dpi, 2] }),
      ),
    );

  it('returns the tags that were written', async () => {
    await fc.assert(
      fc.property(pages, (values) => {
        const directories = [...readTiffDirectories(openByteSource(buildFile(values)))];
        expect(directories.map((tags) => [tags.width, tags.height, tags.newSubfileType, tags.xResolution])).toEqual(
          values,
        );
      }),
    );
  });

  it('terminates without an exception on corrupted files', async () => {
    await fc.assert(
      fc.property(pages, fc.array(fc.tuple(fc.nat(), fc.nat(255))), (values, changes) => {
        const bytes = buildFile(values);
        for (const [offset, value] of changes) bytes[offset % bytes.length] = value;
        expect([...readTiffDirectories(openByteSource(bytes))].length).toBeLessThan(bytes.length);
      }),
      { numRuns: 500 },
    );
  });
});
