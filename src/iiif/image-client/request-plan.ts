// Plans the Image API requests that deliver a region at a target resolution, within a service's level and limits.
import { LIMITS } from '../../domain/limits.ts';
import type { ImageInfo } from '../../domain/source.ts';
import { type Box, formatXywh, getArea, getBottom, getRight, type Size } from '../../geometry/box.ts';

/** This fraction of the target width is recognised as accurately as all of it, and is often far cheaper to fetch. */
export const SUFFICIENT_SCALE_RATIO = 0.8;
/** The JPEG format's maximum width and height. */
export const MAX_JPEG_SIDE = 65_500;
/** The cost of one request to a server, in pixels. It decides between one large image and many tiles. */
const REQUEST_COST_PIXELS = 150_000;
/** The tiling for a service that supports any region but lists no tiles. */
const DEFAULT_TILE_SIDE = 1024;
const DEFAULT_SCALE_FACTORS = [1, 2, 4, 8, 16, 32, 64];
const MAX_TILINGS = 64;

/** One request: a box of the full image, and the size to which it is scaled. */
export interface ImagePart {
  box: Box;
  size: Size;
}

/** One way to fetch a region. The parts cover the region, and may extend beyond it. */
export interface RequestPlan {
  /** A custom size, one of `info.sizes`, the size `max` or `full`, or tiles. */
  kind: 'scaled' | 'listed' | 'largest' | 'tiles';
  /** The delivered width divided by the width in the full image. */
  scale: number;
  parts: ImagePart[];
}

/** A server that declares the wrong API version accepts only another version's syntax for the size or quality. */
export interface UrlVariant {
  useAlternateSize?: boolean;
  useAlternateQuality?: boolean;
}

export const computeTargetScale = (region: Size, maxPixels: number): number =>
  Math.min(1, Math.sqrt(maxPixels / getArea(region)));

/** Returns the plans in order of preference: those of sufficient scale by cost, then the others by scale. */
export function planRequests(info: ImageInfo, region: Box, maxPixels: number): RequestPlan[] {
  const targetScale = computeTargetScale(region, maxPixels);
  const fullBox = { x: 0, y: 0, width: info.width, height: info.height };
  const planFullRegion = (kind: RequestPlan['kind'], size: Size): RequestPlan => ({
    kind,
    scale: size.width / info.width,
    parts: [{ box: fullBox, size }],
  });
  // At level 0, `max` may be the only size, and the server reduces it to its limits.
  const largestSize = info.level === 0 ? fitWithinLimits(info, fullBox, 1) : { width: info.width, height: info.height };
  const scaledSize = info.level > 0 ? fitWithinLimits(info, region, targetScale) : undefined;
  const listedSizes = info.sizes.filter((size) => size.width < info.width && size.height <= info.height);
  const candidates: (RequestPlan | undefined)[] = [
    scaledSize && {
      kind: 'scaled',
      scale: scaledSize.width / region.width,
      parts: [{ box: region, size: scaledSize }],
    },
    ...listedSizes.map((size) => planFullRegion('listed', size)),
    largestSize && planFullRegion('largest', largestSize),
    ...listTilings(info).map(({ tileSize, scaleFactor }) => planTiles(info, region, tileSize, scaleFactor)),
  ];
  const plans = candidates
    .filter((plan) => plan !== undefined)
    .filter((plan) => plan.parts.every(({ size }) => isWithinLimits(info, size)));

  const isSufficient = (plan: RequestPlan): boolean => plan.scale >= SUFFICIENT_SCALE_RATIO * targetScale;
  const computeCost = (plan: RequestPlan): number =>
    plan.parts.reduce((total, { size }) => total + getArea(size) + REQUEST_COST_PIXELS, 0);
  const isExact = (plan: RequestPlan): boolean =>
    plan.kind === 'scaled' || (plan.kind === 'largest' && plan.scale === targetScale);
  const rankedPlans = [
    ...plans
      .filter(isSufficient)
      .sort((a, b) => Number(isExact(b)) - Number(isExact(a)) || computeCost(a) - computeCost(b)),
    ...plans.filter((plan) => !isSufficient(plan)).sort((a, b) => b.scale - a.scale || computeCost(a) - computeCost(b)),
  ];
  // After a server rejects one plan, the next is of another kind, not another listed size.
  const isEquivalent = (a: RequestPlan, b: RequestPlan): boolean =>
    (a.kind === b.kind && isSufficient(a) === isSufficient(b)) ||
    buildRequestUrl(info, a, a.parts[0]) === buildRequestUrl(info, b, b.parts[0]);
  return rankedPlans.filter(
    (plan, index) => !rankedPlans.slice(0, index).some((earlier) => isEquivalent(earlier, plan)),
  );
}

