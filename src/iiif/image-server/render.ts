// Renders a canvas, or a part of it, as JPEG or PNG.
import { stat } from 'node:fs/promises';
import type { Sharp } from 'sharp';
import { Fault } from '../../domain/errors.ts';
import { DEFAULT_PAGE_PIXELS } from '../../domain/limits.ts';
import type { SourceCanvas } from '../../domain/source.ts';
import { type Box, fitArea, getArea, isKnownSize, type Size, scaleBox } from '../../geometry/box.ts';
import { addRotations, type Rotation, rotateBox } from '../../geometry/rotation.ts';
import { cropAndResize, type Raster, type RasterTransform, toSharp, transformRaster } from '../../image/raster.ts';
import { isHttpUrl } from '../../net/address-policy.ts';
import { toNativePath } from '../../util/file-names.ts';
import type { PageLoadContext } from '../image-client/download.ts';
import { isFileUrl, withLocalFile } from '../image-client/local-files.ts';
import { paintCanvas } from '../image-client/paint-canvas.ts';
import { computeDisplaySize } from './image-info.ts';
import { type ImageRequest, parseImageRequest } from './image-request.ts';
import { type RenderJob, RenderQueue } from './render-queue.ts';

/** A page is decoded at one of these reductions, and all tiles of a zoom level are cropped from that raster. */
const REDUCTION_FACTORS = [16, 4, 2, 1];

export const FULL_IMAGE_REQUEST: ImageRequest = { region: 'full', size: 'max', rotation: '0', file: 'default.jpg' };

const renderQueue = new RenderQueue();

interface Rendition {
  /** The size at which the page is decoded. `transform.crop` refers to it. */
  rasterSize: Size;
  /** The pixel budget for loading, which determines the URL of a remote image and so its cache entry. */
  maxPixels: number;
  transform: RasterTransform & { size: Size };
  setFormat(image: Sharp): Sharp;
}

/** Answers an Image API 3 request. The work is abandoned when `context.signal` fires. */
export async function renderImage(
  canvas: SourceCanvas,
  request: ImageRequest,
  context: PageLoadContext,
): Promise<{ bytes: Buffer; type: string }> {
  const fullSize = computeDisplaySize(canvas);
  const { region, size, mirror, rotation, quality, format } = parseImageRequest(request, fullSize);
  // Viewers round a tile's size up, which must not select the next finer reduction.
  const reduction = Math.min(region.width / Math.max(1, size.width - 1), region.height / Math.max(1, size.height - 1));
  const factor = REDUCTION_FACTORS.find((candidate) => candidate <= reduction) ?? 1;
  const rasterSize = { width: Math.ceil(fullSize.width / factor), height: Math.ceil(fullSize.height / factor) };
  const bytes = await renderRendition(canvas, context, {
    rasterSize,
    maxPixels: getArea(rasterSize),
    transform: { crop: scaleBox(region, fullSize, rasterSize), size, mirror, rotation },
    setFormat(image) {
      if (quality === 'gray' || quality === 'bitonal') image.toColourspace('b-w');
      if (quality === 'bitonal') image.threshold();
      return image.toFormat(format, format === 'jpeg' ? { quality: 85 } : {});
    },
  });
  return { bytes, type: `image/${format}` };
}

/**
 * Renders `box` (in canvas units; by default the whole canvas) as a JPEG within `maxSize`, rotated so that writing with
 * the rotation `turn` is horizontal. It uses the resolution of recognition, at which a remote image is already cached.
 */
export function renderCrop(
  canvas: SourceCanvas,
  box: Box | undefined,
  { turn = 0, ...maxSize }: Size & { turn?: Rotation },
  context: PageLoadContext,
): Promise<Buffer> {
  const rasterSize = fitArea(computeDisplaySize(canvas), DEFAULT_PAGE_PIXELS);
  const crop = box && isKnownSize(canvas) ? scaleBox(box, canvas, rasterSize) : { x: 0, y: 0, ...rasterSize };
  const bounds = rotateBox({ x: 0, y: 0, ...maxSize }, turn);
  const scale = Math.min(1, bounds.width / crop.width, bounds.height / crop.height);
  const size = { width: Math.ceil(crop.width * scale - 1e-6), height: Math.ceil(crop.height * scale - 1e-6) };
  return renderRendition(canvas, context, {
    rasterSize,
    maxPixels: DEFAULT_PAGE_PIXELS,
    transform: { crop, size, rotation: addRotations(0, -turn) },
    setFormat: (image) => image.jpeg({ quality: 88 }),
  });
}

async function renderRendition(
  canvas: SourceCanvas,
  { fetcher, location, signal }: PageLoadContext,
  { rasterSize, maxPixels, transform, setFormat }: Rendition,
): Promise<Buffer> {
  const throwPublicError = (error: unknown): never => {
    if (!(error instanceof Fault)) throw error;
    if (isHttpUrl(location)) throw new Fault('remote', error.message);
    // Anyone who has the document's id may send this request, so the message names no path.
    throw new Fault('missing', 'The image of this page has been moved or damaged. Read the page again to see why.');
  };
  const files = canvas.images.filter((image) => isFileUrl(image.url));
  const modificationTimes = await Promise.all(
    files.map(({ url }) => withLocalFile(url, location, async (path) => (await stat(toNativePath(path))).mtimeMs)),
  ).catch(throwPublicError);
  const job: RenderJob = {
    rasterKey: JSON.stringify([location, canvas.images, rasterSize, modificationTimes]),
    rasterPixels: getArea(rasterSize),
    outputPixels: getArea(transform.size),
    isRemote: files.length === 0,
    signal,
    async loadRaster(loadSignal): Promise<Raster> {
      const painted = await paintCanvas(canvas, { fetcher, location, signal: loadSignal }, maxPixels, 3).catch(
        throwPublicError,
      );
      return transformRaster(painted.raster, { size: rasterSize });
    },
    async encode(raster) {
      const isReoriented = transform.mirror || transform.rotation;
      const image = isReoriented
        ? toSharp(await transformRaster(raster, transform))
        : cropAndResize(raster, transform.crop, transform.size);
      return setFormat(image).toBuffer();
    },
  };
  return renderQueue.render(job).catch((error: unknown) => {
    // The abort reason of an HTTP request is not an Error, and a disconnect is not worth logging.
    throw signal?.aborted ? new Fault('gone', 'The image request was cancelled.') : error;
  });
}
