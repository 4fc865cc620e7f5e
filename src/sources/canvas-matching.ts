// Decides which stored canvas each canvas of a reopened source is. The image counts for more than the id, because file
// names and positional canvas ids shift when a leaf is inserted.
import { isDeepStrictEqual } from 'node:util';
import type { SourceCanvas, SourceImage } from '../domain/source.ts';

export interface KeyedCanvas {
  sourceKey: string;
  source: SourceCanvas;
}

export interface CanvasMatch<Stored> extends KeyedCanvas {
  /** Absent for a canvas that is new. */
  stored?: Stored;
  /** Whether the stored reading still applies: the image, its placement and the linked transcripts are the same. */
  isUnchanged: boolean;
}

/** A `sourceKey` is the canvas's id, after its occurrence number among the canvases that have that id. */
function addSourceKeys(canvases: SourceCanvas[]): KeyedCanvas[] {
  const occurrenceCounts = new Map<string, number>();
  return canvases.map((source) => {
    const occurrence = (occurrenceCounts.get(source.id) ?? 0) + 1;
    occurrenceCounts.set(source.id, occurrence);
    return { sourceKey: `${occurrence} ${source.id}`, source };
  });
}

/** A library that moves to HTTPS still serves the same images. */
const getImageAddress = ({ service, url }: SourceImage): string => (service?.id ?? url).replace(/^https?:|\/$/g, '');

/** Identifies what a canvas shows: local files by their content, and other images by their address. */
export function getImageKey({ images }: SourceCanvas): string | undefined {
  const parts = images.map((image) => [image.fingerprint ?? getImageAddress(image), image.page, image.region]);
  return images.length > 0 ? JSON.stringify(parts) : undefined;
}

/** All that a canvas without a fingerprint tells of its file's content. Release 1.0.0 stored no fingerprints. */
function getFileSizeKey({ images: [image] }: SourceCanvas): string | undefined {
  return image?.bytes === undefined ? undefined : [image.bytes, image.width, image.height, image.page].join();
}

const hasFingerprint = ({ images }: SourceCanvas): boolean => images[0]?.fingerprint !== undefined;

/** The fields, other than the images' identity, that a reading depends on. */
const getReadingInputs = ({ width, height, skip, transcripts = [], images }: SourceCanvas): unknown[] => [
  [width, height, skip, transcripts],
  images.map((image) => [image.width, image.height, image.mirror ?? false, image.rotation ?? 0, image.target]),
];

/** Returns one match for each of `canvases`, in order. A stored canvas that is in no match has left the source. */
export function matchCanvases<Stored extends KeyedCanvas>(
  storedCanvases: Stored[],
  canvases: SourceCanvas[],
): CanvasMatch<Stored>[] {
  const matches = addSourceKeys(canvases).map((canvas): CanvasMatch<Stored> => ({ ...canvas, isUnchanged: false }));
  const unmatched = new Set(storedCanvases);
  const matchBy = (
    getKey: (canvas: KeyedCanvas) => string | undefined,
    { isSameImage, candidates = [...unmatched] }: { isSameImage: boolean; candidates?: Stored[] },
  ): void => {
    // Reversed, so that `pop` pairs canvases with equal keys in their order.
    const candidatesByKey = Map.groupBy(candidates.filter((stored) => unmatched.has(stored)).reverse(), getKey);
    candidatesByKey.delete(undefined);
    for (const match of matches.filter(({ stored }) => !stored)) {
      const stored = candidatesByKey.get(getKey(match))?.pop();
      if (!stored) continue;
      unmatched.delete(stored);
      match.stored = stored;
      match.isUnchanged =
        isSameImage && isDeepStrictEqual(getReadingInputs(stored.source), getReadingInputs(match.source));
    }
  };

  matchBy(({ sourceKey, source }) => `${sourceKey} ${getImageKey(source)}`, { isSameImage: true });
  matchBy(({ source }) => getImageKey(source), { isSameImage: true });

  // Uncompressed scans share one file size, which then identifies a file only if no file was added, removed or renamed.
  const candidates = storedCanvases.filter(({ source }) => !hasFingerprint(source));
  const bySize = Map.groupBy(matches, ({ source }) => getFileSizeKey(source));
  const storedBySize = Map.groupBy(candidates, ({ source }) => getFileSizeKey(source));
  const storedKeys = new Set(storedCanvases.map(({ sourceKey }) => sourceKey));
  const hasSameNames =
    storedKeys.size === matches.length && matches.every(({ sourceKey }) => storedKeys.has(sourceKey));
  const getLegacyKey = ({ sourceKey, source }: KeyedCanvas): string | undefined => {
    const sizeKey = getFileSizeKey(source);
    if (sizeKey === undefined) return undefined;
    if (bySize.get(sizeKey)?.length === 1 && storedBySize.get(sizeKey)?.length === 1) return sizeKey;
    return hasSameNames ? `${sourceKey} ${sizeKey}` : undefined;
  };
  matchBy(getLegacyKey, { isSameImage: true, candidates });

  // A new scan under the old id. When it has been read, its text shows whether it is the same leaf.
  matchBy(({ sourceKey }) => sourceKey, { isSameImage: false });
  return matches;
}

/** Gives the measured form of an unchanged canvas the id, label and file URLs that its source has now. */
export function updateMeasuredCanvas(
  measured: SourceCanvas,
  previous: SourceCanvas,
  source: SourceCanvas,
): SourceCanvas {
  const { id, label, repairedId, repeated } = source;
  const images = measured.images.map((image) => {
    const current = source.images[previous.images.findIndex(({ url }) => url === image.url)];
    return current?.fingerprint ? { ...image, url: current.url, fingerprint: current.fingerprint } : image;
  });
  return { ...measured, id, label, repairedId, repeated, images };
}
