// Sends the requests of one plan, checks what arrives, and stitches tiles.
import PQueue from 'p-queue';
import { Fault } from '../../domain/errors.ts';
import type { ImageInfo } from '../../domain/source.ts';
import { type Box, fitArea, getArea, type Size, scaleBox } from '../../geometry/box.ts';
import { computeAspectError } from '../../image/decode.ts';
import { createWhiteRaster, pasteRaster, type Raster } from '../../image/raster.ts';
import { RequestError } from '../../net/request-error.ts';
import { type DownloadedImage, downloadImage, type ImageLoadOptions } from './download.ts';
import {
  buildRequestUrl,
  computeTargetScale,
  type ImagePart,
  type RequestPlan,
  type UrlVariant,
} from './request-plan.ts';

/** One more than a host's connections, so that one tile is decoded while the others download. */
const TILE_CONCURRENCY = 3;
/** These statuses may concern only the requested size or region, so another plan may succeed. */
const REJECTION_STATUSES = [400, 403, 404, 413, 414, 415, 422, 500, 501, 504];
/** These statuses may mean that the server expects another API version's syntax. */
const SYNTAX_STATUSES = [400, 404, 501];
/** A response below this fraction of the requested scale has been reduced by the server. */
export const REDUCED_SCALE_RATIO = 0.9;

export interface FetchedRegion {
  raster: Raster;
  /** The measured scale of the responses, relative to the full image. */
  scale: number;
  /** A redirect led to a smaller image than was requested. */
  isDegraded: boolean;
}

export interface PlanRequest {
  info: ImageInfo;
  region: Box;
  plan: RequestPlan;
  /** The URL syntaxes to try for the first part. The one that works is used for the others. */
  variants: UrlVariant[];
}

/** A tile failed after the first one had arrived. */
export class MissingTileError extends Fault {}

/** The response shows another region than the requested one, or is rotated by 90 degrees. */
export class WrongShapeError extends RequestError {}

/** Whether requesting the same image in another size or in tiles could succeed. */
export function isRejectedRequest(error: unknown): error is RequestError {
  if (!(error instanceof RequestError)) return false;
  const { status, isTransient, isBotChallenge, isUnreachable, isTruncated } = error.details;
  if (status) return REJECTION_STATUSES.includes(status);
  return Boolean(isTruncated) || !(isTransient || isBotChallenge || isUnreachable);
}

export const executePlan = (request: PlanRequest, options: ImageLoadOptions): Promise<FetchedRegion> =>
  request.plan.parts.length === 1 ? fetchSinglePart(request, options) : stitchTiles(request, options);

/** Whether `actual` has the aspect ratio of `expected` rotated by 90 degrees, and not that of `expected` itself. */
export function isSideways(actual: Size, expected: Size): boolean {
  return (
    !hasAspectRatio(actual, expected) &&
    computeAspectError({ width: actual.height, height: actual.width }, expected) < 0.02
  );
}

async function fetchSinglePart(
  { info, region, plan, variants }: PlanRequest,
  options: ImageLoadOptions,
): Promise<FetchedRegion> {
  const [part] = plan.parts;
  const regionInPart = { ...region, x: region.x - part.box.x, y: region.y - part.box.y };
  const selectCrop =
    getArea(region) < getArea(part.box) ? (size: Size): Box => scaleBox(regionInPart, part.box, size) : undefined;
  const { image } = await tryVariants(variants, async (variant) => {
    const url = buildRequestUrl(info, plan, part, variant);
    const image = await downloadImage(url, options, {
      maxPixels: options.maxPixels,
      expectedSize: part.size,
      selectCrop,
    });
    // An info.json with an inexact size is common, and harmless if the whole image was requested.
    const isFullImage = getArea(part.box) === getArea(info);
    if (isFullImage ? isSideways(image.fullSize, part.size) : !hasAspectRatio(image.fullSize, part.size)) {
      throw createShapeError(url, image.fullSize, part.size);
    }
    return image;
  });
  return { raster: image.raster, ...measureScale(plan, part, image) };
}

