// Loads one image of a canvas: from its Image API service, its own URL or a local file.
import { Fault } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import type { ImageInfo, ImageService, SourceImage } from '../../domain/source.ts';
import { type Box, fitArea, getArea, isKnownSize, type Size, scaleBox } from '../../geometry/box.ts';
import type { DecodeOptions } from '../../image/decode.ts';
import { decodeFilePage } from '../../image/image-file.ts';
import type { Raster } from '../../image/raster.ts';
import { RequestError } from '../../net/request-error.ts';
import { resolveRegion } from '../parse/image-region.ts';
import { buildFullImageUrl, getServiceBaseUrl, parseImageInfo } from '../parse/image-service.ts';
import { parseJsonObject, toResources } from '../parse/json.ts';
import { downloadImage, type ImageLoadOptions } from './download.ts';
import { isRejectedRequest, isSideways, REDUCED_SCALE_RATIO, WrongShapeError } from './execute-plan.ts';
import { fetchRegion } from './fetch-region.ts';
import { isFileUrl, withLocalFile } from './local-files.ts';
import { computeTargetScale, planRequests, SUFFICIENT_SCALE_RATIO } from './request-plan.ts';

/** Below this pixel count, a page of ordinary writing has too few pixels for each character. */
const MIN_PAGE_PIXELS = 1_000_000;
/** A higher resolution is worth another request if it has this many times the pixels. */
export const MIN_RESOLUTION_GAIN = 1.3;

const DEGRADED_WARNING = 'The library redirected to a degraded copy of a restricted image. Pass a token with --header.';

/** One image of a canvas, cropped but not yet rotated or positioned. */
export interface LoadedImage {
  raster: Raster;
  /** The source's description, updated with the measured size and the service's info.json. */
  image: SourceImage;
  hasHigherResolution: boolean;
  warnings: string[];
}

export interface SourceImageOptions extends ImageLoadOptions {
  /** The aspect ratio that the canvas implies for the uncropped image, if it is known. */
  expectedSize?: Size;
}

interface ServiceDescription {
  info: ImageInfo;
  /** The request for info.json was redirected to a reduced version of a restricted image. */
  isDegraded: boolean;
}

export async function loadSourceImage(image: SourceImage, options: SourceImageOptions): Promise<LoadedImage> {
  const loaded = image.service
    ? await loadWithFallback(image, image.service, options)
    : await loadFromUrl(image, options);
  const { width, height } = loaded.raster;
  const isRemotePage = !image.region && !image.target && !isFileUrl(image.url);
  if (
    isRemotePage &&
    !loaded.hasHigherResolution &&
    width * height < Math.min(MIN_PAGE_PIXELS, options.maxPixels / 2)
  ) {
    loaded.warnings.push(`The image is small (${width} × ${height} pixels), so it may be read badly.`);
  }
  return loaded;
}

/** The service is tried first, because an image's own URL is often a small copy. */
async function loadWithFallback(
  image: SourceImage,
  { id, version, level }: ImageService,
  options: SourceImageOptions,
): Promise<LoadedImage> {
  const service = { id, version, level };
  let description: ServiceDescription | undefined;
  try {
    description = await fetchDescription(service, image, options);
    return await loadFromService(image, service, description, options);
  } catch (serviceError) {
    if (!(serviceError instanceof Fault)) throw serviceError;
    if (description && (!isRejectedRequest(serviceError) || serviceError.details.isBotChallenge)) throw serviceError;
    // The service may have just returned this very URL truncated.
    const isTruncated = serviceError instanceof RequestError && serviceError.details.isTruncated;
    const isSameRequest = description && isTruncated && image.url.startsWith(`${description.info.base}/`);
    const urls = description ? [isSameRequest ? '' : image.url] : guessImageUrls(image, service, options.maxPixels);
    const fallbackOptions = description ? { ...options, maxAttempts: 1 } : options;
    const loaded = await loadLargestCopy([...new Set(urls)].filter(Boolean), image, fallbackOptions).catch(
      (fallbackError: unknown) => {
        throw description && fallbackError instanceof Fault ? serviceError : fallbackError;
      },
    );
    if (!loaded) throw serviceError;
    loaded.image.service = { ...service, failed: true };
    loaded.warnings.unshift(`The image service failed, so a plain image was read. ${serviceError.message}`);
    return loaded;
  }
}

/** Returns the URLs to try when a service has no usable info.json. */
function guessImageUrls(image: SourceImage, service: ImageService, maxPixels: number): string[] {
  if (getArea(image) <= LIMITS.imagePixels || service.level === 0) return [image.url, buildFullImageUrl(service)];
  // Twice the target width, because no higher resolution will be requested for small writing.
  return [buildFullImageUrl(service, fitArea(image, 4 * maxPixels).width), image.url];
}

/** Tries the next URL only while the previous one is rejected, rotated or small. */
async function loadLargestCopy(
  urls: string[],
  image: SourceImage,
  options: SourceImageOptions,
): Promise<LoadedImage | undefined> {
  const { maxPixels, expectedSize, signal } = options;
  const sufficientPixels = Math.min(maxPixels, expectedSize ? getArea(expectedSize) / 2 : MIN_PAGE_PIXELS);
  let best: LoadedImage | undefined;
  let firstError: unknown;
  for (const url of urls) {
    try {
      const loaded = await loadFromUrl({ ...image, url }, options);
      if (loaded.isSideways) throw new WrongShapeError('remote', `${url}: ${loaded.warnings[0]}`);
      if (!best || getArea(loaded.image) > getArea(best.image)) best = loaded;
      if (getArea(best.image) >= sufficientPixels) break;
    } catch (error) {
      signal?.throwIfAborted();
      firstError ??= error;
      if (!isRejectedRequest(error) || error.details.isBotChallenge) break;
    }
  }
  if (firstError && !best) throw firstError;
  return best;
}

