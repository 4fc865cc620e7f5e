import { getResourceId, getResourceType, type JsonObject, toObjects, toResources, toStrings } from './json.ts';

/** Returns a resource's selectors. The alternatives of a Choice of selectors follow it, default first. */
export function getSelectors(resource: JsonObject): JsonObject[] {
  return toObjects(resource.selector).flatMap((selector) => [
    selector,
    ...toObjects(selector.default),
    ...toObjects(selector.item ?? selector.items),
  ]);
}

/** Returns the source of a SpecificResource, or else the resource itself. */
export function getSourceResource(resource: JsonObject): JsonObject {
  // Some Presentation 2 manifests put the source under `default`, which the specification reserves for a Choice.
  const misplacedSource = getResourceType(resource) === 'choice' ? undefined : resource.default;
  return toResources(resource.source ?? resource.full ?? misplacedSource)[0] ?? resource;
}

/** Returns the `x,y,w,h` that a target or body selects, by a FragmentSelector or by a fragment of its id. */
export function getXywhFragment(resource: JsonObject): string | undefined {
  const values = getSelectors(resource).flatMap((selector) => toStrings(selector.value));
  return [...values, getResourceId(getSourceResource(resource))]
    .map((text) => /(?:^|[#&])xywh=([^&#]+)/.exec(text)?.[1])
    .find(Boolean);
}

export const removeMediaFragment = (id: string): string => id.replace(/#(xywh|t)=[^#]*$/, '');
