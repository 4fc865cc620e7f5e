// Reads the tags that sharp does not expose from the image file directories (IFDs) of TIFF 6.0 and BigTIFF files.
import { LIMITS } from '../domain/limits.ts';
import type { ByteSource } from '../util/byte-source.ts';

const TAG_NAMES = {
  254: 'newSubfileType',
  255: 'subfileType',
  256: 'width',
  257: 'height',
  274: 'orientation',
  282: 'xResolution',
  283: 'yResolution',
  297: 'pageNumber',
  322: 'tileWidth',
} as const;

/** The first value of each tag that is present. An IFD that cannot be read has no tags. */
export type TiffDirectory = Partial<Record<(typeof TAG_NAMES)[keyof typeof TAG_NAMES], number>>;

/** The size in bytes of the field types BYTE, SHORT, LONG, RATIONAL and LONG8. */
const FIELD_BYTES: Record<number, number | undefined> = { 1: 1, 3: 2, 4: 4, 5: 8, 16: 8 };
const RATIONAL = 5;
const BIG_TIFF_VERSION = 43;
/** libtiff rejects an IFD with more entries. */
const MAX_ENTRIES = 4096;
/** Every page may be followed by a preview or pyramid levels. */
const MAX_DIRECTORIES = 10 * LIMITS.canvases;

/** Yields the IFDs in file order. It stops at a cycle, and after an IFD that lies beyond the end of the data. */
export function* readTiffDirectories(source: ByteSource): Generator<TiffDirectory> {
  const header = source.read(0, 16);
  const isLittleEndian = header[0] === 0x49;
  const toInteger = (bytes: Buffer, offset: number, length: number): number => {
    const field = [...bytes.subarray(offset, offset + length)];
    return (isLittleEndian ? field.reverse() : field).reduce((value, byte) => 256 * value + byte, 0);
  };
  const isBigTiff = toInteger(header, 2, 2) === BIG_TIFF_VERSION;
  const offsetBytes = isBigTiff ? 8 : 4;
  const countBytes = isBigTiff ? 8 : 2;
  const entryBytes = 4 + 2 * offsetBytes;

  const readFirstValue = (entry: Buffer): number | undefined => {
    const type = toInteger(entry, 2, 2);
    const fieldBytes = FIELD_BYTES[type];
    if (!fieldBytes) return undefined;
    const valueField = entry.subarray(4 + offsetBytes);
    const isInline = fieldBytes * toInteger(entry, 4, offsetBytes) <= offsetBytes;
    const value = isInline ? valueField : source.read(toInteger(valueField, 0, offsetBytes), fieldBytes);
    return type === RATIONAL ? toInteger(value, 0, 4) / toInteger(value, 4, 4) : toInteger(value, 0, fieldBytes);
  };

  const visitedOffsets = new Set<number>();
  let offset = toInteger(header, offsetBytes, offsetBytes);
  while (offset > 0 && !visitedOffsets.has(offset) && visitedOffsets.size < MAX_DIRECTORIES) {
    visitedOffsets.add(offset);
    const entryCount = toInteger(source.read(offset, countBytes), 0, countBytes);
    const tableBytes = Math.min(entryCount, MAX_ENTRIES) * entryBytes;
    const table = source.read(offset + countBytes, tableBytes + offsetBytes);
    if (entryCount === 0 || entryCount > MAX_ENTRIES || table.length < tableBytes) return yield {};
    const directory: TiffDirectory = {};
    for (let start = 0; start < tableBytes; start += entryBytes) {
      const name = TAG_NAMES[toInteger(table, start, 2) as keyof typeof TAG_NAMES];
      if (name) directory[name] = readFirstValue(table.subarray(start, start + entryBytes));
    }
    yield directory;
    offset = toInteger(table, tableBytes, offsetBytes);
  }
}
