import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { toNativePath } from './file-names.ts';

/** Bytes, or the path of a file that holds them. */
export type BinaryInput = Uint8Array | string;

/** Random access to encoded data, so that headers are parsed without loading a file of several gigabytes. */
export interface ByteSource extends Disposable {
  byteLength: number;
  /** Returns fewer than `length` bytes at the end of the data. */
  read(offset: number, length: number): Buffer;
}

export function openByteSource(input: BinaryInput): ByteSource {
  if (typeof input !== 'string') {
    const bytes = Buffer.from(input.buffer, input.byteOffset, input.length);
    return {
      byteLength: bytes.length,
      read: (offset, length) => bytes.subarray(offset, offset + length),
      [Symbol.dispose]: () => {},
    };
  }
  const descriptor = openSync(toNativePath(input), 'r');
  const byteLength = fstatSync(descriptor).size;
  return {
    byteLength,
    read(offset, length) {
      if (offset >= byteLength) return Buffer.alloc(0);
      const bytes = Buffer.alloc(Math.min(length, byteLength - offset));
      return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, offset));
    },
    [Symbol.dispose]: () => closeSync(descriptor),
  };
}