export function buildRequestUrl(
  info: ImageInfo,
  plan: RequestPlan,
  { box, size }: ImagePart,
  variant: UrlVariant = {},
): string {
  const invertIf = (value: boolean, shouldInvert?: boolean): boolean => (shouldInvert ? !value : value);
  const isFullRegion = box.width === info.width && box.height === info.height;
  const isUnscaled = isFullRegion && size.width === info.width;
  // Version 2.1 has `max` too, and requires it where the limits forbid `full`.
  const maxKeyword = invertIf(info.version === 3 || !isUnscaled, variant.useAlternateSize) ? 'max' : 'full';
  // A static server has only the canonical form, which is `w,h` in version 3. Every level 1 server accepts `w,`.
  const includesHeight = invertIf(info.version === 3 && plan.kind !== 'scaled', variant.useAlternateSize);
  const sizeText =
    isUnscaled || plan.kind === 'largest' ? maxKeyword : `${size.width},${includesHeight ? size.height : ''}`;
  const quality = invertIf(info.version === 1, variant.useAlternateQuality) ? 'native' : 'default';
  return `${info.base}/${isFullRegion ? 'full' : formatXywh(box)}/${sizeText}/0/${quality}.jpg`;
}

function isWithinLimits(info: ImageInfo, size: Size): boolean {
  const { maxWidth = Infinity, maxHeight = Infinity, maxArea = Infinity } = info;
  return size.width <= maxWidth && size.height <= maxHeight && getArea(size) <= Math.min(maxArea, LIMITS.imagePixels);
}

/** Returns the size of `region` at `targetScale`, or at the largest scale that the service allows. */
function fitWithinLimits(info: ImageInfo, region: Size, targetScale: number): Size | undefined {
  const { maxWidth = MAX_JPEG_SIDE, maxHeight = MAX_JPEG_SIDE, maxArea = Infinity } = info;
  const scale = Math.min(
    targetScale,
    maxWidth / region.width,
    maxHeight / region.height,
    Math.sqrt(maxArea / getArea(region)),
  );
  // The server computes the height, and may round it up past a limit.
  const maxSafeWidth = Math.floor((maxHeight * region.width) / region.height);
  for (let width = Math.min(maxSafeWidth, Math.floor(region.width * scale + 1e-6)); width > 0; width--) {
    const size = { width, height: Math.ceil((width * region.height) / region.width) };
    if (getArea(size) <= maxArea) return size;
  }
  return undefined;
}

function listTilings(info: ImageInfo): { tileSize: Size; scaleFactor: number }[] {
  const { maxWidth = Infinity, maxHeight = Infinity, maxArea = Infinity } = info;
  const side = Math.min(DEFAULT_TILE_SIDE, maxWidth, maxHeight, Math.floor(Math.sqrt(maxArea)));
  const listedTiles = info.tiles.filter((tile) => info.level === 0 || isWithinLimits(info, tile));
  const defaultTiles = info.level > 0 ? [{ width: side, height: side, scaleFactors: DEFAULT_SCALE_FACTORS }] : [];
  return (listedTiles.length > 0 ? listedTiles : defaultTiles)
    .flatMap((tileSize) => tileSize.scaleFactors.map((scaleFactor) => ({ tileSize, scaleFactor })))
    .slice(0, MAX_TILINGS);
}

/** Computes the tiles that intersect a region, as in appendix A of the Image API. */
function planTiles(info: ImageInfo, region: Box, tileSize: Size, scaleFactor: number): RequestPlan | undefined {
  const stepX = tileSize.width * scaleFactor;
  const stepY = tileSize.height * scaleFactor;
  const left = region.x - (region.x % stepX);
  const top = region.y - (region.y % stepY);
  const tileCount = Math.ceil((getRight(region) - left) / stepX) * Math.ceil((getBottom(region) - top) / stepY);
  if (tileCount > LIMITS.tilesPerImage) return undefined;
  const parts: ImagePart[] = [];
  for (let y = top; y < getBottom(region); y += stepY) {
    for (let x = left; x < getRight(region); x += stepX) {
      const box = { x, y, width: Math.min(stepX, info.width - x), height: Math.min(stepY, info.height - y) };
      parts.push({
        box,
        size: { width: Math.ceil(box.width / scaleFactor), height: Math.ceil(box.height / scaleFactor) },
      });
    }
  }
  return { kind: 'tiles', scale: 1 / scaleFactor, parts };
}
