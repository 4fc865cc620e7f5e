import { type BinaryInput, openByteSource } from './byte-source.ts';

const SIGNATURE_BYTES = 1024;

const SUPPORTED_IMAGE_SIGNATURES = {
  JPEG: /^\xff\xd8\xff/,
  PNG: /^\x89PNG/,
  TIFF: /^(II[*+]\0|MM\0[*+])/,
  WebP: /^RIFF.{4}WEBP/s,
  GIF: /^GIF8/,
  AVIF: /^.{4}ftypavi/s,
  'JPEG 2000': /^(.{4}jP {2}|\xff\x4f\xff\x51)/s,
};

const UNSUPPORTED_IMAGE_SIGNATURES = {
  HEIC: /^.{4}ftyp(hei|hev|mif|msf)/s,
  BMP: /^BM.{12}[\f(48@l|]\0{3}/s,
  'JPEG XL': /^(\xff\n|.{4}JXL )/s,
  'JPEG XR': /^II\xbc/,
  Photoshop: /^8BPS/,
  DjVu: /^AT&TFORM/,
  Netpbm: /^P[1-7]\s+[#\dW]/,
  JBIG2: /^\x97JB2/,
};

/** Patterns for the first bytes, decoded as Latin-1, in order of precedence. */
const SIGNATURES = {
  ...SUPPORTED_IMAGE_SIGNATURES,
  ...UNSUPPORTED_IMAGE_SIGNATURES,
  'UTF-16 text': /^(\xff\xfe|\xfe\xff)/,
  JSON: /^(\xef\xbb\xbf)?\s*[[{]/,
  HTML: /^(\xef\xbb\xbf)?\s*(<[?!].*?)?<(!doctype html|html|head|body|script|meta|title|div|h1|p)[\s>]/is,
  XML: /^(\xef\xbb\xbf)?\s*</,
  PDF: /%PDF-/,
  nothing: /^\s*$/,
};

/** The values are worded for use in error messages. */
export type ContentType = keyof typeof SIGNATURES | 'unknown data';

export const isSupportedImageType = (type: ContentType): boolean => type in SUPPORTED_IMAGE_SIGNATURES;

export const isImageType = (type: ContentType): boolean =>
  isSupportedImageType(type) || type in UNSUPPORTED_IMAGE_SIGNATURES;

/** Detects the type from the leading bytes, because file extensions and Content-Type headers are often wrong. */
export function detectContentType(input: BinaryInput): ContentType {
  using source = openByteSource(input);
  const prefix = source.read(0, SIGNATURE_BYTES).toString('latin1');
  const match = Object.entries(SIGNATURES).find(([, signature]) => signature.test(prefix));
  return (match?.[0] ?? 'unknown data') as ContentType;
}
