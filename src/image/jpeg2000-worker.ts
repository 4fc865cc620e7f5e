// The entry point of the worker thread that decodes one JPEG 2000 image to 8-bit samples.
import { createRequire } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import type { Size } from '../geometry/box.ts';
import type { Jpeg2000Job } from './jpeg2000.ts';
import type { ChannelCount, Raster } from './raster.ts';
import { estimateSampleRange } from './sample-range.ts';

/** The part of J2KDecoder.hpp that is used. The package has no type declarations. */
interface J2kDecoder {
  getEncodedBuffer(byteLength: number): Uint8Array;
  /** A `layerCount` of 0 decodes all quality layers. */
  decodeSubResolution(reductionLevel: number, layerCount: number): void;
  getDecodedBuffer(): Uint8ClampedArray<ArrayBuffer>;
  getFrameInfo(): { bitsPerSample: number; componentCount: ChannelCount; isSigned: boolean };
  calculateSizeAtDecompositionLevel(reductionLevel: number): Size;
}

type LoadOpenJpeg = (options: Record<'print' | 'printErr', (line: string) => void>) => Promise<{
  J2KDecoder: new () => J2kDecoder;
}>;

async function decodeJob({ bytes, reductionLevel }: Jpeg2000Job): Promise<Raster> {
  // The decoder reports failures only by printing them.
  const errors: string[] = [];
  const collectError = (line: string): void => {
    if (line.startsWith('[ERROR]')) errors.push(line.replace('[ERROR]', '').trim());
  };
  const loadOpenJpeg: LoadOpenJpeg = createRequire(import.meta.url)('@cornerstonejs/codec-openjpeg/decodewasmjs');
  const { J2KDecoder } = await loadOpenJpeg({ print: collectError, printErr: collectError });
  const decoder = new J2KDecoder();
  decoder.getEncodedBuffer(bytes.length).set(bytes);
  try {
    decoder.decodeSubResolution(reductionLevel, 0);
  } catch {
    // A C++ exception arrives without its message.
    errors.push('unsupported number of JPEG 2000 components, or too little memory');
  }
  const { buffer } = decoder.getDecodedBuffer();
  if (buffer.byteLength === 0) throw new Error(errors[0]);

  const { bitsPerSample, componentCount, isSigned } = decoder.getFrameInfo();
  const size = decoder.calculateSizeAtDecompositionLevel(reductionLevel);
  if (bitsPerSample === 8) return { ...size, channels: componentCount, pixels: new Uint8Array(buffer) };
  const samples =
    bitsPerSample < 8 ? new Uint8Array(buffer) : isSigned ? new Int16Array(buffer) : new Uint16Array(buffer);
  const { black, white } =
    bitsPerSample < 8 ? { black: 0, white: 2 ** bitsPerSample - 1 } : estimateSampleRange(samples);
  const pixels = new Uint8ClampedArray(samples.length);
  for (let index = 0; index < samples.length; index++)
    pixels[index] = (255 * (samples[index] - black)) / (white - black);
  return { ...size, channels: componentCount, pixels: new Uint8Array(pixels.buffer) };
}

const raster = await decodeJob(workerData);
parentPort?.postMessage(raster, [raster.pixels.buffer as ArrayBuffer]);
