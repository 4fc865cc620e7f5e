// File names on POSIX systems are bytes, and old archives hold names that are not UTF-8. Paths are strings everywhere
// else in the program; these functions convert at the file system boundary.
import { isUtf8 } from 'node:buffer';
import { existsSync, readdirSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname, sep } from 'node:path';

/** Decodes a directory entry as UTF-8 or, if it is invalid, as Latin-1, which maps every byte to its own character. */
export const decodeFileName = (bytes: Buffer): string => bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');

/**
 * Returns the value to pass to `node:fs` for `path`. This is `path` itself, unless a component was decoded from invalid
 * UTF-8: by `decodeFileName`, or with U+FFFD, as Node decodes command-line arguments.
 */
export function toNativePath(path: string): string | Buffer {
  if (!/[\u0080-\u00ff\ufffd]/.test(path) || existsSync(path) || dirname(path) === path) return path;
  const directory = Buffer.from(toNativePath(dirname(path)));
  const name = basename(path);
  const toEntryPath = (entry: Buffer): Buffer => Buffer.concat([directory, Buffer.from(sep), entry]);
  const candidates =
    name.includes('\ufffd') && existsSync(directory)
      ? readdirSync(directory, { encoding: 'buffer' }).filter((entry) => entry.toString() === name)
      : [Buffer.from(name), Buffer.from(name, 'latin1')].filter((entry) => decodeFileName(entry) === name);
  const matches = candidates.map(toEntryPath).filter((candidate) => existsSync(candidate));
  const isAmbiguous = name.includes('\ufffd') && matches.length > 1;
  return matches.length === 0 || isAmbiguous ? path : matches[0];
}

export async function listFileNames(directory: string): Promise<string[]> {
  return (await readdir(toNativePath(directory), { encoding: 'buffer' })).map(decodeFileName);
}

/** Like `realpath`, with each component decoded by `decodeFileName`. */
export async function resolveRealPath(path: string): Promise<string> {
  const components = (await realpath(toNativePath(path), { encoding: 'latin1' })).split(sep);
  return components.map((component) => decodeFileName(Buffer.from(component, 'latin1'))).join(sep);
}
