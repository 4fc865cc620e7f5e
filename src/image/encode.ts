import { fitArea } from '../geometry/box.ts';
import type { GreyImage } from './grey-image.ts';
import { toSharp } from './raster.ts';

/** Encodes the image as JPEG, downscaled to at most `maxPixels`. */
export function encodeGreyJpeg(image: GreyImage, maxPixels: number): Promise<Buffer> {
  return toSharp({ ...image, channels: 1 })
    .resize({ ...fitArea(image, maxPixels), fit: 'fill' })
    .jpeg({ quality: 92 })
    .toBuffer();
}
