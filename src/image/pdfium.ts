// Loads PDFium's WebAssembly build, and manages the lifetime of its documents, pages and buffers.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { WrappedPdfiumModule } from '@embedpdf/pdfium';
import { Fault } from '../domain/errors.ts';
import { toNativePath } from '../util/file-names.ts';

/** FPDF_ERR_PASSWORD in fpdfview.h. */
const PASSWORD_ERROR = 4;

export type Pdfium = WrappedPdfiumModule;

/** A pointer into PDFium's memory, which `using` releases. It is 0 if the call that created it failed. */
export interface PdfiumHandle extends Disposable {
  pointer: number;
}

interface PdfiumRuntime {
  pdfium: Pdfium;
  /** The callback through which PDFium reads a file in blocks, so that the file is never loaded whole. */
  readBlockCallback: number;
}

let runtime: Promise<PdfiumRuntime> | undefined;

export const createHandle = (pointer: number, release: (pointer: number) => unknown): PdfiumHandle => ({
  pointer,
  [Symbol.dispose]: () => void (pointer && release(pointer)),
});

export const allocateBuffer = ({ pdfium }: Pdfium, byteLength: number): PdfiumHandle =>
  createHandle(pdfium.wasmExports.malloc(byteLength), pdfium.wasmExports.free);

/** The view is invalid after the next call into PDFium, because the memory moves when it grows. */
export const getHeap = ({ pdfium }: Pdfium): Uint8Array => (pdfium as unknown as { HEAPU8: Uint8Array }).HEAPU8;

/** Calls a function that writes `count` 32-bit values to an output parameter, and returns those values. */
export function readOutputValues(
  pdfium: Pdfium,
  ArrayType: Float32ArrayConstructor | Uint32ArrayConstructor,
  count: number,
  write: (pointer: number) => unknown,
): number[] {
  using buffer = allocateBuffer(pdfium, 4 * count);
  getHeap(pdfium).fill(0, buffer.pointer, buffer.pointer + 4 * count);
  write(buffer.pointer);
  return [...new ArrayType(getHeap(pdfium).buffer as ArrayBuffer, buffer.pointer, count)];
}

/** Calls a function that returns its required buffer size when it is given none, and returns a copy of its output. */
export function readOutputBytes(pdfium: Pdfium, write: (pointer: number, byteLength: number) => number): Buffer {
  const byteLength = write(0, 0);
  using buffer = allocateBuffer(pdfium, byteLength);
  write(buffer.pointer, byteLength);
  return Buffer.from(getHeap(pdfium).subarray(buffer.pointer, buffer.pointer + byteLength));
}

export async function withPdfDocument<T>(
  path: string,
  action: (pdfium: Pdfium, document: number) => Promise<T>,
): Promise<T> {
  runtime ??= loadRuntime();
  const { pdfium, readBlockCallback } = await runtime;
  using file = createHandle(openSync(toNativePath(path), 'r'), closeSync);
  // FPDF_FILEACCESS holds the file's length, the callback, and the callback's first argument.
  using fileAccess = allocateBuffer(pdfium, 12);
  const fields = [fstatSync(file.pointer).size, readBlockCallback, file.pointer];
  new Uint32Array(getHeap(pdfium).buffer, fileAccess.pointer, 3).set(fields);
  using document = createHandle(pdfium.FPDF_LoadCustomDocument(fileAccess.pointer, ''), pdfium.FPDF_CloseDocument);
  if (document.pointer) return await action(pdfium, document.pointer);
  const isEncrypted = pdfium.FPDF_GetLastError() === PASSWORD_ERROR;
  const cause = isEncrypted ? 'requires a password. Save a copy without one' : 'is damaged. Export it again';
  throw new Fault('input', `The PDF ${path} ${cause}.`);
}

async function loadRuntime(): Promise<PdfiumRuntime> {
  const { init } = await import('@embedpdf/pdfium');
  const wasmBinary = await readFile(createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm'));
  const pdfium = await init({ wasmBinary });
  pdfium.PDFiumExt_Init();
  const readBlock = (descriptor: number, position: number, buffer: number, length: number): number =>
    Number(readSync(descriptor, getHeap(pdfium), buffer, length, position >>> 0) === length);
  return { pdfium, readBlockCallback: pdfium.pdfium.addFunction(readBlock, 'iiiii') };
}
