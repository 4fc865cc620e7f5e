import type { Range, Reference } from '@iiif/parser/presentation-3/types';
import { LIMITS } from '../../domain/limits.ts';
import { getResourceId, getResourceType, type JsonObject, toObjects, toResources } from '../parse/json.ts';
import { getRangeItems } from '../parse/upgrade.ts';
import { getBehaviors, getPublicUrl, omitEmpty, serializeCommonProperties } from './descriptive-properties.ts';

/** Maps a source reference to a canvas onto the published canvas, with its fragment; `undefined` if there is none. */
export type CanvasResolver = (reference: JsonObject) => Reference<'Canvas'> | undefined;

const RANGE_BEHAVIORS = ['sequence', 'no-nav', 'thumbnail-nav'];

/** Each level of ranges is two levels of JSON, and the manifest itself needs a few. */
const MAX_RANGE_DEPTH = LIMITS.jsonDepth / 2 - 4;

/** The canvas at which a manifest, sequence or range opens (Presentation 2: `startCanvas`). */
export const serializeStart = (resource: JsonObject, resolveCanvas: CanvasResolver): Reference<'Canvas'> | undefined =>
  toResources(resource.start ?? resource.startCanvas).map(resolveCanvas)[0];

/**
 * The table of contents as a tree. Presentation 2 lists ranges flat and links them by `ranges`, `members` or `within`.
 * Each range is emitted once, which also breaks cycles. A range that contains no canvas is dropped.
 */
export function serializeRanges(
  manifest: JsonObject,
  baseUrl: string,
  manifestId: string,
  resolveCanvas: CanvasResolver,
): Range[] {
  const declared = new Set(toObjects(manifest.structures));
  const rangesById = new Map([...declared].filter(getResourceId).map((range) => [getResourceId(range), range]));
  const childrenByParentId = Map.groupBy(declared, (range) => toResources(range.within).map(getResourceId)[0]);
  const getChildren = (range: JsonObject): JsonObject[] =>
    [...getRangeItems(range), ...(childrenByParentId.get(getResourceId(range)) ?? [])].map((child) =>
      child.items ? child : (rangesById.get(getResourceId(child)) ?? child),
    );
  const visited = new Set<JsonObject>();
  const usedIds = new Set<string>();

  function serializeRange(range: JsonObject, depth: number): Range[] {
    if (visited.has(range) || depth > MAX_RANGE_DEPTH) return [];
    visited.add(range);
    const sourceId = getPublicUrl(range, baseUrl);
    const id = sourceId && !usedIds.has(sourceId) ? sourceId : `${manifestId}#range-${visited.size}`;
    usedIds.add(id);
    const items = getChildren(range).flatMap<Range | Reference<'Canvas'>>((child) => {
      const isRange = declared.has(child) || getResourceType(child) === 'range';
      return isRange ? serializeRange(child, depth + 1) : (resolveCanvas(child) ?? []);
    });
    if (items.length === 0) return [];
    const behavior = getBehaviors(range, RANGE_BEHAVIORS);
    const start = serializeStart(range, resolveCanvas);
    // @iiif/parser requires `label` on a range, which the specification only recommends.
    return [
      omitEmpty({ id, type: 'Range', ...serializeCommonProperties(range, baseUrl), behavior, start, items }) as Range,
    ];
  }

  // Roots come first. The second pass reaches the ranges that lie on a cycle.
  const nested = new Set([...declared].flatMap(getChildren));
  return [...declared.difference(nested), ...declared].flatMap((range) => serializeRange(range, 0));
}
