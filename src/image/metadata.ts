import { readFile } from 'node:fs/promises';
import sharp, { type Metadata, type Sharp, type SharpOptions } from 'sharp';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import type { Size } from '../geometry/box.ts';
import { type BinaryInput, openByteSource } from '../util/byte-source.ts';
import { type ContentType, detectContentType, isImageType, isSupportedImageType } from '../util/content-type.ts';
import { toNativePath } from '../util/file-names.ts';
import { assertPixelCount, throwDecodeError } from './image-errors.ts';
import { readJpeg2000Header } from './jpeg2000-header.ts';
import { readPixelAspectRatio, toPixelAspectRatio } from './pixel-aspect.ts';

export interface ImageMetadata {
  contentType: ContentType;
  storedSize: Size;
  /** The size after the EXIF orientation has been applied. */
  uprightSize: Size;
  /** The EXIF orientation exchanges the axes. */
  isTransposed: boolean;
  /** The height of a stored pixel divided by its width. */
  pixelAspectRatio: number;
  /** The sample format and colour space, as libvips names them. */
  depth: Metadata['depth'];
  space: Metadata['space'];
  hasAlpha: boolean;
}

/** Reads only the header. Throws for an unsupported format, and for an image above the pixel limit. */
export async function readImageMetadata(input: BinaryInput, pageIndex?: number): Promise<ImageMetadata> {
  const contentType = detectContentType(input);
  assertSupportedType(contentType);
  const metadata =
    contentType === 'JPEG 2000' ? readJpeg2000Metadata(input) : await readSharpMetadata(input, contentType, pageIndex);
  assertPixelCount(metadata.storedSize);
  return metadata;
}

/** Opens an image in any supported format except JPEG 2000. */
export async function openWithSharp(input: BinaryInput, options: SharpOptions): Promise<Sharp> {
  const contentType = detectContentType(input);
  const nativePath = typeof input === 'string' ? toNativePath(input) : undefined;
  // sharp accepts only UTF-8 paths. libvips caches WebP and GIF files by path, and so would miss that one was replaced.
  const needsBytes = nativePath instanceof Buffer || contentType === 'WebP' || contentType === 'GIF';
  return sharp(nativePath && needsBytes ? await readFile(nativePath) : input, {
    limitInputPixels: LIMITS.imagePixels,
    failOn: 'error',
    // By default libtiff may allocate 50 MB, which rejects valid files with one large strip or Photoshop layer data.
    unlimited: contentType === 'TIFF',
    ...options,
  });
}

async function readSharpMetadata(input: BinaryInput, contentType: ContentType, page?: number): Promise<ImageMetadata> {
  const image = await openWithSharp(input, { limitInputPixels: false, page });
  const {
    width,
    height,
    autoOrient,
    orientation = 1,
    depth,
    space,
    exif,
    hasAlpha,
  } = await image.metadata().catch(throwDecodeError);
  return {
    contentType,
    storedSize: { width, height },
    uprightSize: autoOrient,
    isTransposed: isTransposingOrientation(orientation),
    pixelAspectRatio: readPixelAspectRatio(input, { contentType, pageIndex: page, exif }),
    depth,
    space,
    hasAlpha,
  };
}

/** EXIF orientations 5 to 8 include a rotation by 90 degrees. */
export const isTransposingOrientation = (orientation: number): boolean => orientation >= 5 && orientation <= 8;

/** `depth`, `space` and `hasAlpha` describe the output of `decodeJpeg2000`. */
function readJpeg2000Metadata(input: BinaryInput): ImageMetadata {
  using source = openByteSource(input);
  const { width, height, resolution, componentCount } = readJpeg2000Header(source);
  return {
    contentType: 'JPEG 2000',
    storedSize: { width, height },
    uprightSize: { width, height },
    isTransposed: false,
    pixelAspectRatio: toPixelAspectRatio(...resolution),
    hasAlpha: false,
    depth: 'uchar',
    space: componentCount > 2 ? 'srgb' : 'b-w',
  };
}

function assertSupportedType(contentType: ContentType): void {
  if (isSupportedImageType(contentType)) return;
  throw new Fault(
    'input',
    isImageType(contentType)
      ? `The image format ${contentType} is not supported. Convert the file to JPEG, PNG or TIFF.`
      : `The image cannot be decoded: it holds ${contentType}, not JPEG, PNG, TIFF, JPEG 2000 or WebP.`,
  );
}
