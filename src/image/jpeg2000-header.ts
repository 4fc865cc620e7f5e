// Parses the JP2 container (ISO/IEC 15444-1, annex I) and the main header of the codestream (annex A).
import type { Size } from '../geometry/box.ts';
import type { ByteSource } from '../util/byte-source.ts';
import { DamagedImageError } from './image-errors.ts';

const START_OF_CODESTREAM = 0xff4fff51;
const CODING_STYLE_MARKER = 0xff52;
const CMYK_COLOUR_SPACE = 12;
/** Bounds the number of boxes and marker segments that are visited. */
const MAX_SEGMENTS = 1024;

export interface Jpeg2000Header extends Size {
  componentCount: number;
  /** An alpha component follows the grey or RGB components. */
  hasAlpha: boolean;
  /** The image can be decoded at a reduction of 2ⁿ for n up to this value. */
  maxReductionLevel: number;
  /** The horizontal and vertical resolution, in any common unit. */
  resolution: [number, number];
  codestreamOffset: number;
}

interface Jp2Box {
  type: string;
  /** The offsets of the box's content. */
  start: number;
  end: number;
}

export function readJpeg2000Header(source: ByteSource): Jpeg2000Header {
  const isBareCodestream = readExactly(source, 0, 4).readUInt32BE() === START_OF_CODESTREAM;
  const boxes = isBareCodestream ? [] : listBoxes(source, 0, source.byteLength, 0);
  const findBox = (type: string): Jp2Box | undefined => boxes.find((box) => box.type === type);
  const codestream = isBareCodestream ? { start: 0, end: source.byteLength } : findBox('jp2c');
  if (!codestream) throw new DamagedImageError('the JPEG 2000 file has no codestream');
  if (codestream.end > source.byteLength) throw new DamagedImageError('the JPEG 2000 codestream is incomplete');

  const siz = readExactly(source, codestream.start, 42);
  const left = siz.readUInt32BE(16);
  const top = siz.readUInt32BE(20);
  const width = siz.readUInt32BE(8) - left;
  const height = siz.readUInt32BE(12) - top;
  if (siz.readUInt32BE(0) !== START_OF_CODESTREAM || width <= 0 || height <= 0) {
    throw new DamagedImageError('the JPEG 2000 codestream has no valid SIZ segment');
  }
  const componentCount = siz.readUInt16BE(40);
  const colour = findBox('colr');
  const isCmyk = colour && readExactly(source, colour.start, 7).readUInt32BE(3) === CMYK_COLOUR_SPACE;
  const resolution = findBox('resc') ?? findBox('resd');
  return {
    width,
    height,
    componentCount,
    hasAlpha: componentCount === 2 || (componentCount === 4 && !isCmyk),
    // The decoder computes reduced sizes as if the image had no offset on the reference grid.
    maxReductionLevel: left === 0 && top === 0 ? readDecompositionLevels(source, codestream.start) : 0,
    resolution: resolution ? parseResolution(readExactly(source, resolution.start, 10)) : [1, 1],
    codestreamOffset: codestream.start,
  };
}

/** Lists the boxes between two offsets, with the content of the header and resolution superboxes. */
function listBoxes(source: ByteSource, start: number, end: number, depth: number): Jp2Box[] {
  const boxes: Jp2Box[] = [];
  for (let offset = start; offset + 8 <= end && boxes.length < MAX_SEGMENTS; ) {
    const header = readExactly(source, offset, 8);
    const type = header.toString('latin1', 4, 8);
    // A length of 1 announces a 64-bit length, and 0 means that the box extends to the end.
    const isLong = header.readUInt32BE() === 1;
    const length = isLong ? Number(readExactly(source, offset + 8, 8).readBigUInt64BE()) : header.readUInt32BE();
    const box = { type, start: offset + (isLong ? 16 : 8), end: length === 0 ? end : offset + length };
    boxes.push(box);
    if (type === 'jp2c') break;
    if (type === ['jp2h', 'res '][depth]) boxes.push(...listBoxes(source, box.start, box.end, depth + 1));
    offset = Math.max(box.start, box.end);
  }
  return boxes;
}

function readDecompositionLevels(source: ByteSource, codestreamOffset: number): number {
  let offset = codestreamOffset + 2;
  for (let segmentIndex = 0; segmentIndex < MAX_SEGMENTS; segmentIndex++) {
    const segment = readExactly(source, offset, 10);
    if (segment.readUInt16BE(0) === CODING_STYLE_MARKER) return segment[9];
    offset += 2 + segment.readUInt16BE(2);
  }
  throw new DamagedImageError('the JPEG 2000 codestream has no COD segment');
}

/** The box holds the vertical and horizontal fractions, followed by their decimal exponents. */
const parseResolution = (box: Buffer): [number, number] => [
  (box.readUInt16BE(4) / box.readUInt16BE(6)) * 10 ** box.readInt8(9),
  (box.readUInt16BE(0) / box.readUInt16BE(2)) * 10 ** box.readInt8(8),
];

function readExactly(source: ByteSource, offset: number, length: number): Buffer {
  const bytes = source.read(offset, length);
  if (bytes.length < length) throw new DamagedImageError('the JPEG 2000 header is incomplete');
  return bytes;
}
