// A canvas's id and image address can stay the same while its image becomes another leaf's, as when a library numbers
// both by position and inserts a leaf. Only the text shows that, so it is checked before a new reading is stored.
import type { PageReading } from '../domain/reading.ts';
import { isSameImageHash } from '../image/perceptual-hash.ts';
import { getImageKey } from '../sources/canvas-matching.ts';
import {
  getStoredCanvas,
  insertCanvas,
  listUnsettledEditedCanvases,
  releaseSourceKey,
  removeCanvas,
  updateCanvas,
} from '../store/canvas-sources.ts';
import { getReadingSettings, type StoredCanvas } from '../store/canvases.ts';
import type { Store } from '../store/database.ts';
import { type Claim, isClaimHeld } from '../store/queue.ts';
import { loadMachineRegions } from '../store/readings.ts';
import { maxBy } from '../util/numbers.ts';

const NGRAM_LENGTH = 6;
/** The text similarity at which a page keeps its own edits although its image has changed. */
const MIN_SIMILARITY_TO_KEEP = 0.3;
/** The text similarity at which a page takes over another page's edits. */
const MIN_SIMILARITY_TO_MOVE = 0.5;

type TextRegions = { lines: { words: { text: string }[] }[] }[];

/** Character n-grams within lines and without spaces, so that neither line order nor word division counts. */
function collectNgrams(regions: TextRegions): Set<string> {
  const ngrams = new Set<string>();
  for (const { words } of regions.flatMap((region) => region.lines)) {
    const text = words
      .map((word) => word.text)
      .join('')
      .toLowerCase();
    for (let end = NGRAM_LENGTH; end <= text.length; end++) ngrams.add(text.slice(end - NGRAM_LENGTH, end));
  }
  return ngrams;
}

/**
 * From 0 to 1: the fraction of n-grams that two readings share. Two pages without text count as the same.
 * @param isPartial Whether either covers only a rectangle of its page. The fraction is then of the shorter one.
 */
export function computeTextSimilarity(first: TextRegions, second: TextRegions, isPartial = false): number {
  const [a, b] = [first, second].map(collectNgrams);
  const total = isPartial ? Math.min(a.size, b.size) : (a.size + b.size) / 2;
  return total === 0 ? 1 : a.intersection(b).size / total;
}

interface NewReading {
  reading: PageReading;
  imageHash?: string;
}

function hasImageChanged({ imageHash, measured, source }: StoredCanvas, newImageHash?: string): boolean {
  if (imageHash && newImageHash) return !isSameImageHash(imageHash, newImageHash);
  return measured !== null && getImageKey(measured) !== getImageKey(source);
}

/**
 * Returns the claim under which to store a new reading. If the claimed row's edits and notes belong to another leaf, or
 * another row's belong to this one, the page is first given to the right row. Call it in the transaction that stores.
 */
export function assignReadingToCanvas(store: Store, claim: Claim, { reading, imageHash }: NewReading): Claim {
  const claimed = getStoredCanvas(store, claim.id);
  if (!claimed || !isClaimHeld(store, claim)) return claim;
  const measureSimilarity = (canvas: StoredCanvas): number => {
    const isPartial = Boolean(claim.job.settings.rectangle ?? getReadingSettings(store, canvas)?.rectangle);
    return computeTextSimilarity(loadMachineRegions(store, canvas.reading), reading.regions, isPartial);
  };

  let target = claimed;
  const isFirstReading = claimed.reading === null;
  if (isFirstReading || hasImageChanged(claimed, imageHash)) {
    const editedCanvases = listUnsettledEditedCanvases(store, claim.document);
    const hasText = collectNgrams(reading.regions).size > 0;
    const otherCanvases = hasText ? editedCanvases.filter(({ id }) => id !== claimed.id) : [];
    const candidates = [...(isFirstReading ? [] : [claimed]), ...otherCanvases]
      .map((canvas) => ({ canvas, similarity: measureSimilarity(canvas) }))
      .filter(
        ({ canvas, similarity }) =>
          similarity >= (canvas === claimed ? MIN_SIMILARITY_TO_KEEP : MIN_SIMILARITY_TO_MOVE),
      );
    if (candidates.length > 0) target = maxBy(candidates, ({ similarity }) => similarity).canvas;
    else if (editedCanvases.some(({ id }) => id === claimed.id)) target = insertRemovedCanvas(store, claimed);
  }
  // A pending claim on either row must not match again.
  const claimCount = Math.max(claimed.claimCount, target.claimCount);
  if (target !== claimed) exchangePages(store, { ...claimed, claimCount }, target);
  if (imageHash) updateCanvas(store, target, { imageHash });
  return { ...claim, id: target.id, claimCount };
}

function insertRemovedCanvas(store: Store, { id, document, source }: StoredCanvas): StoredCanvas {
  const newId = insertCanvas(store, { document, source, number: null, sourceKey: `replacing ${id}` });
  return getStoredCanvas(store, newId) as StoredCanvas;
}

/** Gives `target` the claimed page, and gives the claimed row the page that `target` had, if any, to be read anew. */
function exchangePages(store: Store, claimed: StoredCanvas, target: StoredCanvas): void {
  const getPageColumns = ({ number, sourceKey, source, label, job }: StoredCanvas) => ({
    number,
    sourceKey,
    source,
    label,
    job,
  });
  const { status, owner, claimCount, error } = claimed;
  releaseSourceKey(store, claimed.id);
  updateCanvas(store, target, { ...getPageColumns(claimed), status, owner, claimCount, error });
  if (target.number === null) {
    removeCanvas(store, claimed);
    // It is matched by the image that it was read from, should the source get that back.
    updateCanvas(store, claimed, { source: claimed.measured ?? claimed.source });
  } else {
    const newStatus = target.status === 'reading' ? 'queued' : target.status;
    updateCanvas(store, claimed, { ...getPageColumns(target), status: newStatus, owner: null, error: target.error });
  }
}