function fetchDescription(
  service: ImageService,
  image: SourceImage,
  options: ImageLoadOptions,
): Promise<ServiceDescription> {
  const { fetcher, location, signal, onOutage } = options;
  const baseUrl = getServiceBaseUrl(service.id);
  return fetcher.get(
    `${baseUrl}/info.json`,
    { kind: 'info', source: location, maxAttempts: 3, signal, onOutage },
    ({ bytes, url, isRedirected }) => {
      const { json } = parseJsonObject(bytes, url);
      // A redirect to a stored or signed copy of the document does not change the images' base URL.
      const info = parseImageInfo(json, url.endsWith('/info.json') ? url : baseUrl, service);
      const hasLogin = toResources(json.service).some(({ profile }) => /\/auth\//.test(JSON.stringify(profile ?? '')));
      return { info, isDegraded: isRedirected && (hasLogin || info.width < REDUCED_SCALE_RATIO * image.width) };
    },
  );
}

async function loadFromService(
  image: SourceImage,
  service: ImageService,
  description: ServiceDescription,
  options: SourceImageOptions,
): Promise<LoadedImage> {
  const { info } = description;
  // A region refers to the pixels of the full image, which a degraded copy does not have.
  const region = description.isDegraded ? scaleDeclaredRegion(image, info) : resolveRegion(image.region, info);
  const { raster, scale, isDegraded } = await fetchRegion(info, region, options);
  const maxScale = planRequests(info, region, Infinity)[0]?.scale ?? 0;
  const isSufficient = scale >= SUFFICIENT_SCALE_RATIO * computeTargetScale(region, options.maxPixels);
  // Viewers build their requests from the id inside info.json.
  const isViewable = URL.parse(info.id)?.host === new URL(info.base).host;
  const warnings = description.isDegraded || isDegraded ? [DEGRADED_WARNING] : [];
  if (!isSufficient && !isDegraded) {
    warnings.push(
      `The library gave only ${raster.width} × ${raster.height} of ${region.width} × ${region.height} pixels.`,
    );
  }
  return {
    raster,
    image: {
      ...withMeasuredSize(image, info, { mayBeCopy: description.isDegraded, isViewable }),
      service: { ...service, info },
    },
    hasHigherResolution: isSufficient && maxScale ** 2 * getArea(region) > MIN_RESOLUTION_GAIN * getArea(raster),
    warnings,
  };
}

async function loadFromUrl(
  image: SourceImage,
  options: SourceImageOptions,
): Promise<LoadedImage & { isSideways: boolean }> {
  const { maxPixels, expectedSize, channels, location, signal } = options;
  const selectCrop = image.region ? (size: Size): Box => scaleDeclaredRegion(image, size) : undefined;
  const decodeOptions: DecodeOptions = { maxPixels, expectedSize, pageIndex: image.page, selectCrop, signal };
  const { raster, fullSize, isViewable, isRedirected } = isFileUrl(image.url)
    ? {
        ...(await withLocalFile(image.url, location, (path) => decodeFilePage(path, channels, decodeOptions))),
        isRedirected: false,
      }
    : await downloadImage(image.url, options, decodeOptions);
  const isRotated = expectedSize !== undefined && isSideways(fullSize, expectedSize);
  const warnings = isRedirected && getArea(fullSize) < 0.8 * getArea(image) ? [DEGRADED_WARNING] : [];
  if (isRotated) {
    warnings.unshift(
      `The image has ${fullSize.width} × ${fullSize.height} pixels, but its canvas has the opposite orientation ` +
        `(${expectedSize.width} × ${expectedSize.height}), so viewers may show the words in the wrong position.`,
    );
  }
  return {
    raster,
    image: withMeasuredSize(image, fullSize, { mayBeCopy: true, isViewable }),
    hasHigherResolution: getArea(selectCrop?.(fullSize) ?? fullSize) > MIN_RESOLUTION_GAIN * getArea(raster),
    warnings,
    isSideways: isRotated,
  };
}

/** Converts the image's region from the size that the manifest declares to the size of the actual copy. */
function scaleDeclaredRegion(image: SourceImage, actualSize: Size): Box {
  return isKnownSize(image)
    ? scaleBox(resolveRegion(image.region, image), image, actualSize)
    : resolveRegion(image.region, actualSize);
}

function withMeasuredSize(
  image: SourceImage,
  { width, height }: Size,
  { mayBeCopy, isViewable }: { mayBeCopy: boolean; isViewable: boolean },
): SourceImage {
  const { unviewable: _, ...properties } = image;
  // A region refers to the declared size, which must therefore survive the measuring of a smaller copy.
  const keepsDeclaredSize = mayBeCopy && image.region && isKnownSize(image);
  return { ...properties, ...(!keepsDeclaredSize && { width, height }), ...(!isViewable && { unviewable: true }) };
}
