import { Fault, getErrorMessage } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { getArea, type Size } from '../geometry/box.ts';

/** libtiff's and libvips' messages for a valid file that uses an encoding which they do not implement. */
const UNSUPPORTED_ENCODING = /unsupported|samples out of range|not (configured|implemented|supported)/i;

/** The data has an image signature, but is truncated or corrupt. Downloading it again may succeed. */
export class DamagedImageError extends Fault {
  readonly reason: string;

  constructor(reason: string) {
    super('input', `The image cannot be decoded: it is damaged or truncated (${reason}).`);
    this.reason = reason;
  }
}

/** Converts a decoder's error to a `Fault`. */
export function throwDecodeError(error: unknown): never {
  if (error instanceof Fault) throw error;
  const reason = getErrorMessage(error).split('\n')[0].trim();
  if (!UNSUPPORTED_ENCODING.test(reason)) throw new DamagedImageError(reason);
  throw new Fault('input', `The image's encoding is not supported (${reason}). Convert it to PNG or an LZW TIFF.`);
}

export function assertPixelCount(size: Size): void {
  if (getArea(size) <= LIMITS.imagePixels) return;
  throw new Fault(
    'limit',
    `The image has ${size.width} × ${size.height} pixels, more than the limit of ` +
      `${LIMITS.imagePixels / 1e6} million. Use a smaller copy.`,
  );
}

export function assertPageCount(pageCount: number, path: string): void {
  if (pageCount <= LIMITS.canvases) return;
  throw new Fault('limit', `${path} has ${pageCount} pages, more than the limit of ${LIMITS.canvases}. Split it.`);
}
