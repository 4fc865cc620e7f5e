import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import type { SourceCollection, SourceDocument, SourceImage } from '../domain/source.ts';
import { isKnownSize } from '../geometry/box.ts';
import {
  isFileUrl,
  readFileWithLimit,
  toBaseUrl,
  toFilePath,
  translateFileErrors,
} from '../iiif/image-client/local-files.ts';
import { getContentStateTarget, isContentState } from '../iiif/parse/content-state.ts';
import { detectImageApi, getServiceBaseUrl, parseSize } from '../iiif/parse/image-service.ts';
import { getPlainLabel, getResourceId, getResourceType, parseJsonObject, resolveUrl } from '../iiif/parse/json.ts';
import { parseManifest } from '../iiif/parse/manifest.ts';
import { extractManifestUrl, stripQuotes } from '../iiif/parse/viewer-url.ts';
import { readImageMetadata } from '../image/metadata.ts';
import { isHttpUrl } from '../net/address-policy.ts';
import type { Fetcher, FetchOptions } from '../net/fetcher.ts';
import { RequestError } from '../net/request-error.ts';
import { type ContentType, detectContentType, isImageType } from '../util/content-type.ts';
import { resolveRealPath, toNativePath } from '../util/file-names.ts';
import { type CollectionFetcher, flattenCollection, isCollection } from './collection.ts';
import { openDirectory, openImageFile } from './local-files.ts';

export interface OpenSourceOptions {
  fetcher: Fetcher;
  /** False for every caller except the local command line and the library. */
  allowFiles: boolean;
  /** The location of the collection that names this source. The address policy of that document then applies. */
  collectionLocation?: string;
  signal?: AbortSignal;
}

export type OpenedSource = SourceDocument | SourceCollection;

/** A content state, which names the source to open instead. */
interface SourceReference {
  location: string;
  targetUrl: string;
}

/** A content state may name a canvas, which in turn names its manifest. */
const MAX_REFERENCE_HOPS = 2;
const MANIFEST_ADVICE = 'Give the URL of the IIIF manifest: look for the IIIF logo on the library’s page.';

/** Opens a manifest, collection, content state, viewer URL, image, PDF or directory. */
export async function openSource(source: string, options: OpenSourceOptions): Promise<OpenedSource> {
  let opened = await openLocation(source, options);
  // The user did not name the target, so it may be private only where the content state's own URLs may be.
  const collectionLocation = options.collectionLocation ?? opened.location;
  for (let hopCount = 0; 'targetUrl' in opened; hopCount++) {
    if (!opened.targetUrl || hopCount === MAX_REFERENCE_HOPS) {
      throw new Fault('input', `${opened.location} is a content state that leads to no manifest. ${MANIFEST_ADVICE}`);
    }
    opened = await openLocation(opened.targetUrl, { ...options, collectionLocation });
  }
  return opened;
}

async function openLocation(source: string, options: OpenSourceOptions): Promise<OpenedSource | SourceReference> {
  const text = stripQuotes(source);
  if (isHttpUrl(text)) return openUrl(extractManifestUrl(text), options);
  if (!options.allowFiles || isHttpUrl(options.collectionLocation ?? '')) {
    throw new Fault('input', 'The source must be an http or https URL. Files are read only from the command line.');
  }
  if (!text) throw new Fault('usage', 'The source is empty. Give a manifest, an image or a directory.');
  if (/^[a-z][a-z0-9+.-]+:\/\//i.test(text) && !isFileUrl(text)) {
    throw new Fault('input', `${text} cannot be fetched. Give an http or https URL, or a path.`);
  }
  return translateFileErrors(text, async () => {
    // A file name may really begin or end with a space or a quote.
    if (existsSync(toNativePath(source))) return openPath(source, options.signal);
    return openPath(isFileUrl(text) ? toFilePath(text) : text, options.signal);
  });
}

async function openPath(givenPath: string, signal?: AbortSignal): Promise<OpenedSource | SourceReference> {
  const stats = await stat(toNativePath(givenPath));
  if (stats.isDirectory()) return openDirectory(await resolveRealPath(givenPath), signal);
  // A symbolic link to a file keeps its own name and directory, where its transcripts are.
  const path = join(await resolveRealPath(dirname(givenPath)), basename(givenPath));
  if (!stats.isFile()) throw new Fault('input', `${path} is neither a file nor a directory. Save it as a file first.`);
  const contentType = detectContentType(path);
  if (isImageType(contentType) || contentType === 'PDF') return openImageFile(path, signal);
  if (contentType === 'UTF-16 text') throw new Fault('input', `${path} is UTF-16 text. Save it as UTF-8.`);
  const bytes = await readFileWithLimit(path, LIMITS.manifestBytes);
  if (mayBeJson(contentType, bytes)) return openJson(path, toBaseUrl(path), bytes);
  throw new Fault(
    'input',
    `${path} holds ${contentType}. Give a IIIF manifest, an image, a PDF or a directory of images.`,
  );
}

