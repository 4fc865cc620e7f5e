// Access to the files that a local source names.
import { readFile, stat } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Fault, getErrorMessage } from '../../domain/errors.ts';
import { isHttpUrl } from '../../net/address-policy.ts';
import { toNativePath } from '../../util/file-names.ts';

export const isFileUrl = (url: string): boolean => /^file:/i.test(url);

/** Returns the URL against which the ids in the document at `location` are resolved. */
export const toBaseUrl = (location: string): string => (isHttpUrl(location) ? location : pathToFileURL(location).href);

export function toFilePath(url: string): string {
  try {
    // A percent sign that starts no escape sequence is part of the name.
    return fileURLToPath(url.replace(/%(?![0-9a-f]{2})/gi, '%25'));
  } catch (error) {
    throw new Fault('input', `${url} names no file (${getErrorMessage(error)}). Write a percent sign as %25.`);
  }
}

/** Calls `action` with the path of the regular file at `url`. Throws if the document at `location` is remote. */
export async function withLocalFile<T>(
  url: string,
  location: string,
  action: (path: string) => Promise<T>,
): Promise<T> {
  if (isHttpUrl(location)) throw new Fault('forbidden', 'A remote document may not name a local file.');
  return translateFileErrors(url, async () => {
    const path = toFilePath(url);
    if (!(await stat(toNativePath(path))).isFile()) throw new Fault('input', `${path} is not a file.`);
    return action(path);
  });
}

/** Converts the file system errors of `action` to Faults. `defaultPath` is used if an error names no path. */
export async function translateFileErrors<T>(defaultPath: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    const { code, path = defaultPath } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') {
      throw new Fault('input', `${path} does not exist. Check the path; a URL starts with https://.`);
    }
    throw typeof code === 'string' && code !== 'ABORT_ERR'
      ? new Fault('input', `${path} cannot be read (${getErrorMessage(error)}).`)
      : error;
  }
}

export async function readFileWithLimit(path: string, maxBytes: number): Promise<Buffer> {
  const nativePath = toNativePath(path);
  const { size } = await stat(nativePath);
  if (size > maxBytes) {
    throw new Fault('limit', `${path} has ${size} bytes, more than the limit of ${maxBytes / 2 ** 20} MB. Split it.`);
  }
  return readFile(nativePath);
}
