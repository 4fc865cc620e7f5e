// IIIF Content State 1.0: an annotation, or its target, that points at a manifest or at a part of one.
import { getResourceId, getResourceType, type JsonObject, toResources } from './json.ts';
import { getSourceResource, removeMediaFragment } from './selector.ts';

/** Whether a fetched document is a content state, or a canvas or range that names its manifest. */
export function isContentState(json: JsonObject): boolean {
  const type = getResourceType(json);
  if (type === 'annotation') return getContentStateTarget(json) !== '';
  return ['canvas', 'range', 'specificresource'].includes(type) && findParent(json) !== undefined;
}

/** Returns the id of the manifest or collection that `state` points at, or else that of its innermost target. */
export function getContentStateTarget(state: unknown): string {
  const resource = toResources(state).at(0);
  if (!resource) return '';
  const type = getResourceType(resource);
  if (type === 'manifest' || type === 'collection') return getResourceId(resource);
  const parent = findParent(resource);
  if (parent) return getContentStateTarget(parent);
  return type === 'annotation' ? '' : removeMediaFragment(getResourceId(getSourceResource(resource)));
}

function findParent(resource: JsonObject): JsonObject | undefined {
  const source = getSourceResource(resource);
  const parents = toResources(
    resource.target ?? resource.on ?? resource.partOf ?? resource.within ?? source.partOf ?? source.within,
  );
  return parents.find((parent) => getResourceType(parent) === 'manifest') ?? parents[0];
}

/** Decodes a state that is JSON, or base64url of (percent-encoded) JSON. Returns undefined if it is neither. */
export function decodeContentState(text: string): unknown {
  try {
    const decoded = /^[[{]/.test(text) ? text : Buffer.from(text, 'base64url').toString();
    return JSON.parse(/^%(7B|5B)/i.test(decoded) ? decodeURIComponent(decoded) : decoded);
  } catch {
    return undefined;
  }
}
