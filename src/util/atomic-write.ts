// Writes to a temporary sibling and renames it, so that a reader or a crash never sees a partial file or directory.
import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

type Chunk = string | Uint8Array;
export type FileContent = Chunk | Iterable<Chunk> | AsyncIterable<Chunk>;

export interface AtomicWriteOptions {
  /** If false, an existing file is kept and the write fails with `EEXIST`. Default: true. */
  overwrite?: boolean;
  /** Permission bits of the new file. */
  mode?: number;
  /** Whether to fsync before the rename, so that the content survives a power failure. Default: true. */
  flush?: boolean;
}

/** The leading dot hides it from directory sources and the model registry. */
const createTemporaryPath = (path: string): string => join(dirname(path), `.${randomUUID()}.part`);

function commit(temporaryPath: string, path: string, overwrite = true): void {
  // An exclusive create reserves the name. `link` would too, but FAT and exFAT have no hard links.
  if (!overwrite) writeFileSync(path, '', { flag: 'wx' });
  renameSync(temporaryPath, path);
}

/**
 * Has `create` make a file or directory at a temporary path, then renames it to `path`, creating parent directories.
 * On failure, `path` is unchanged and the temporary path is removed. A directory cannot replace a non-empty one.
 */
export async function createAtomically<T>(
  path: string,
  create: (temporaryPath: string) => T | Promise<T>,
  { overwrite }: Pick<AtomicWriteOptions, 'overwrite'> = {},
): Promise<T> {
  const temporaryPath = createTemporaryPath(path);
  await mkdir(dirname(path), { recursive: true });
  try {
    const result = await create(temporaryPath);
    commit(temporaryPath, path, overwrite);
    return result;
  } catch (error) {
    await rm(temporaryPath, { recursive: true, force: true });
    throw error;
  }
}

/** Writes a string, bytes or a stream of either to `path`, completely or not at all. */
export function writeFileAtomically(
  path: string,
  content: FileContent,
  { overwrite, mode, flush = true }: AtomicWriteOptions = {},
): Promise<void> {
  return createAtomically(path, (temporaryPath) => writeFile(temporaryPath, content, { mode, flush }), { overwrite });
}

/** The synchronous form of `writeFileAtomically`, for small files. */
export function writeFileAtomicallySync(
  path: string,
  content: Chunk,
  { overwrite, mode, flush = true }: AtomicWriteOptions = {},
): void {
  const temporaryPath = createTemporaryPath(path);
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporaryPath, content, { mode, flush });
    commit(temporaryPath, path, overwrite);
  } finally {
    rmSync(temporaryPath, { force: true });
  }
}
