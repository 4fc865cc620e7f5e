import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { SourceCanvas, SourceImage } from '../../src/domain/source.ts';
import { matchCanvases } from '../../src/sources/canvas-matching.ts';
import { computeFileFingerprint } from '../../src/sources/file-fingerprint.ts';
import { createTempDirectory } from '../support/server.ts';

const SIZE = { width: 100, height: 200 };

/** Canvases whose ids are their positions. */
const buildCanvases = (images: Partial<SourceImage>[]): SourceCanvas[] =>
  images.map((image, index) => ({ id: `c${index}`, label: '', ...SIZE, images: [{ url: '', ...SIZE, ...image }] }));

/** For each new image, the index of the old image that it matches, and whether that one's reading still applies. */
function matchImages(oldImages: Partial<SourceImage>[], newImages: Partial<SourceImage>[]) {
  const stored = matchCanvases([], buildCanvases(oldImages)).map((match, index) => ({ ...match, index }));
  return matchCanvases(stored, buildCanvases(newImages)).map((match) => [match.stored?.index, match.isUnchanged]);
}

test('under positional canvas ids, each image is matched to its own canvas, in any order', () => {
  const leafLists = fc.shuffledSubarray([...'abcdefgh']);
  fc.assert(
    fc.property(leafLists, leafLists, (oldLeaves, newLeaves) => {
      const toImages = (leaves: string[]) => leaves.map((leaf) => ({ url: `https://library.example/${leaf}.jpg` }));
      const matches = matchImages(toImages(oldLeaves), toImages(newLeaves));
      for (const [index, leaf] of newLeaves.entries()) {
        if (oldLeaves.includes(leaf)) expect(matches[index]).toEqual([oldLeaves.indexOf(leaf), true]);
        else expect(matches[index][1]).toBe(false);
      }
      const matchedIndexes = matches.flatMap(([index]) => index ?? []);
      expect(new Set(matchedIndexes).size).toBe(matchedIndexes.length);
    }),
  );
});

test('key order, unknown keys and a move to HTTPS change nothing, and a rotation needs a new reading', () => {
  const stored = { url: 'http://library.example/a.jpg', target: { x: 0, y: 0, ...SIZE }, formerKey: 1 };
  const current = { target: { ...SIZE, y: 0, x: 0 }, url: 'https://library.example/a.jpg', mirror: undefined };
  expect(matchImages([stored], [current])).toEqual([[0, true]]);
  expect(matchImages([stored], [{ ...current, rotation: 90 }])).toEqual([[0, false]]);
});

test('files of one size that were stored without fingerprints are read again only if the names have changed', () => {
  const stored = [1, 2].map((number) => ({ url: `file:///${number}.tif`, bytes: 5000 }));
  const current = [1, 2, 3].map((number) => ({ url: `file:///${number}.tif`, bytes: 5000, fingerprint: `f${number}` }));
  expect(matchImages(stored, current.slice(0, 2)).map(([, isUnchanged]) => isUnchanged)).toEqual([true, true]);
  expect(matchImages(stored, current).map(([, isUnchanged]) => isUnchanged)).toEqual([false, false, false]);
});

test.each([1000, 3_000_000])(
  'files of %i bytes have the same fingerprint only if their content is the same',
  async (size) => {
    const directory = createTempDirectory();
    const contents = [
      Buffer.alloc(size),
      Buffer.alloc(size),
      Buffer.alloc(size).fill(1, size / 2, size / 2 + size / 50),
    ];
    const fingerprints = await Promise.all(
      contents.map((content, index) => {
        writeFileSync(join(directory, `${index}`), content);
        return computeFileFingerprint(join(directory, `${index}`));
      }),
    );
    expect(fingerprints.map((fingerprint) => fingerprint === fingerprints[0])).toEqual([true, true, false]);
  },
);
