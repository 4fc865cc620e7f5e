// PDFium renders a damaged image as blank or partly blank and reports no error, so images are validated separately.
import sharp from 'sharp';
import { getErrorMessage } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { DamagedImageError } from './image-errors.ts';
import { decodeJpeg2000 } from './jpeg2000.ts';
import type { PdfImage } from './pdf-images.ts';
import { createHandle, type Pdfium, readOutputBytes, readOutputValues } from './pdfium.ts';

/** libjpeg's warnings that mean lost pixels. A few extraneous bytes are padding, which many scanners write. */
const JPEG_DATA_LOSS = /premature end|bad (huffman|arithmetic)|instead of RST|\d{3,} extraneous bytes/i;
/** The products of the valid values of BitsPerComponent and of 1, 3 or 4 colour components. */
const BITS_PER_PIXEL = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
/** The line ending that some writers count in a stream's length. */
const MAX_PADDING_BYTES = 2;

/** Returns the reason why the image cannot be decoded completely, or undefined if it can. */
export async function findImageDamage(pdfium: Pdfium, page: number, image: PdfImage): Promise<string | undefined> {
  const { object, pixelSize } = image;
  const filterIndex = pdfium.FPDFImageObj_GetImageFilterCount(object) - 1;
  const filter = readOutputBytes(pdfium, (out, length) =>
    pdfium.FPDFImageObj_GetImageFilter(object, filterIndex, out, length),
  ).toString('latin1');
  if (/^(JBIG2|CCITT|CCF)/.test(filter)) {
    using bitmap = createHandle(pdfium.FPDFImageObj_GetBitmap(object), pdfium.FPDFBitmap_Destroy);
    return bitmap.pointer ? undefined : 'its bilevel data cannot be decoded';
  }
  // This applies every filter except an image codec.
  const data = readOutputBytes(pdfium, (out, length) => pdfium.FPDFImageObj_GetImageDataDecoded(object, out, length));
  if (filter.startsWith('DCT')) return findJpegDamage(data);
  if (filter.startsWith('JPX')) return findJpeg2000Damage(data);

  // FPDF_IMAGEOBJ_METADATA gives the depth after conversion to 1, 8 or 24 bits, so a lower stored depth is also valid.
  const [, , , , convertedBits] = readOutputValues(pdfium, Uint32Array, 7, (out) =>
    pdfium.FPDFImageObj_GetImageMetadata(object, page, out),
  );
  const getSurplusBytes = (bits: number): number =>
    data.length - pixelSize.height * Math.ceil((pixelSize.width * bits) / 8);
  const isComplete =
    (convertedBits > 0 && getSurplusBytes(convertedBits) >= 0) ||
    BITS_PER_PIXEL.map(getSurplusBytes).some((surplus) => surplus >= 0 && surplus <= MAX_PADDING_BYTES);
  return isComplete ? undefined : `it has ${data.length} bytes for ${pixelSize.width} × ${pixelSize.height} pixels`;
}

async function findJpegDamage(data: Buffer): Promise<string | undefined> {
  const tryDecode = async (failOn: 'warning' | 'error'): Promise<string | undefined> => {
    try {
      await sharp(data, { failOn, limitInputPixels: LIMITS.imagePixels })
        .resize(64, 64, { fit: 'fill' })
        .raw()
        .toBuffer();
      return undefined;
    } catch (error) {
      return getErrorMessage(error).split('\n')[0];
    }
  };
  const warning = await tryDecode('warning');
  return !warning || JPEG_DATA_LOSS.test(warning) ? warning : tryDecode('error');
}

/** The lowest resolution level is cheap to decode, and the decoder still parses every packet. */
const findJpeg2000Damage = (data: Buffer): Promise<string | undefined> =>
  decodeJpeg2000(data, 1 / 32).then(
    () => undefined,
    (error) => (error instanceof DamagedImageError ? error.reason : undefined),
  );
