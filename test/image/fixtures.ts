// Builds small TIFF and PDF files with features that sharp cannot write.
import type { Size } from '../../src/geometry/box.ts';

export interface TiffPage extends Size {
  samples: Uint8Array | Uint16Array | Int16Array | Uint32Array | Float32Array | Float64Array;
  /** Further tags. An array is a RATIONAL, a Buffer is UNDEFINED data, and a number is a LONG. */
  tags?: Record<number, number | [number, number] | Buffer>;
}

/** Builds an uncompressed little-endian TIFF with one strip for each page. */
export function buildTiffFile(pages: TiffPage[]): Buffer {
  const header = Buffer.from([0x49, 0x49, 42, 0, 0, 0, 0, 0]);
  const parts: Buffer[] = [header];
  let byteLength = header.length;
  const append = (bytes: Buffer): number => {
    const offset = byteLength;
    parts.push(bytes, Buffer.alloc(bytes.length % 2));
    byteLength += bytes.length + (bytes.length % 2);
    return offset;
  };
  let nextOffsetField = header.subarray(4);
  for (const { width, height, samples, tags } of pages) {
    const samplesPerPixel = samples.length / (width * height);
    const isFloat = samples instanceof Float32Array || samples instanceof Float64Array;
    const entries = Object.entries({
      256: width,
      257: height,
      258: 8 * samples.BYTES_PER_ELEMENT,
      262: samplesPerPixel >= 3 ? 2 : 1,
      273: append(Buffer.from(samples.buffer, samples.byteOffset, samples.byteLength)),
      277: samplesPerPixel,
      278: height,
      279: samples.byteLength,
      339: isFloat ? 3 : samples instanceof Int16Array ? 2 : 1,
      ...tags,
    } as NonNullable<TiffPage['tags']>);
    const directory = Buffer.alloc(2 + 12 * entries.length + 4);
    directory.writeUInt16LE(entries.length);
    for (const [index, [tag, value]] of entries.entries()) {
      const [type, count, field] =
        typeof value === 'number'
          ? [4, 1, value]
          : Array.isArray(value)
            ? [5, 1, append(Buffer.from(Uint32Array.from(value).buffer))]
            : [7, value.length, append(value)];
      directory.writeUInt16LE(Number(tag), 2 + 12 * index);
      directory.writeUInt16LE(type, 4 + 12 * index);
      directory.writeUInt32LE(count, 6 + 12 * index);
      directory.writeUInt32LE(field, 10 + 12 * index);
    }
    nextOffsetField.writeUInt32LE(append(directory));
    nextOffsetField = directory.subarray(-4);
  }
  return Buffer.concat(parts);
}

export const buildPdfStream = (entries: string, data: string | Buffer): string =>
  `<<${entries}/Length ${data.length}>>\nstream\n${typeof data === 'string' ? data : data.toString('latin1')}\nendstream`;

/** Serialises `objects`, numbered from 1. The first must be the catalogue. */
export function buildPdfFile(objects: string[]): Buffer {
  let body = '%PDF-1.5\n';
  let crossReferences = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    crossReferences += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF`;
  return Buffer.from(body + crossReferences + trailer, 'latin1');
}
