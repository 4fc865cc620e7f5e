// sharp reports only the horizontal resolution, so the vertical one is read from the headers here.
import { type BinaryInput, type ByteSource, openByteSource } from '../util/byte-source.ts';
import type { ContentType } from '../util/content-type.ts';
import { readTiffDirectories } from './tiff-directories.ts';

/** Fax modes reach 408 × 98 dpi. A larger ratio is a wrong header, and one within the tolerance is rounding. */
const MAX_RATIO = 4.5;
const TOLERANCE_RATIO = 1.05;
/** The number of PNG chunks that are searched for pHYs. */
const MAX_CHUNKS = 256;

type Resolution = [horizontal?: number, vertical?: number];

interface ImageHeader {
  contentType: ContentType;
  pageIndex?: number;
  /** The EXIF block of a JPEG or PNG, as sharp returns it. */
  exif?: Buffer;
}

/** Returns the height of a stored pixel divided by its width: about 2 for a standard fax, and 1 by default. */
export function readPixelAspectRatio(input: BinaryInput, { contentType, pageIndex = 0, exif }: ImageHeader): number {
  using source = openByteSource(input);
  const resolutions = [
    contentType === 'TIFF' && readTiffResolution(source, pageIndex),
    contentType === 'PNG' && readPngResolution(source),
    contentType === 'JPEG' && readJfifResolution(source),
    exif && readTiffResolution(openByteSource(exif.subarray(exif.indexOf('Exif\0\0') === 0 ? 6 : 0)), 0),
  ];
  const [horizontal = 1, vertical = 1] = resolutions.find(Boolean) || [];
  return toPixelAspectRatio(horizontal, vertical);
}

export function toPixelAspectRatio(horizontalResolution: number, verticalResolution: number): number {
  const ratio = horizontalResolution / verticalResolution;
  const magnitude = Math.max(ratio, 1 / ratio);
  return magnitude > TOLERANCE_RATIO && magnitude <= MAX_RATIO ? ratio : 1;
}

function readTiffResolution(source: ByteSource, pageIndex: number): Resolution | undefined {
  const directory = readTiffDirectories(source).drop(pageIndex).next().value;
  return directory?.xResolution && directory.yResolution ? [directory.xResolution, directory.yResolution] : undefined;
}

function readPngResolution(source: ByteSource): Resolution | undefined {
  let offset = 8;
  for (let chunkIndex = 0; chunkIndex < MAX_CHUNKS; chunkIndex++) {
    const chunk = source.read(offset, 16);
    const type = chunk.toString('latin1', 4, 8);
    if (chunk.length < 16 || type === 'IDAT') break;
    if (type === 'pHYs') return [chunk.readUInt32BE(8), chunk.readUInt32BE(12)];
    offset += 12 + chunk.readUInt32BE(0);
  }
  return undefined;
}

/** JFIF requires its APP0 segment directly after the start-of-image marker. */
function readJfifResolution(source: ByteSource): Resolution | undefined {
  const header = source.read(0, 18);
  if (header.length < 18 || header.toString('latin1', 6, 11) !== 'JFIF\0') return undefined;
  return [header.readUInt16BE(14), header.readUInt16BE(16)];
}
