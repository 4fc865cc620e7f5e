import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { toNativePath } from '../util/file-names.ts';

const BLOCK_BYTES = 16 * 1024;
const BLOCK_COUNT = 64;

/**
 * Identifies a file by its content, whatever its name. A file of up to 1 MiB is hashed whole. Of a larger one, the size
 * and 64 evenly spaced blocks are hashed, so that opening a directory of master TIFFs does not read every byte.
 */
export async function computeFileFingerprint(path: string): Promise<string> {
  await using file = await open(toNativePath(path));
  const { size } = await file.stat();
  const hash = createHash('sha256').update(`${size}\n`);
  if (size <= BLOCK_BYTES * BLOCK_COUNT) hash.update(await file.readFile());
  else {
    const block = Buffer.alloc(BLOCK_BYTES);
    for (let index = 0; index < BLOCK_COUNT; index++) {
      await file.read(block, 0, BLOCK_BYTES, Math.floor((index * (size - BLOCK_BYTES)) / (BLOCK_COUNT - 1)));
      hash.update(block);
    }
  }
  return hash.digest('hex').slice(0, 32);
}
