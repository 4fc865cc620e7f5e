import { hash } from 'node:crypto';
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFileAtomically } from '../util/atomic-write.ts';
import { sum } from '../util/numbers.ts';

/** Institutions replace scans under the same URL, so entries expire after a week. */
const MAX_AGE_MS = 7 * 24 * 3_600_000;
/** Matches entries and their temporary files. Other files in the directory are never removed. */
const ENTRY_NAME = /^([0-9a-f]{64}(\..+)?|\.[0-9a-f-]{36}\.part)$/;
/** Eviction frees this fraction of the capacity, and runs again when this process has written as much. */
const EVICTION_FRACTION = 0.1;

/** Response bodies on disk, evicted oldest first. Processes may share the directory. I/O errors count as misses. */
export class DiskCache {
  private bytesSinceEviction = Infinity;
  private readonly directory: string;
  private readonly maxBytes: number;

  constructor(directory: string, maxBytes: number) {
    this.directory = directory;
    this.maxBytes = maxBytes;
  }

  async read(key: string, source: string): Promise<Buffer | undefined> {
    const path = this.getEntryPath(key, source);
    try {
      return Date.now() - (await stat(path)).mtimeMs < MAX_AGE_MS ? await readFile(path) : undefined;
    } catch {
      return undefined;
    }
  }

  async write(key: string, source: string, bytes: Buffer): Promise<void> {
    try {
      await writeFileAtomically(this.getEntryPath(key, source), bytes, { flush: false });
      this.bytesSinceEviction += bytes.length;
      if (this.bytesSinceEviction > EVICTION_FRACTION * this.maxBytes) await this.evictOldest();
    } catch {
      // A full or read-only disk must not fail the request.
    }
  }

  private async evictOldest(): Promise<void> {
    this.bytesSinceEviction = 0;
    const names = (await readdir(this.directory)).filter((name) => ENTRY_NAME.test(name));
    const paths = names.map((name) => join(this.directory, name));
    const results = await Promise.allSettled(paths.map(async (path) => ({ path, ...(await stat(path)) })));
    const files = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
    let excessBytes = sum(files.map((file) => file.size)) - (1 - EVICTION_FRACTION) * this.maxBytes;
    for (const file of files.sort((a, b) => a.mtimeMs - b.mtimeMs)) {
      if (excessBytes <= 0) break;
      await rm(file.path, { force: true });
      excessBytes -= file.size;
    }
  }

  private getEntryPath(key: string, source: string): string {
    return join(this.directory, hash('sha256', key) + getSourceSuffix(source));
  }
}

/** Ends the names of the entries that were fetched for one source, so that they can be removed with its document. */
const getSourceSuffix = (source: string): string => `.${hash('sha256', source).slice(0, 16)}`;

/** Removes what was cached for `source`, and any file that names no source, as those of release 1.0.0 do. */
export async function removeCachedResponses(directory: string, source: string): Promise<void> {
  const names = (await readdir(directory).catch(() => [])).filter((name) => ENTRY_NAME.test(name));
  const hasSource = (name: string): boolean => /^\w+\./.test(name);
  for (const name of names.filter((name) => name.includes(getSourceSuffix(source)) || !hasSource(name))) {
    await rm(join(directory, name), { force: true });
  }
}
