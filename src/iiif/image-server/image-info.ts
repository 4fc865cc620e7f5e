// Decides which canvases Dubia's own Image API serves, and at what size.
import type { ImageService3 } from '@iiif/parser/presentation-3/types';
import { HIGH_RESOLUTION_PIXELS, LIMITS } from '../../domain/limits.ts';
import type { SourceCanvas } from '../../domain/source.ts';
import { fitArea, getArea, isKnownSize, type Size } from '../../geometry/box.ts';
import { isFileUrl } from '../image-client/local-files.ts';
import { computeNativeSize, getDisplayedSize } from '../image-client/paint-canvas.ts';
import { MAX_JPEG_SIDE } from '../image-client/request-plan.ts';

const TILE_SIDE = 512;
/** The size of a canvas that has not been measured yet, with the aspect ratio of A4. */
const DEFAULT_SIZE = { width: 1000, height: 1414 };

/** Whether Dubia serves this canvas itself: a local file, or what viewers display wrongly, such as a crop or a TIFF. */
export function requiresImageServer({ skip, images }: SourceCanvas): boolean {
  if (skip || images.length === 0) return false;
  const [{ url, service, format = '', region, rotation, mirror, target, unviewable }] = images;
  const isArchivalFormat = !service && (/^image\/(tiff|jp2)$/.test(format) || /\.(tiff?|jp2)$/i.test(url));
  const isTransformed = Boolean(region || rotation || mirror || target);
  return images.length > 1 || isFileUrl(url) || isArchivalFormat || isTransformed || Boolean(unviewable);
}

/** Returns the size of the image that a viewer receives for this canvas, from Dubia or from the source. */
export function computeDisplaySize(canvas: SourceCanvas): Size {
  const { width, height } = [getNativeSize(canvas), canvas].find(isKnownSize) ?? DEFAULT_SIZE;
  if (!requiresImageServer(canvas)) return { width, height };
  // A remote page is served at no more than the resolution at which it is recognised.
  const maxPixels = canvas.images.every((image) => isFileUrl(image.url)) ? LIMITS.servedPixels : HIGH_RESOLUTION_PIXELS;
  const maxJpegPixels = width * height * (MAX_JPEG_SIDE / Math.max(width, height)) ** 2;
  return fitArea({ width, height }, Math.min(maxPixels, maxJpegPixels));
}

function getNativeSize(canvas: SourceCanvas): Size {
  const { images } = canvas;
  if (images.length === 0) return canvas;
  const [{ service, region, target }] = images;
  const sizes = images.map(getDisplayedSize);
  if (requiresImageServer(canvas) && isKnownSize(canvas) && (images.length > 1 || target)) {
    return computeNativeSize(canvas, sizes);
  }
  // Until info.json has been fetched, the size in the manifest may be that of a small copy.
  const isUnconfirmed = service && !service.info && !service.failed;
  return isUnconfirmed && !region && getArea(sizes[0]) < getArea(canvas) ? canvas : sizes[0];
}

/** Builds the info.json of a canvas that Dubia serves. Level 0 supports only `full/max/0/default.jpg`. */
export function buildImageInfo(canvas: SourceCanvas, serviceId: string, level: 0 | 2): ImageService3 {
  const size = computeDisplaySize(canvas);
  const levelCount = Math.max(0, Math.ceil(Math.log2(Math.max(size.width, size.height) / TILE_SIDE))) + 1;
  const scaleFactors = Array.from({ length: levelCount }, (_, exponent) => 2 ** exponent);
  return {
    '@context': 'http://iiif.io/api/image/3/context.json',
    id: serviceId,
    type: 'ImageService3',
    protocol: 'http://iiif.io/api/image',
    profile: `level${level}`,
    ...size,
    ...(level === 2 && {
      tiles: [{ width: TILE_SIDE, height: TILE_SIDE, scaleFactors }],
      extraQualities: ['color', 'gray', 'bitonal'],
      extraFeatures: ['mirroring'],
    }),
  };
}
