import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { decodeFilePage, measureFilePages } from '../../src/image/image-file.ts';
import { createChart, createChartPixels, createDirectoryWithFiles, readChartCells, UPRIGHT } from '../iiif/support.ts';
import { buildPdfFile, buildPdfStream } from './fixtures.ts';

/** On a page of 24 × 36 points this is 720 dpi, so the default of 300 dpi would give another size. */
const SCAN_SIZE = { width: 240, height: 360 };
const JPEG = await createChart(240, 360).toColourspace('b-w').jpeg().toBuffer();
const JP2 = readFileSync(join(import.meta.dirname, '../fixtures/jpeg2000/grey.jp2'));
const FLATE = deflateSync(createChartPixels(240, 360), { level: 0 });
const DRAW_SCAN = '24 0 0 36 0 0 cm /Scan Do';

const buildImage = (filter: string, data: Buffer, bitsPerComponent = 8): string =>
  buildPdfStream(
    `/Subtype/Image/Width 240/Height 360/ColorSpace/DeviceGray/BitsPerComponent ${bitsPerComponent}/Filter/${filter}`,
    data,
  );

/** The page may draw /Scan, /Form (which draws the scan at 10 × 10 units) and /Outer (which draws /Form at 5 × 5). */
async function openPdf({ content = DRAW_SCAN, annotations = '', image = buildImage('DCTDecode', JPEG) }) {
  const resources = '/Resources<</XObject<</Scan 5 0 R/Form 6 0 R/Outer 7 0 R>>>>';
  const bytes = buildPdfFile([
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 24 36]/Contents 4 0 R${resources}/Annots[${annotations}]>>`,
    buildPdfStream('', content),
    image,
    buildPdfStream(`/Subtype/Form/BBox[0 0 10 10]${resources}`, '10 0 0 10 0 0 cm /Scan Do'),
    buildPdfStream(`/Subtype/Form/BBox[0 0 10 10]/Matrix[.5 0 0 .5 0 0]${resources}`, '/Form Do'),
  ]);
  const path = join(await createDirectoryWithFiles({ 'a.pdf': bytes }), 'a.pdf');
  const [size] = await measureFilePages(path);
  return { size, renderCells: async () => readChartCells((await decodeFilePage(path, 1, { maxPixels: 1e6 })).raster) };
}

describe('a scan is read at its own resolution', () => {
  it.each<[string, Parameters<typeof openPdf>[0]]>([
    ['in the page content', {}],
    ['in a form', { content: '2.4 0 0 3.6 0 0 cm /Form Do' }],
    ['in nested forms', { content: '4.8 0 0 7.2 0 0 cm /Outer Do' }],
    ['in a stamp', { content: '', annotations: '<</Subtype/Stamp/F 4/Rect[0 0 24 36]/AP<</N 6 0 R>>>>' }],
    ['in a form in a stamp', { content: '', annotations: '<</Subtype/Stamp/Rect[0 0 24 36]/AP<</N 7 0 R>>>>' }],
    ['under a comment', { annotations: '<</Subtype/Square/Rect[0 0 24 36]/IC[0 0 0]>>' }],
    ['as JPEG 2000', { image: buildImage('JPXDecode', JP2) }],
    ['as Flate', { image: buildImage('FlateDecode', FLATE) }],
    [
      'as a JPEG with padding',
      { image: buildImage('DCTDecode', Buffer.concat([JPEG.subarray(0, 2), Buffer.alloc(3), JPEG.subarray(2)])) },
    ],
  ])('%s', async (_, options) => {
    const { size, renderCells } = await openPdf(options);
    expect(size).toMatchObject(SCAN_SIZE);
    expect(await renderCells()).toEqual(UPRIGHT);
  });

  it('in tiles', async () => {
    const strips = Array.from(
      { length: 16 },
      (_, index) => `q 6 0 0 9 ${6 * (index % 4)} ${9 * (index >> 2)} cm /Scan Do Q`,
    );
    expect((await openPdf({ content: strips.join(' ') })).size).toMatchObject({ width: 960, height: 1440 });
  });

  it.each([1, 4])('with %i bits for each pixel', async (bits) => {
    const { renderCells } = await openPdf({
      image: buildImage('FlateDecode', deflateSync(Buffer.alloc(30 * bits * 360)), bits),
    });
    expect(await renderCells()).toEqual(Array(9).fill(0));
  });
});

it.each([
  ['a JPEG with a zeroed header', buildImage('DCTDecode', Buffer.from(JPEG).fill(0, 0, 300))],
  ['a truncated JPEG', buildImage('DCTDecode', JPEG.subarray(0, 0.7 * JPEG.length))],
  [
    'a JPEG that lacks a part',
    buildImage('DCTDecode', Buffer.concat([JPEG.subarray(0, 0.6 * JPEG.length), JPEG.subarray(-100)])),
  ],
  ['truncated Flate data', buildImage('FlateDecode', FLATE.subarray(0, 0.7 * FLATE.length))],
  ['invalid Flate data', buildImage('FlateDecode', Buffer.alloc(500, 7))],
  ['truncated JPEG 2000', buildImage('JPXDecode', JP2.subarray(0, 0.7 * JP2.length))],
  ['invalid JBIG2 data', buildImage('JBIG2Decode', Buffer.alloc(500, 0xff), 1)],
])('a page fails if its image is %s', async (_, image) => {
  await expect((await openPdf({ image })).renderCells()).rejects.toThrow(/Page 1 of .* has a damaged image/);
});
