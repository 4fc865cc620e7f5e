// The fixtures are charts of 240 × 360 pixels, encoded by OpenJPEG's opj_compress with three resolution levels.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Fault } from '../../src/domain/errors.ts';
import { decodeGreyImage, decodeImage } from '../../src/image/decode.ts';
import { DamagedImageError } from '../../src/image/image-errors.ts';
import { decodeJpeg2000 } from '../../src/image/jpeg2000.ts';
import { readJpeg2000Header } from '../../src/image/jpeg2000-header.ts';
import { openByteSource } from '../../src/util/byte-source.ts';
import { readChartCells, UPRIGHT } from '../iiif/support.ts';

const DIRECTORY = join(import.meta.dirname, '../fixtures/jpeg2000');
const readFixture = (name: string): Buffer => readFileSync(join(DIRECTORY, name));

it.each(readdirSync(DIRECTORY))('decodes %s', async (name) => {
  const { raster, fullSize, isViewable } = await decodeImage(join(DIRECTORY, name), 1, { maxPixels: 120 * 180 });
  expect({ fullSize, isViewable }).toEqual({ fullSize: { width: 240, height: 360 }, isViewable: false });
  expect([raster.width, readChartCells(raster)]).toEqual([120, UPRIGHT]);
});

it('decodes only the resolution level that is needed', async () => {
  expect(await decodeJpeg2000(readFixture('rgb-tiled.jp2'), 0.01)).toMatchObject({
    width: 60,
    height: 90,
    channels: 3,
  });
});

it('crops in the pixels of the full image', async () => {
  const selectCrop = () => ({ x: 160, y: 0, width: 80, height: 360 });
  const image = await decodeGreyImage(readFixture('grey.jp2'), { maxPixels: 40 * 180, selectCrop });
  expect(readChartCells(image)).toEqual([2, 2, 2, 5, 5, 5, 8, 8, 8]);
});

it.each(['grey.jp2', 'codestream.j2k'])('rejects a truncated %s', async (name) => {
  const bytes = readFixture(name);
  await expect(decodeGreyImage(bytes.subarray(0, 0.7 * bytes.length), { maxPixels: 5000 })).rejects.toThrow(
    DamagedImageError,
  );
});

it('parses a corrupted header to a positive size, or throws a Fault', async () => {
  const original = readFixture('rgb-alpha.jp2');
  const corruptions = fc.array(fc.tuple(fc.nat(160), fc.nat(255)), { maxLength: 6 });
  await fc.assert(
    fc.property(corruptions, fc.option(fc.nat(200)), (changes, length) => {
      const bytes = Buffer.from(original.subarray(0, length ?? undefined));
      for (const [offset, value] of changes) bytes[offset] = value;
      try {
        const { width, height } = readJpeg2000Header(openByteSource(bytes));
        return width > 0 && height > 0;
      } catch (error) {
        return error instanceof Fault;
      }
    }),
    { numRuns: 1000 },
  );
});