async function openUrl(
  href: string,
  { fetcher, collectionLocation, signal }: OpenSourceOptions,
): Promise<OpenedSource | SourceReference> {
  const location = URL.parse(href)?.href.split('#')[0] ?? href;
  const fetchOptions: FetchOptions = {
    kind: 'manifest',
    source: collectionLocation ?? location,
    subject: collectionLocation && location,
    signal,
  };
  const { url, bytes } = await fetcher
    .get(location, fetchOptions, (resource) => resource)
    .catch((error: unknown) => {
      if (!(error instanceof RequestError && error.details.isBotChallenge && error.details.status === 200)) throw error;
      const cause = 'returned an HTML page, not a manifest: a viewer, a catalogue entry or a bot check';
      throw new Fault('input', `${location} ${cause}. ${MANIFEST_ADVICE}`);
    });
  const contentType = detectContentType(bytes);
  if (isImageType(contentType)) {
    return buildSingleImageDocument(location, { url: location, ...(await readImageMetadata(bytes)).uprightSize }, []);
  }
  if (!mayBeJson(contentType, bytes)) {
    const advice = contentType === 'PDF' ? 'Download it and give the file.' : MANIFEST_ADVICE;
    throw new Fault('input', `${location} returned ${contentType}, not a manifest. ${advice}`);
  }
  return openJson(location, url, bytes, {
    fetchJson: (partUrl) =>
      fetcher.get(partUrl, { ...fetchOptions, subject: partUrl }, (part) => ({
        json: parseJsonObject(part.bytes, partUrl).json,
        url: part.url,
      })),
    assertUrlAllowed: (memberUrl) => {
      signal?.throwIfAborted();
      return fetcher.assertUrlAllowed(memberUrl, fetchOptions.source);
    },
  });
}

/** `baseUrl` is the document's URL after redirects. `collectionFetcher` is absent for a local file. */
async function openJson(
  location: string,
  baseUrl: string,
  bytes: Buffer,
  collectionFetcher?: CollectionFetcher,
): Promise<OpenedSource | SourceReference> {
  const { json, text } = parseJsonObject(bytes, location);
  const label = getPlainLabel(json) || getDefaultLabel(location);
  if (isCollection(json)) return { location, label, ...(await flattenCollection(json, baseUrl, collectionFetcher)) };
  const type = getResourceType(json);
  if (type === 'manifest' || 'sequences' in json || (!type && 'items' in json)) {
    const { canvases, warnings } = parseManifest(json, baseUrl);
    if (text.includes('\ufffd')) warnings.push('Some text in the manifest is not UTF-8, so labels may look wrong.');
    return { location, label, manifest: text, canvases, warnings };
  }
  if (isContentState(json)) return { location, targetUrl: resolveUrl(getContentStateTarget(json), baseUrl) };
  const api = detectImageApi(json);
  const serviceId = getServiceBaseUrl(collectionFetcher ? baseUrl : getResourceId(json));
  if (api && isKnownSize(parseSize(json)) && isHttpUrl(serviceId)) {
    const warning = `${location} is the info.json of one image, not a manifest. Only that image is read.`;
    return buildSingleImageDocument(location, { url: '', ...parseSize(json), service: { id: serviceId, ...api } }, [
      warning,
    ]);
  }
  const description = type ? `JSON of the type "${type}"` : 'JSON';
  throw new Fault('input', `${location} is ${description}, not a IIIF manifest or collection. ${MANIFEST_ADVICE}`);
}

function buildSingleImageDocument(location: string, image: SourceImage, warnings: string[]): SourceDocument {
  const canvas = { id: '#1', label: '1', width: image.width, height: image.height, images: [image] };
  return { location, label: getDefaultLabel(image.service?.id ?? location), canvases: [canvas], warnings };
}

/** Leading whitespace may be longer than the prefix that `detectContentType` examines. */
const mayBeJson = (contentType: ContentType, bytes: Buffer): boolean =>
  contentType === 'JSON' || (contentType === 'nothing' && bytes.includes('{'));

/** The last segment of a path or URL. A label is published, so it omits a URL's query, which may hold a token. */
function getDefaultLabel(location: string): string {
  if (!isHttpUrl(location)) return basename(location);
  const { pathname, host } = new URL(location);
  return basename(pathname) || host;
}
