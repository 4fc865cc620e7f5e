import sharp, { type Region, type Sharp } from 'sharp';
import { type Box, getArea, getBottom, getRight, type Size, scaleBox } from '../geometry/box.ts';

/** 1 is grey, for recognition; 3 is RGB, for display. */
export type ChannelCount = 1 | 3;

/** Interleaved 8-bit samples in row-major order. */
export interface Raster extends Size {
  channels: ChannelCount;
  pixels: Uint8Array;
}

/** The operations are applied in the order of the IIIF Image API: crop, resize, mirror, rotate. */
export interface RasterTransform {
  crop?: Box;
  size?: Size;
  mirror?: boolean;
  /** Degrees clockwise. An angle that is not a multiple of 90 adds white corners. */
  rotation?: number;
}

export function createWhiteRaster({ width, height }: Size, channels: ChannelCount): Raster {
  return { width, height, channels, pixels: new Uint8Array(getArea({ width, height }) * channels).fill(255) };
}

export async function transformRaster(raster: Raster, transform: RasterTransform): Promise<Raster> {
  const { crop, size = crop ?? raster, mirror, rotation } = transform;
  let result = raster;
  if (crop || size.width !== raster.width || size.height !== raster.height) {
    result = await toRaster(cropAndResize(result, crop, size), raster.channels);
  }
  // Within one pipeline, sharp would apply these in its own order.
  if (mirror) result = await toRaster(toSharp(result).flop(), raster.channels);
  if (rotation) result = await toRaster(toSharp(result).rotate(rotation, { background: 'white' }), raster.channels);
  return result;
}

/** Returns a pipeline, so that a caller can encode the result without an intermediate copy. */
export function cropAndResize(raster: Raster, crop: Box | undefined, { width, height }: Size): Sharp {
  const image = toSharp(raster);
  if (crop) image.extract(toExtractRegion(crop));
  return image.resize(width, height, { fit: 'fill' });
}

/** Scales `source` to fill `box` in `destination`, clipped to the destination's bounds. */
export async function pasteRaster(destination: Raster, source: Raster, box: Box): Promise<void> {
  const left = Math.max(0, Math.round(box.x));
  const top = Math.max(0, Math.round(box.y));
  const width = Math.min(destination.width, Math.round(getRight(box))) - left;
  const height = Math.min(destination.height, Math.round(getBottom(box))) - top;
  if (width <= 0 || height <= 0) return;
  const isClipped = width < box.width - 1 || height < box.height - 1;
  const crop = isClipped ? scaleBox({ x: left - box.x, y: top - box.y, width, height }, box, source) : undefined;
  const { pixels } = await transformRaster(source, { crop, size: { width, height } });
  const rowBytes = width * destination.channels;
  for (let y = 0; y < height; y++) {
    const offset = ((top + y) * destination.width + left) * destination.channels;
    destination.pixels.set(pixels.subarray(y * rowBytes, (y + 1) * rowBytes), offset);
  }
}

export function toSharp({ width, height, channels, pixels }: Raster): Sharp {
  return sharp(pixels, { raw: { width, height, channels }, limitInputPixels: false });
}

export const toExtractRegion = ({ x, y, width, height }: Box): Region => ({ left: x, top: y, width, height });

async function toRaster(image: Sharp, channels: ChannelCount): Promise<Raster> {
  if (channels === 1) image.toColourspace('b-w');
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, channels, pixels: data };
}
