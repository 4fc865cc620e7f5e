import type { Sharp } from 'sharp';
import { type Box, fitArea, getArea, type Size, scaleBox } from '../geometry/box.ts';
import type { BinaryInput } from '../util/byte-source.ts';
import type { GreyImage } from './grey-image.ts';
import { throwDecodeError } from './image-errors.ts';
import { decodeJpeg2000 } from './jpeg2000.ts';
import { type ImageMetadata, openWithSharp, readImageMetadata } from './metadata.ts';
import { type ChannelCount, type Raster, toExtractRegion, toSharp } from './raster.ts';
import { estimateSampleRange, type SampleRange } from './sample-range.ts';

/** The size of the reduced copy from which the sample range of a high-bit-depth image is estimated. */
const RANGE_SAMPLE_PIXELS = 500_000;
/** The EXIF orientation is applied unless it makes the logarithm of the aspect ratio worse by more than this. */
const ASPECT_TOLERANCE = 0.02;

export interface DecodeOptions {
  /** A larger image is downscaled to this pixel count while it is decoded. */
  maxPixels: number;
  /** The EXIF orientation is ignored if only the stored image has the aspect ratio of this size. */
  expectedSize?: Size;
  /** The zero-based page of a TIFF or PDF file. */
  pageIndex?: number;
  /** Returns the region to decode, given the size of the upright image. */
  selectCrop?: (fullSize: Size) => Box;
  signal?: AbortSignal;
}

export interface DecodedImage {
  /** Its pixels are square, so its aspect ratio differs from that of `fullSize` if the file's pixels are not. */
  raster: Raster;
  /** The size of the upright image in the file's pixels, before cropping and scaling. */
  fullSize: Size;
  /** A browser can display the file, with the same orientation and tones. */
  isViewable: boolean;
}

export async function decodeGreyImage(input: BinaryInput, options: DecodeOptions): Promise<GreyImage> {
  const { width, height, pixels } = (await decodeImage(input, 1, options)).raster;
  return { width, height, pixels };
}

/** Decodes an image to 8-bit samples. A truncated image is an error, not a partly blank page. */
export async function decodeImage(
  input: BinaryInput,
  channels: ChannelCount,
  options: DecodeOptions,
): Promise<DecodedImage> {
  const { pageIndex, signal } = options;
  const metadata = await readImageMetadata(input, pageIndex);
  const autoOrient = shouldApplyOrientation(metadata, options.expectedSize);
  const fullSize = autoOrient ? metadata.uprightSize : metadata.storedSize;
  const crop = options.selectCrop?.(fullSize);
  const pixelAspectRatio = metadata.pixelAspectRatio ** (autoOrient && metadata.isTransposed ? -1 : 1);
  const size = fitArea(toSquarePixelSize(crop ?? fullSize, pixelAspectRatio), options.maxPixels);
  const sampleRange = await findNonstandardRange(input, metadata, pageIndex);
  signal?.throwIfAborted();

  let image: Sharp;
  if (metadata.contentType === 'JPEG 2000') {
    const level = await decodeJpeg2000(input, Math.sqrt(getArea(size) / getArea(crop ?? fullSize)), signal);
    image = toSharp(level);
    if (crop) image.extract(toExtractRegion(scaleBox(crop, fullSize, level)));
  } else {
    // An ICC profile assumes the standard sample range.
    image = await openWithSharp(input, { page: pageIndex, autoOrient, ignoreIcc: sampleRange !== undefined });
    if (crop) image.extract(toExtractRegion(crop));
  }
  image.resize({ ...size, fit: 'fill' });
  if (sampleRange) image = await mapToEightBits(image, metadata, sampleRange);
  image.flatten({ background: 'white' }).toColourspace('srgb');
  // Red ink is as dark as black ink in the green channel.
  if (channels === 1) image.extractChannel('green');
  const pixels = await image.raw().toBuffer().catch(throwDecodeError);
  return {
    raster: { ...size, channels, pixels },
    fullSize,
    isViewable: autoOrient && !sampleRange && !['TIFF', 'JPEG 2000'].includes(metadata.contentType),
  };
}

/** Returns the absolute logarithm of the quotient of two aspect ratios: 0 for equal ratios. */
export const computeAspectError = (actual: Size, expected: Size): number =>
  Math.abs(Math.log((actual.width / actual.height) * (expected.height / expected.width)));

function shouldApplyOrientation({ uprightSize, storedSize }: ImageMetadata, expectedSize?: Size): boolean {
  if (!expectedSize) return true;
  return (
    computeAspectError(uprightSize, expectedSize) <= computeAspectError(storedSize, expectedSize) + ASPECT_TOLERANCE
  );
}

/** Stretches the axis with the lower resolution. */
const toSquarePixelSize = ({ width, height }: Size, pixelAspectRatio: number): Size => ({
  width: Math.round(width * Math.max(1, 1 / pixelAspectRatio)),
  height: Math.round(height * Math.max(1, pixelAspectRatio)),
});

/** Returns the range of the samples, unless it is the full 8-bit or 16-bit range that libvips assumes. */
async function findNonstandardRange(
  input: BinaryInput,
  { depth, space, storedSize, hasAlpha }: ImageMetadata,
  pageIndex?: number,
): Promise<SampleRange | undefined> {
  if (depth === 'uchar' || !['b-w', 'grey16', 'srgb', 'rgb', 'rgb16', 'scrgb'].includes(space)) return undefined;
  // On a transparent background the brightest sample may be ink, which says nothing about the range.
  if (depth === 'ushort' && hasAlpha) return undefined;
  const image = await openWithSharp(input, { page: pageIndex, ignoreIcc: true });
  const bytes = await image
    .resize({ ...fitArea(storedSize, RANGE_SAMPLE_PIXELS), fit: 'fill', kernel: 'linear' })
    .removeAlpha()
    .toColourspace(space)
    .raw({ depth: 'float' })
    .toBuffer()
    .catch(throwDecodeError);
  const range = estimateSampleRange(new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4));
  // Sensors have up to 14 bits. A 16-bit image with larger samples uses the standard range.
  return depth === 'ushort' && range.white > 2 ** 14 ? undefined : range;
}

async function mapToEightBits(image: Sharp, { space }: ImageMetadata, { black, white }: SampleRange): Promise<Sharp> {
  const gain = 255 / (white - black);
  const { data, info } = await image
    .removeAlpha()
    .linear(gain, 0.5 - gain * black)
    .toColourspace(space)
    .raw({ depth: 'uchar' })
    .toBuffer({ resolveWithObject: true })
    .catch(throwDecodeError);
  return toSharp({ width: info.width, height: info.height, channels: info.channels as ChannelCount, pixels: data });
}