async function stitchTiles(
  { info, region, plan, variants }: PlanRequest,
  options: ImageLoadOptions,
): Promise<FetchedRegion> {
  const { maxPixels, channels } = options;
  const [firstPart, ...otherParts] = plan.parts;
  const fetchTile = async (
    part: ImagePart,
    variant: UrlVariant,
    tileOptions: ImageLoadOptions,
  ): Promise<DownloadedImage> => {
    const url = buildRequestUrl(info, plan, part, variant);
    const tile = await downloadImage(url, tileOptions, { maxPixels, expectedSize: part.size });
    if (!hasAspectRatio(tile.fullSize, part.size)) throw createShapeError(url, tile.fullSize, part.size);
    return tile;
  };
  const { image: firstTile, variant } = await tryVariants(variants, (candidate) =>
    fetchTile(firstPart, candidate, options),
  );
  const measurement = measureScale(plan, firstPart, firstTile);
  const scale = Math.min(measurement.scale, computeTargetScale(region, maxPixels));
  const size = { width: Math.ceil(region.width * scale), height: Math.ceil(region.height * scale) };
  // Each tile is scaled as it arrives, so memory is proportional to `maxPixels`, not to the full image.
  const raster = createWhiteRaster(fitArea(size, maxPixels), channels);
  const scaleX = raster.width / region.width;
  const scaleY = raster.height / region.height;
  const pasteTile = ({ box }: ImagePart, tile: DownloadedImage): Promise<void> =>
    pasteRaster(raster, tile.raster, {
      x: (box.x - region.x) * scaleX,
      y: (box.y - region.y) * scaleY,
      width: box.width * scaleX,
      height: box.height * scaleY,
    });
  await pasteTile(firstPart, firstTile);

  const retryingOptions = { ...options, maxAttempts: undefined, maxTruncatedAttempts: undefined };
  await runUntilFirstError(otherParts, async (part) => {
    try {
      // The server has just sent a neighbouring tile, so even a 404 is tried twice.
      const { image: tile } = await tryVariants([variant, variant], (same) => fetchTile(part, same, retryingOptions));
      await pasteTile(part, tile);
    } catch (error) {
      if (error instanceof WrongShapeError || !isRejectedRequest(error)) throw error;
      throw new MissingTileError('remote', `A tile of the image is missing. ${error.message}`);
    }
  });
  return { raster, ...measurement };
}

function measureScale(plan: RequestPlan, { box }: ImagePart, image: DownloadedImage): Omit<FetchedRegion, 'raster'> {
  const scale = Math.min(plan.scale, Math.sqrt(getArea(image.fullSize) / getArea(box)));
  return { scale, isDegraded: image.isRedirected && scale < REDUCED_SCALE_RATIO * plan.scale };
}

/** Tries each variant while the server rejects the syntax. If all fail, the first error is thrown. */
async function tryVariants(
  variants: UrlVariant[],
  request: (variant: UrlVariant) => Promise<DownloadedImage>,
): Promise<{ image: DownloadedImage; variant: UrlVariant }> {
  let firstError: unknown;
  for (const variant of variants) {
    try {
      return { image: await request(variant), variant };
    } catch (error) {
      if (!(error instanceof RequestError && SYNTAX_STATUSES.includes(error.details.status ?? 0))) throw error;
      firstError ??= error;
    }
  }
  throw firstError;
}

/** Starts no task after an error, and waits for the running ones before it rejects. */
async function runUntilFirstError(parts: ImagePart[], task: (part: ImagePart) => Promise<void>): Promise<void> {
  const queue = new PQueue({ concurrency: TILE_CONCURRENCY });
  const errors: unknown[] = [];
  await queue.addAll(
    parts.map((part) => async () => errors.length > 0 || task(part).catch((error) => errors.push(error))),
  );
  if (errors.length > 0) throw errors[0];
}

/** Tolerates 2%, plus rounding by a pixel on each axis, which matters for a narrow edge tile. */
function hasAspectRatio(actual: Size, expected: Size): boolean {
  const crossDifference = Math.abs(actual.width * expected.height - actual.height * expected.width);
  return crossDifference <= 0.02 * actual.width * expected.height + 1.5 * (expected.width + expected.height);
}

const createShapeError = (url: string, actual: Size, expected: Size): WrongShapeError =>
  new WrongShapeError(
    'remote',
    `${url} returned ${actual.width} × ${actual.height} pixels instead of ${expected.width} × ${expected.height}: ` +
      'the image is rotated or shows another region, so its words cannot be located on the canvas. Tell the library.',
  );
