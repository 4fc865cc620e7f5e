import { convertPresentation2 } from '@iiif/parser/presentation-2';
import { PRESENTATION_2_CONTEXT } from './contexts.ts';
import { getResourceId, type JsonObject, toObjects, toResources } from './json.ts';

/** The converter reads only strings as text, and throws on `null` list entries. */
function normalizeJsonValue(_key: string, value: unknown): unknown {
  if (typeof value === 'number') return String(value);
  return Array.isArray(value) ? value.filter((item) => item !== null) : value;
}

/** `convertPresentation2` modifies its argument, so it gets a clone. */
function convertClone(type: string, properties: JsonObject): JsonObject {
  const resource = { '@context': PRESENTATION_2_CONTEXT, '@id': 'urn:resource', '@type': type, ...properties };
  return convertPresentation2(JSON.parse(JSON.stringify(resource, normalizeJsonValue))) as unknown as JsonObject;
}

/**
 * Returns a manifest, canvas or range with its descriptive properties under their Presentation 3 names.
 *
 * Only text properties are converted. The converter throws on malformed canvases and links, drops `license`, and
 * attributes `logo` and `related` to a provider at example.org, so callers read those from the result unconverted.
 */
export function upgradeDescriptiveProperties(resource: JsonObject): JsonObject {
  const { label, description, attribution } = resource;
  // Presentation 3 resources sometimes carry `description` and `attribution`. Their own properties take precedence.
  if ('type' in resource) {
    if (!description && !attribution) return resource;
    const { summary, requiredStatement } = convertClone('sc:Manifest', { description, attribution });
    return { summary, requiredStatement, ...resource };
  }
  const metadata = toObjects(resource.metadata);
  const converted = convertClone('sc:Manifest', { label, description, attribution, metadata });
  const { summary, requiredStatement } = converted;
  return { summary, requiredStatement, ...resource, label: converted.label, metadata: converted.metadata };
}

/**
 * The canvases and ranges that a range contains, in order. Presentation 2 ranges yield references only.
 * Ranges are converted one at a time: on a whole manifest the converter takes quadratic time and drops cycles.
 */
export function getRangeItems(range: JsonObject): JsonObject[] {
  const items = toResources(range.items ?? range.members);
  if (items.length > 0) return items;
  const listIds = (value: unknown): string[] => toResources(value).map(getResourceId).filter(Boolean);
  const converted = convertClone('sc:Range', { ranges: listIds(range.ranges), canvases: listIds(range.canvases) });
  // The converter lists child ranges first, but a range's own canvases usually precede them.
  const { Canvas: canvases = [], Range: ranges = [] } = Object.groupBy(toObjects(converted.items), ({ type }) =>
    String(type),
  );
  return [...canvases, ...ranges];
}
