import { once } from 'node:events';
import { extname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { type BinaryInput, openByteSource } from '../util/byte-source.ts';
import { clamp } from '../util/numbers.ts';
import { throwDecodeError } from './image-errors.ts';
import { type Jpeg2000Header, readJpeg2000Header } from './jpeg2000-header.ts';
import type { Raster } from './raster.ts';

const WORKER_PATH = join(import.meta.dirname, `jpeg2000-worker${extname(import.meta.filename)}`);
/** The next resolution level has four times the pixels, so a level slightly below the requested scale is accepted. */
const MIN_SCALE_RATIO = 0.85;

export interface Jpeg2000Job {
  bytes: Uint8Array;
  /** The image is decoded at a reduction of 2ⁿ on each axis. */
  reductionLevel: number;
}

/**
 * Decodes the lowest resolution level that provides about `scale` (0 to 1) of the full size. OpenJPEG is synchronous
 * and its WebAssembly memory never shrinks, so each image is decoded in its own worker thread.
 */
export async function decodeJpeg2000(input: BinaryInput, scale: number, signal?: AbortSignal): Promise<Raster> {
  using source = openByteSource(input);
  if (source.byteLength > LIMITS.imageBytes) {
    const sizes = `${Math.ceil(source.byteLength / 2 ** 20)} MiB, more than the limit of ${LIMITS.imageBytes / 2 ** 20}`;
    throw new Fault('limit', `The JPEG 2000 file has ${sizes} MiB. Convert it to TIFF.`);
  }
  const header = readJpeg2000Header(source);
  const job: Jpeg2000Job = {
    bytes: header.hasAlpha
      ? wrapWithoutAlpha(source.read(header.codestreamOffset, source.byteLength), header)
      : source.read(0, source.byteLength),
    reductionLevel: clamp(Math.floor(-Math.log2(MIN_SCALE_RATIO * scale)), 0, header.maxReductionLevel),
  };
  const worker = new Worker(WORKER_PATH, { workerData: job, execArgv: [] });
  try {
    const [raster] = await once(worker, 'message', { signal });
    return raster;
  } catch (error) {
    signal?.throwIfAborted();
    return throwDecodeError(error);
  } finally {
    await worker.terminate();
  }
}

/**
 * The decoder returns only images of one or three components. This wraps the codestream in a JP2 container whose
 * component mapping box selects the colour components. That box requires a palette box, which stays unused.
 */
function wrapWithoutAlpha(codestream: Buffer, { width, height, componentCount }: Jpeg2000Header): Buffer {
  const encodeUint32 = (value: number): number[] => [24, 16, 8, 0].map((shift) => (value >>> shift) & 0xff);
  const encodeBox = (type: string, ...parts: (Buffer | number[])[]): Buffer => {
    const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return Buffer.concat([Buffer.from(encodeUint32(8 + content.length)), Buffer.from(type), content]);
  };
  const channels = Array.from({ length: componentCount - 1 }, (_, index) => index);
  const bitDepthCode = codestream[42];
  const paletteEntry = new Array<number>(channels.length * Math.ceil(((bitDepthCode & 0x7f) + 1) / 8)).fill(0);
  const colourSpace = channels.length === 1 ? 17 : 16;
  return Buffer.concat([
    encodeBox('jP  ', [0x0d, 0x0a, 0x87, 0x0a]),
    encodeBox('ftyp', Buffer.from('jp2 \0\0\0\0jp2 ')),
    encodeBox(
      'jp2h',
      encodeBox('ihdr', encodeUint32(height), encodeUint32(width), [0, componentCount, bitDepthCode, 7, 0, 0]),
      encodeBox('colr', [1, 0, 0], encodeUint32(colourSpace)),
      encodeBox('pclr', [0, 1, channels.length, ...channels.map(() => bitDepthCode)], paletteEntry),
      encodeBox('cmap', ...channels.map((component) => [0, component, 0, 0])),
    ),
    encodeBox('jp2c', codestream),
  ]);
}
