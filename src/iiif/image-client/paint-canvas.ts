// Composes the images of a canvas into one raster.
import { Fault } from '../../domain/errors.ts';
import type { SourceCanvas, SourceImage } from '../../domain/source.ts';
import { type Box, fitArea, getArea, getBottom, getRight, isKnownSize, type Size } from '../../geometry/box.ts';
import { type ChannelCount, createWhiteRaster, pasteRaster, type Raster, transformRaster } from '../../image/raster.ts';
import { sum } from '../../util/numbers.ts';
import { computeRotatedSize, resolveRegion } from '../parse/image-region.ts';
import type { PageLoadContext } from './download.ts';
import { type LoadedImage, loadSourceImage, MIN_RESOLUTION_GAIN } from './load-image.ts';

/** Overlapping images together load at most this multiple of the canvas's pixel budget. */
const MAX_OVERDRAW = 4;

export interface PaintedCanvas {
  /** Covers the whole canvas. Its aspect ratio may differ from the canvas's, so each axis has its own scale. */
  raster: Raster;
  /** The canvas, updated with the measured sizes of its images. */
  canvas: SourceCanvas;
  hasHigherResolution: boolean;
  warnings: string[];
}

/** Crops, rotates and positions the images of a canvas, in a raster of at most `maxPixels`. */
export async function paintCanvas(
  canvas: SourceCanvas,
  context: PageLoadContext,
  maxPixels: number,
  channels: ChannelCount,
): Promise<PaintedCanvas> {
  if (canvas.skip || canvas.images.length === 0) throw new Fault('input', canvas.skip ?? 'The canvas has no image.');
  const coverages = canvas.images.map(({ target }) =>
    target && isKnownSize(canvas) ? Math.min(1, getArea(target) / getArea(canvas)) : 1,
  );
  const budgetDivisor = Math.max(1, sum(coverages) / MAX_OVERDRAW);
  const layers: LoadedImage[] = [];
  for (const [index, image] of canvas.images.entries()) {
    const loaded = await loadSourceImage(image, {
      ...context,
      maxPixels: Math.max(1, (maxPixels * coverages[index]) / budgetDivisor),
      channels,
      subject: image.service?.id ?? image.url,
      expectedSize: getExpectedSize(image, canvas),
    });
    const raster = await transformRaster(loaded.raster, { mirror: image.mirror, rotation: image.rotation });
    layers.push({ ...loaded, raster });
  }
  const images = layers.map((layer) => layer.image);
  const { width, height } = isKnownSize(canvas) ? canvas : inferCanvasSize(images);
  const measuredCanvas = { ...canvas, width, height, images };
  const isSingleImage = images.length === 1 && !images[0].target;
  const rasters = layers.map((layer) => layer.raster);
  const nativeSize = isSingleImage ? rasters[0] : computeNativeSize(measuredCanvas, rasters);
  // Even a single image can exceed the budget, through the corners that an oblique rotation adds.
  const size = fitArea(nativeSize, maxPixels);
  return {
    raster: isSingleImage
      ? await transformRaster(rasters[0], { size })
      : await composeLayers(measuredCanvas, layers, size),
    canvas: measuredCanvas,
    hasHigherResolution:
      getArea(nativeSize) > MIN_RESOLUTION_GAIN * maxPixels || layers.some((layer) => layer.hasHigherResolution),
    warnings: [...new Set(layers.flatMap((layer) => layer.warnings))],
  };
}

/** Returns the size of an image after cropping and rotation, or 0 × 0 if it is unknown. */
export function getDisplayedSize(image: SourceImage): Size {
  try {
    return computeRotatedSize(resolveRegion(image.region, image), image.rotation);
  } catch {
    return { width: 0, height: 0 };
  }
}

/** Returns the canvas's size at the resolution of its finest image. `imageSizes` is parallel to `canvas.images`. */
export function computeNativeSize(canvas: SourceCanvas, imageSizes: Size[]): Size {
  const scales = canvas.images.map((image, index) =>
    Math.sqrt(getArea(imageSizes[index]) / getArea(getTargetBox(image, canvas))),
  );
  const scale = Math.max(...scales) || 1;
  return { width: Math.ceil(canvas.width * scale), height: Math.ceil(canvas.height * scale) };
}

const getTargetBox = (image: SourceImage, { width, height }: Size): Box =>
  image.target ?? { x: 0, y: 0, width, height };

function getExpectedSize(image: SourceImage, canvas: SourceCanvas): Size | undefined {
  const size = image.region ? image : computeRotatedSize(getTargetBox(image, canvas), image.rotation);
  return isKnownSize(size) ? size : undefined;
}

function inferCanvasSize(images: SourceImage[]): Size {
  const boxes = images.map((image) => getTargetBox(image, getDisplayedSize(image)));
  return { width: Math.max(1, ...boxes.map(getRight)), height: Math.max(1, ...boxes.map(getBottom)) };
}

async function composeLayers(canvas: SourceCanvas, layers: LoadedImage[], size: Size): Promise<Raster> {
  const result = createWhiteRaster(size, layers[0].raster.channels);
  const scaleX = size.width / canvas.width;
  const scaleY = size.height / canvas.height;
  for (const { image, raster } of layers) {
    const { x, y, width, height } = getTargetBox(image, canvas);
    await pasteRaster(result, raster, { x: x * scaleX, y: y * scaleY, width: width * scaleX, height: height * scaleY });
  }
  return result;
}
