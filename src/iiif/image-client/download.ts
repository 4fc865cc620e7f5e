import { Fault } from '../../domain/errors.ts';
import { type DecodedImage, type DecodeOptions, decodeImage } from '../../image/decode.ts';
import { DamagedImageError } from '../../image/image-errors.ts';
import type { ChannelCount } from '../../image/raster.ts';
import type { Fetcher, FetchOptions } from '../../net/fetcher.ts';
import { RequestError } from '../../net/request-error.ts';

export interface PageLoadContext extends Pick<FetchOptions, 'signal' | 'onOutage'> {
  fetcher: Fetcher;
  /** The document's URL or path, which determines whether it may name files and private addresses. */
  location: string;
}

export interface ImageLoadOptions extends PageLoadContext, Pick<FetchOptions, 'maxAttempts' | 'maxTruncatedAttempts'> {
  maxPixels: number;
  channels: ChannelCount;
  /** The same for all requests that belong to one image. */
  subject: string;
}

export interface DownloadedImage extends DecodedImage {
  /** A redirect changed the path. */
  isRedirected: boolean;
}

/** Fetches and decodes one image. It is cached only if it decodes completely, and requested again if it does not. */
export function downloadImage(
  url: string,
  options: ImageLoadOptions,
  decodeOptions: DecodeOptions,
): Promise<DownloadedImage> {
  const { fetcher, location, channels, signal } = options;
  return fetcher.get(url, { ...options, kind: 'image', source: location }, async ({ bytes, isRedirected }) => {
    try {
      return { ...(await decodeImage(bytes, channels, { ...decodeOptions, signal })), isRedirected };
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      const isTruncated = error instanceof DamagedImageError || bytes.length === 0;
      throw new RequestError(error.kind, `${url}: ${error.message}`, { isTransient: isTruncated, isTruncated });
    }
  });
}
