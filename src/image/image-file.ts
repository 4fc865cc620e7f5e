import { Fault } from '../domain/errors.ts';
import type { Size } from '../geometry/box.ts';
import { type ContentType, detectContentType } from '../util/content-type.ts';
import { type DecodedImage, type DecodeOptions, decodeImage } from './decode.ts';
import { readImageMetadata } from './metadata.ts';
import { measurePdfPages, renderPdfPage } from './pdf.ts';
import type { ChannelCount } from './raster.ts';
import { measureTiffPages } from './tiff-pages.ts';

/** A size of 0 × 0 marks a damaged page, which keeps its number and fails when it is decoded. */
export interface FilePage extends Size {
  /** The zero-based page index; absent if the file is a single image. */
  page?: number;
}

/** Returns the upright size of each page of an image or PDF file. */
export async function measureFilePages(path: string, signal?: AbortSignal): Promise<FilePage[]> {
  const contentType = detectFileType(path);
  if (contentType === 'PDF') return (await measurePdfPages(path, signal)).map((size, page) => ({ ...size, page }));
  const { uprightSize } = await readImageMetadata(path);
  if (contentType !== 'TIFF') return [uprightSize];
  const pages = await measureTiffPages(path, signal);
  return pages.length > 1 || pages[0].page !== 0 ? pages : [uprightSize];
}

export async function decodeFilePage(
  path: string,
  channels: ChannelCount,
  options: DecodeOptions,
): Promise<DecodedImage> {
  return detectFileType(path) === 'PDF' ? renderPdfPage(path, channels, options) : decodeImage(path, channels, options);
}

/** A camera's raw file is a TIFF in which libvips would find only the thumbnail. */
function detectFileType(path: string): ContentType {
  if (!/\.(dng|cr[23]|nef|arw|orf|raf|rw2)$/i.test(path)) return detectContentType(path);
  throw new Fault('input', 'Camera raw images are not supported. Convert the file to JPEG, PNG or TIFF.');
}
