import { crc32 } from 'node:zlib';
import sharp, { type Sharp } from 'sharp';
import { expect, it } from 'vitest';
import { decodeGreyImage, decodeImage } from '../../src/image/decode.ts';
import { detectContentType } from '../../src/util/content-type.ts';
import { CLOCKWISE, createChart, JPEG_2000, readChartCells, UPRIGHT } from '../iiif/support.ts';

const FULL_SIZE = { maxPixels: Infinity };
const createSolidImage = (background: string): Sharp =>
  sharp({ create: { width: 8, height: 8, channels: 4, background } });
const decodeFirstPixel = async (image: Sharp): Promise<number> =>
  (await decodeGreyImage(await image.toBuffer(), FULL_SIZE)).pixels[0];

it.each<[string, (image: Sharp) => Sharp]>([
  ['16-bit colour', (image) => image.toColourspace('rgb16').png()],
  ['16-bit grey', (image) => image.toColourspace('grey16').tiff({ compression: 'lzw' })],
  ['16-bit with alpha', (image) => image.ensureAlpha().toColourspace('rgb16').png()],
  ['grey', (image) => image.toColourspace('b-w').jpeg()],
  ['a palette', (image) => image.gif()],
  ['progressive JPEG', (image) => image.jpeg({ progressive: true })],
])('decodes %s to one byte a channel', async (_, encode) => {
  const bytes = await encode(createChart(60, 90)).toBuffer();
  expect(readChartCells(await decodeGreyImage(bytes, FULL_SIZE))).toEqual(UPRIGHT);
  expect((await decodeImage(bytes, 3, FULL_SIZE)).raster.pixels).toHaveLength(3 * 60 * 90);
});

it('takes the green channel, in which red ink is black', async () => {
  expect([
    await decodeFirstPixel(createSolidImage('#ff0000').png()),
    await decodeFirstPixel(createSolidImage('#10c020').png()),
  ]).toEqual([0, 0xc0]);
});

it('flattens on white, and converts CMYK', async () => {
  expect(await decodeFirstPixel(createSolidImage('#00000000').png())).toBe(255);
  expect(await decodeFirstPixel(createSolidImage('#00000000').toColourspace('grey16').png())).toBe(255);
  const decodeCmyk = (colour: string) =>
    decodeFirstPixel(createSolidImage(colour).removeAlpha().toColourspace('cmyk').jpeg());
  expect(await decodeCmyk('white')).toBeGreaterThan(245);
  expect(await decodeCmyk('black')).toBeLessThan(50);
});

it('crops the upright image', async () => {
  const bytes = await createChart(60, 90).withMetadata({ orientation: 6 }).jpeg().toBuffer();
  expect(readChartCells(await decodeGreyImage(bytes, FULL_SIZE))).toEqual(CLOCKWISE);
  const top = await decodeGreyImage(bytes, {
    ...FULL_SIZE,
    selectCrop: ({ width }) => ({ x: 0, y: 0, width, height: 20 }),
  });
  expect([top.width, readChartCells(top).slice(3, 6)]).toEqual([90, CLOCKWISE.slice(0, 3)]);
});

it.each(['jpeg', 'png', 'webp'] as const)('rejects a truncated %s, also when downscaling it', async (format) => {
  const bytes = await createChart(600, 900).toFormat(format).toBuffer();
  await expect(decodeGreyImage(bytes.subarray(0, 0.8 * bytes.length), { maxPixels: 5000 })).rejects.toThrow(
    /truncated/,
  );
});

it('rejects an oversized image by its header, and formats that it should not or cannot decode', async () => {
  const oversized = await createSolidImage('white').png().toBuffer();
  for (const offset of [16, 20]) oversized.writeUInt32BE(20_000, offset);
  oversized.writeUInt32BE(crc32(oversized.subarray(12, 29)), 29);
  await expect(decodeGreyImage(oversized, FULL_SIZE)).rejects.toMatchObject({
    kind: 'limit',
    message: expect.stringContaining('20000 × 20000'),
  });
  await expect(decodeGreyImage(JPEG_2000, FULL_SIZE)).rejects.toThrow(/JPEG 2000/);
  const svg = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>');
  await expect(decodeGreyImage(svg, FULL_SIZE)).rejects.toThrow(/holds XML/);
});

it.each([
  ['\ufeff\n<!doctype HTML>', 'HTML'],
  ['<?xml version="1.0"?><!-- a --><html lang="en">', 'HTML'],
  ['<?xml version="1.0"?><alto><Page>', 'XML'],
  ['\ufeff {"label": "<html> %PDF-"}', 'JSON'],
])('detects %j as %s', (text, content) => {
  expect(detectContentType(Buffer.from(text))).toBe(content);
});
