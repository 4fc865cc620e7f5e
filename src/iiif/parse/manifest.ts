// Reads the canvases of a manifest. @iiif/parser is not used for this, because it merges sequences and duplicate ids.

import { Fault } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import type { SourceCanvas } from '../../domain/source.ts';
import { isKnownSize } from '../../geometry/box.ts';
import { parseSize } from './image-service.ts';
import {
  getPlainLabel,
  getResourceId,
  getResourceType,
  type JsonObject,
  resolveUrl,
  toObjects,
  toResources,
  toStrings,
  toValidUrl,
} from './json.ts';
import { describeEmptyCanvas, getAnnotationBodies, parseCanvasImages } from './painting-annotations.ts';
import { getSourceResource, removeMediaFragment } from './selector.ts';

const PLACEHOLDER_REASON = 'The image is only a placeholder for sound, video or a file.';
const MAX_TRANSCRIPT_LINKS = 3;
const MAX_LISTED_CANVASES = 5;

/** Parses a Presentation 1, 2 or 3 manifest that was loaded from `baseUrl`. */
export function parseManifest(manifest: JsonObject, baseUrl: string): { canvases: SourceCanvas[]; warnings: string[] } {
  const rawCanvases = getRawCanvases(manifest);
  assertCanvasCount(rawCanvases.length, 'The manifest');
  const seenIds = new Set<string>();
  const isPlaceholder = hasPlaceholderCanvases(manifest, rawCanvases.length);
  const canvases = rawCanvases.map((json, index) => {
    const canvas = parseCanvas(json, index, baseUrl);
    if (isPlaceholder) canvas.skip = PLACEHOLDER_REASON;
    if (seenIds.has(canvas.id)) canvas.repeated = true;
    seenIds.add(canvas.id);
    return canvas;
  });
  const warnings = [
    ...(canvases.length > 0 ? [] : ['The manifest has no canvases, so there is nothing to read.']),
    ...buildCanvasWarning(
      canvases,
      (canvas) => canvas.repeated === true,
      'a duplicate id, so the library’s targets are ambiguous. Dubia gives such a canvas an id of its own',
    ),
    ...buildCanvasWarning(
      canvases,
      (canvas) => !canvas.skip && !isKnownSize(canvas),
      'no size. The image’s size is used',
    ),
  ];
  return { canvases, warnings };
}

export function assertCanvasCount(count: number, sourceName: string): void {
  if (count <= LIMITS.canvases) return;
  throw new Fault('limit', `${sourceName} has ${count} canvases, more than the limit of ${LIMITS.canvases}. Split it.`);
}

/** Returns the unparsed canvases, in the order of the first sequence. */
export function getRawCanvases(manifest: JsonObject): JsonObject[] {
  const [sequence] = toObjects(manifest.sequences);
  if (sequence) return toResources(sequence.canvases);
  const canvases = toResources(manifest.items);
  const sequenceRange = toObjects(manifest.structures).find((range) => toStrings(range.behavior).includes('sequence'));
  if (!sequenceRange) return canvases;
  const indexById = new Map<string, number>();
  for (const id of listCanvasIds(sequenceRange)) indexById.getOrInsert(id, indexById.size);
  // A canvas that the sequence omits is sorted last.
  const getIndex = (canvas: JsonObject): number => indexById.get(getResourceId(canvas)) ?? indexById.size;
  return canvases.sort((a, b) => getIndex(a) - getIndex(b));
}

const listCanvasIds = (range: JsonObject): string[] =>
  toResources(range.items).flatMap((item) =>
    getResourceType(item) === 'range'
      ? listCanvasIds(item)
      : [removeMediaFragment(getResourceId(getSourceResource(item)))],
  );

/** The IxIF extension puts sound and video in `mediaSequences`, and adds one canvas with a notice for other viewers. */
function hasPlaceholderCanvases(manifest: JsonObject, canvasCount: number): boolean {
  const [sequence = {}] = toObjects(manifest.sequences);
  if (sequence.compatibilityHint === 'displayIfContentUnsupported') return true;
  return toObjects(manifest.mediaSequences).length > 0 && canvasCount === 1;
}

function parseCanvas(json: JsonObject, index: number, baseUrl: string): SourceCanvas {
  const declaredSize = parseSize(json);
  const size = isKnownSize(declaredSize) ? declaredSize : { width: 0, height: 0 };
  const id = getResourceId(json) || `#${index + 1}`;
  const images = parseCanvasImages(json, size, baseUrl);
  const canvas: SourceCanvas = { id, label: getPlainLabel(json) || String(index + 1), ...size, images };
  if (images.length === 0) canvas.skip = describeEmptyCanvas(json);
  if (images.length > LIMITS.imagesPerCanvas) {
    canvas.skip = `The canvas has ${images.length} images, more than the limit of ${LIMITS.imagesPerCanvas}.`;
    canvas.images = [];
  }
  const validId = toValidUrl(resolveUrl(id, baseUrl));
  if (validId && validId !== id) canvas.repairedId = validId;
  const transcripts = findTranscriptUrls(json, baseUrl);
  if (transcripts.length > 0) canvas.transcripts = transcripts;
  return canvas;
}

/** Returns the links that declare ALTO or PAGE, then those to XML of no declared schema, which may be either. */
function findTranscriptUrls(canvas: JsonObject, baseUrl: string): string[] {
  const annotations = toObjects(canvas.annotations).flatMap((page) => toObjects(page.items));
  const links = [
    ...toResources(canvas.seeAlso),
    ...toResources(canvas.rendering),
    ...annotations.flatMap(getAnnotationBodies),
  ];
  const { declared = [], possible = [] } = Object.groupBy(links, (link) => {
    const description = [
      ...toStrings(link.profile),
      ...toStrings(link.format),
      getPlainLabel(link),
      getResourceId(link),
    ].join(' ');
    if (/\balto\b|primaresearch|page[ _.+-]?xml/i.test(description)) return 'declared';
    return !link.profile && /[/.]xml\b/i.test(description) && !/tei|mods|mets|marc/i.test(description)
      ? 'possible'
      : 'other';
  });
  return [...declared, ...possible]
    .map((link) => resolveUrl(getResourceId(link), baseUrl))
    .filter(Boolean)
    .slice(0, MAX_TRANSCRIPT_LINKS);
}

/** Returns one warning that lists the affected canvases, or none. */
function buildCanvasWarning(
  canvases: SourceCanvas[],
  isAffected: (canvas: SourceCanvas) => boolean,
  problem: string,
): string[] {
  const numbers = canvases.flatMap((canvas, index) => (isAffected(canvas) ? [index + 1] : []));
  if (numbers.length === 0) return [];
  const omittedCount = numbers.length - MAX_LISTED_CANVASES;
  const list = numbers.slice(0, MAX_LISTED_CANVASES).join(', ') + (omittedCount > 0 ? ` and ${omittedCount} more` : '');
  return [numbers.length === 1 ? `Canvas ${list} has ${problem}.` : `Canvases ${list} have ${problem}.`];
}
