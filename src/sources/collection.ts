// Flattens a IIIF collection, with its nested collections and pages, into a list of manifests.
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import type { SourceCollection } from '../domain/source.ts';
import { toFilePath } from '../iiif/image-client/local-files.ts';
import {
  getPlainLabel,
  getResourceId,
  getResourceType,
  type JsonObject,
  resolveUrl,
  toResources,
} from '../iiif/parse/json.ts';
import { extractManifestUrl } from '../iiif/parse/viewer-url.ts';
import { isHttpUrl } from '../net/address-policy.ts';

/** Network access for a remote collection. A collection file has none, and lists only the members that it names. */
export interface CollectionFetcher {
  fetchJson(url: string): Promise<{ json: JsonObject; url: string }>;
  /** Throws if the collection may not name this URL. */
  assertUrlAllowed(url: string): Promise<void>;
}

export const isCollection = (json: JsonObject): boolean =>
  getResourceType(json) ? getResourceType(json) === 'collection' : 'manifests' in json || 'collections' in json;

/** Returns the manifests in order, without duplicates. A part that fails is skipped with a warning. */
export async function flattenCollection(
  root: JsonObject,
  rootUrl: string,
  fetcher?: CollectionFetcher,
): Promise<Pick<SourceCollection, 'members' | 'warnings'>> {
  const members: SourceCollection['members'] = [];
  const warnings = new Set<string>();
  const visitedUrls = new Set([rootUrl, getResourceId(root)].filter(Boolean));
  const originChecks = new Map<string, Promise<void>>();
  let requestCount = 0;

  async function addMember(url: string, label: string): Promise<void> {
    const location = isHttpUrl(url) ? extractManifestUrl(url) : toFilePath(url);
    if (fetcher) {
      const origin = URL.parse(location)?.origin ?? location;
      await originChecks.getOrInsertComputed(origin, () => fetcher.assertUrlAllowed(location));
    }
    members.push({ location, label: label || location });
    assertMemberCount(members.length);
  }

  async function followReference(url: string, label: string, depth: number): Promise<void> {
    if (!fetcher) return addMember(url, label);
    if (++requestCount > LIMITS.collectionRequests)
      throw createSizeError(`${LIMITS.collectionRequests} parts or pages`);
    const part = await fetcher.fetchJson(url);
    await (getResourceType(part.json) === 'manifest'
      ? addMember(url, label)
      : visitCollection(part.json, part.url, depth));
  }

  async function visitEntry(entry: JsonObject, baseUrl: string, depth: number): Promise<void> {
    const url = resolveUrl(getResourceId(entry), baseUrl);
    const isEmbedded = isCollection(entry) && getEntries(entry).length > 0;
    if (visitedUrls.has(url)) return;
    if (url) visitedUrls.add(url);
    else if (!isEmbedded)
      throw new Fault('input', `"${getResourceId(entry)}" is not a URL that the collection may name.`);
    if (!isCollection(entry)) return addMember(url, getPlainLabel(entry));
    if (depth > LIMITS.collectionDepth) {
      throw new Fault('input', `Collections are nested deeper than the limit of ${LIMITS.collectionDepth} at ${url}.`);
    }
    await (isEmbedded ? visitCollection(entry, baseUrl, depth) : followReference(url, getPlainLabel(entry), depth));
  }

  async function visitCollection(collection: JsonObject, baseUrl: string, depth: number): Promise<void> {
    if (fetcher) assertMemberCount(Number(collection.total));
    const pages = toResources(collection.next ?? collection.first).map((page) => ({ ...page, type: 'Collection' }));
    if (pages.length > 0 && !fetcher)
      warnings.add('The collection continues in further pages. Give its URL to read them.');
    const children = [
      ...getEntries(collection).map((entry) => ({ entry, depth: isNextPage(entry, baseUrl) ? depth : depth + 1 })),
      ...(fetcher ? pages : []).map((entry) => ({ entry, depth })),
    ];
    for (const child of children) {
      await visitEntry(child.entry, baseUrl, child.depth).catch((error: unknown) => {
        if (!(error instanceof Fault) || error.kind === 'limit') throw error;
        warnings.add(`Part of the collection is left out. ${error.message}`);
      });
    }
  }

  await visitCollection(root, rootUrl, 1);
  if (members.length === 0 && warnings.size === 0) warnings.add('The collection has no members.');
  return { members, warnings: [...warnings] };
}

function getEntries(collection: JsonObject): JsonObject[] {
  const items = toResources(collection.members ?? collection.items);
  if (items.length > 0) return items;
  const collections = toResources(collection.collections).map((entry) => ({ ...entry, type: 'Collection' }));
  return [...collections, ...toResources(collection.manifests)];
}

/** Presentation 3 has no paging, so hosts nest each page in the previous one. Such a page does not add to the depth. */
function isNextPage(entry: JsonObject, baseUrl: string): boolean {
  const hasSamePath = resolveUrl(getResourceId(entry), baseUrl).split('?')[0] === baseUrl.split('?')[0];
  return hasSamePath || /^next\b/i.test(getPlainLabel(entry));
}

export function assertMemberCount(count: number): void {
  if (count > LIMITS.collectionMembers) throw createSizeError(`${LIMITS.collectionMembers} members`);
}

const createSizeError = (limit: string): Fault =>
  new Fault('limit', `The collection has more than the limit of ${limit}. Give one of its parts, or a manifest.`);
