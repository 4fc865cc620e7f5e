// Stores a model file as its difference from the file that it was derived from.
import { brotliCompressSync, brotliDecompressSync, constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';

const BLOCK_BYTES = 4096;
const SAMPLE_BYTES = 128;
const MAX_SHIFT_BYTES = 20_000;
/** The Brotli quality at which fine-tuning writes `.br` files. */
const MODEL_BROTLI_QUALITY = 4;

/** Fine-tuning requantizes weights from 64 to 57 levels per sign. */
const predictWeight = (baseWeight = 0): number => Math.round((((baseWeight << 24) >> 24) * 57) / 64);

/** Fine-tuning changes most int8 weights slightly, so each block is stored as its bytewise difference from the base. */
function subtractBlocks(base: Buffer, target: Buffer): Buffer {
  const targetWeights = new Int8Array(target);
  const parts: Uint8Array[] = [];
  let shift = 0;
  for (let start = 0; start < target.length; start += BLOCK_BYTES) {
    const block = targetWeights.subarray(start, start + BLOCK_BYTES);
    const computeCost = (candidate: number): number => {
      let cost = 0;
      for (let index = 0; index < block.length; index += BLOCK_BYTES / SAMPLE_BYTES) {
        cost += Math.abs(block[index] - predictWeight(base[start + candidate + index]));
      }
      return cost;
    };
    let minCost = computeCost(shift);
    for (let candidate = -MAX_SHIFT_BYTES; candidate <= MAX_SHIFT_BYTES && minCost > 3 * SAMPLE_BYTES; candidate++) {
      const cost = computeCost(candidate);
      if (cost < minCost) [minCost, shift] = [cost, candidate];
    }
    const header = Buffer.alloc(2);
    header.writeInt16LE(shift);
    parts.push(header, new Uint8Array(block.map((value, index) => value - predictWeight(base[start + shift + index]))));
  }
  return Buffer.concat(parts);
}

function addBlocks(base: Buffer, differences: Buffer): Buffer {
  const blocks: Uint8Array[] = [];
  for (let offset = 0; offset < differences.length; offset += 2 + BLOCK_BYTES) {
    const baseStart = blocks.length * BLOCK_BYTES + differences.readInt16LE(offset);
    const block = differences.subarray(offset + 2, offset + 2 + BLOCK_BYTES);
    blocks.push(block.map((value, index) => value + predictWeight(base[baseStart + index])));
  }
  return Buffer.concat(blocks);
}

/** `fileName` selects the method: `.br` files are compared uncompressed, and all others as int8 weights. */
export function createPatch(fileName: string, base: Buffer, target: Buffer): Buffer {
  if (!fileName.endsWith('.br')) return brotliCompressSync(subtractBlocks(base, target));
  const params = {
    [constants.ZSTD_c_compressionLevel]: 19,
    [constants.ZSTD_c_windowLog]: 25,
    [constants.ZSTD_c_enableLongDistanceMatching]: 1,
  };
  return zstdCompressSync(brotliDecompressSync(target), { dictionary: brotliDecompressSync(base), params });
}

export function applyPatch(fileName: string, base: Buffer, patch: Buffer): Buffer {
  if (!fileName.endsWith('.br')) return addBlocks(base, brotliDecompressSync(patch));
  const content = zstdDecompressSync(patch, { dictionary: brotliDecompressSync(base) });
  return brotliCompressSync(content, { params: { [constants.BROTLI_PARAM_QUALITY]: MODEL_BROTLI_QUALITY } });
}
