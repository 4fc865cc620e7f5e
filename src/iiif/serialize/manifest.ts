import type { Manifest, ViewingDirection } from '@iiif/parser/presentation-3/types';
import type { Links } from '../../domain/links.ts';
import type { SourceCanvas, SourceDocument } from '../../domain/source.ts';
import { isKnownSize, type Size, scaleBox } from '../../geometry/box.ts';
import { memoizeLast } from '../../util/memoize.ts';
import { isFileUrl, toBaseUrl } from '../image-client/local-files.ts';
import { computeDisplaySize, requiresImageServer } from '../image-server/image-info.ts';
import { PRESENTATION_CONTEXT } from '../parse/contexts.ts';
import { getResourceId, type JsonObject, toObjects, toStrings, toValidUrl } from '../parse/json.ts';
import { getRawCanvases } from '../parse/manifest.ts';
import { getSourceResource, removeMediaFragment } from '../parse/selector.ts';
import { listImageChoices, type PublishedCanvas, resolveCanvasReference, serializeCanvas } from './canvas.ts';
import {
  getBehaviors,
  omitEmpty,
  serializeCommonProperties,
  serializeLinks,
  serializeProviders,
  toTitle,
} from './descriptive-properties.ts';
import { type CanvasResolver, serializeRanges, serializeStart } from './ranges.ts';
import { serializeSearchServices } from './search-services.ts';
import { convertAnnotationPages } from './source-annotations.ts';

/**
 * The data face keeps the source's canvas ids and coordinates. In the viewer face each canvas is one image of exactly
 * its size, because some viewers misplace boxes otherwise.
 */
export type Face = 'data' | 'viewer';

export interface ManifestOptions {
  /** For a static site, which has no Image API service and no search. */
  isStatic: boolean;
  /** Whether canvases reference the pages of lines for public readers instead of the face's own pages. */
  linesOnly?: boolean;
}

const VIEWING_DIRECTIONS: ViewingDirection[] = ['left-to-right', 'right-to-left', 'top-to-bottom', 'bottom-to-top'];
const LAYOUT_BEHAVIORS = ['paged', 'individuals', 'continuous', 'unordered'];

export function getManifestUrl(links: Links, face: Face, linesOnly: boolean): string {
  if (linesOnly) return links.linesManifest(face === 'viewer');
  return face === 'viewer' ? links.viewerManifest : links.manifest;
}

const toValidUrlMemoized = memoizeLast(toValidUrl);

/** The data face's canvas id: the source's, if that is a unique URL to which `#xywh=` can be appended. */
export function getPublishedCanvasId(canvas: SourceCanvas, page: number, links: Links): string {
  const id = canvas.repairedId ?? toValidUrlMemoized(canvas.id);
  return id && !id.includes('#') && !canvas.repeated ? id : links.canvas(page);
}

/** The size of the viewer face's canvas. It can change when the page is first read and its image is measured. */
export const getViewerCanvasSize = (canvas: SourceCanvas): Size => computeDisplaySize(canvas);

/** `page` counts from 1. */
export function getPublishedCanvas(source: SourceCanvas, page: number, links: Links, face: Face): PublishedCanvas {
  const isViewerFace = face === 'viewer';
  const hasSourceSize = !isViewerFace && isKnownSize(source);
  const size = hasSourceSize ? { width: source.width, height: source.height } : getViewerCanvasSize(source);
  return {
    source,
    isViewerFace,
    id: isViewerFace ? links.viewerCanvas(page) : getPublishedCanvasId(source, page, links),
    size,
    isHosted: requiresImageServer(source) && (isViewerFace || source.images.some((image) => isFileUrl(image.url))),
    imageServiceUrl: links.image(page),
    annotationsUrl: isViewerFace ? links.viewerAnnotations(page) : links.annotations(page),
    linesUrl: links.lines(page, isViewerFace),
    altoUrl: links.alto(page, isViewerFace),
    textUrl: links.text(page),
    getPartId: (name) => (isViewerFace ? links.viewerPart(page, name) : `${links.canvas(page)}/${name}`),
    scaleBox: (box) => (isViewerFace && isKnownSize(source) ? scaleBox(box, source, size) : box),
  };
}

/** The origins from which a viewer loads the viewer manifest's images, image services and logos. */
export function listImageOrigins(document: SourceDocument, links: Links): string[] {
  const { rawManifest, baseUrl, canvases } = parseSource(document, links, 'viewer');
  const imageUrls = canvases
    .flatMap(({ canvas, rawCanvas }) => listImageChoices(canvas, rawCanvas, baseUrl).flat())
    .flatMap(({ image: { url, service } }) => [url, service?.id, service?.info?.base, service?.info?.id]);
  const logoUrls = serializeProviders(rawManifest, baseUrl).flatMap(({ logo = [] }) => logo.map(({ id }) => id));
  // `toValidUrl` admits no character in a host that has a meaning in a Content-Security-Policy.
  const urls = [...imageUrls, ...logoUrls].map((url) => toValidUrl(url ?? '')).filter(Boolean);
  return [...new Set(urls.map((url) => new URL(url).origin))];
}

interface ParsedSource {
  /** Empty for image files. */
  rawManifest: JsonObject;
  baseUrl: string;
  canvases: { canvas: PublishedCanvas; rawCanvas: JsonObject }[];
}

function parseSource(document: SourceDocument, links: Links, face: Face): ParsedSource {
  const rawManifest: JsonObject = document.manifest ? JSON.parse(document.manifest) : {};
  const rawCanvases = getRawCanvases(rawManifest);
  const rawCanvasesById = new Map(rawCanvases.map((rawCanvas) => [getResourceId(rawCanvas), rawCanvas]));
  const canvases = document.canvases.map((source, index) => {
    // Ids may repeat, so the index is tried first.
    const matchesIndex = rawCanvases[index] && getResourceId(rawCanvases[index]) === source.id;
    const rawCanvas = (matchesIndex ? rawCanvases[index] : rawCanvasesById.get(source.id)) ?? {};
    return { canvas: getPublishedCanvas(source, index + 1, links, face), rawCanvas };
  });
  return { rawManifest, baseUrl: toBaseUrl(document.location), canvases };
}

/** The source's manifest as Presentation 3, with Dubia's annotations, transcriptions and search services added. */
export function serializeManifest(
  document: SourceDocument,
  links: Links,
  face: Face,
  { isStatic, linesOnly = false }: ManifestOptions,
): Manifest {
  const { rawManifest, baseUrl, canvases } = parseSource(document, links, face);
  const isViewerFace = face === 'viewer';
  const id = getManifestUrl(links, face, linesOnly);
  const canvasesBySourceId = Map.groupBy(canvases, ({ canvas }) => canvas.source.id);
  const resolveCanvas: CanvasResolver = (reference) => {
    const [match] = canvasesBySourceId.get(removeMediaFragment(getResourceId(getSourceResource(reference)))) ?? [];
    return match && { id: resolveCanvasReference(match.canvas, reference), type: 'Canvas' };
  };
  // Presentation 2 may keep layout properties on the first sequence.
  const layoutOwners = [...toObjects(rawManifest.sequences).slice(0, 1), rawManifest];
  const directions = layoutOwners.flatMap((owner) => toStrings(owner.viewingDirection));
  const behaviors = layoutOwners.flatMap((owner) => getBehaviors(owner, LAYOUT_BEHAVIORS));
  const start = layoutOwners.map((owner) => serializeStart(owner, resolveCanvas)).find(Boolean);
  return {
    ...omitEmpty<Omit<Manifest, 'items'>>({
      '@context': PRESENTATION_CONTEXT,
      id,
      type: 'Manifest',
      label: toTitle(document.label),
      ...serializeCommonProperties(rawManifest, baseUrl),
      partOf: serializeLinks(rawManifest.partOf ?? rawManifest.within, 'Collection', baseUrl),
      service: isStatic ? [] : serializeSearchServices(links, isViewerFace),
      viewingDirection: directions.flatMap((value) => VIEWING_DIRECTIONS.filter((known) => known === value))[0],
      // `paged` opens Mirador's book view, which misplaces boxes if facing pages differ in height.
      behavior: isViewerFace ? [] : behaviors.slice(0, 1),
      start,
      thumbnail: isViewerFace ? [] : serializeLinks(rawManifest.thumbnail, 'Image', baseUrl),
    }),
    items: canvases.map(({ canvas, rawCanvas }) =>
      serializeCanvas(canvas, { rawCanvas, baseUrl, isStatic, linesOnly }),
    ),
    ...omitEmpty({
      structures: serializeRanges(rawManifest, baseUrl, id, resolveCanvas),
      annotations: convertAnnotationPages(rawManifest, id, { baseUrl, isViewerFace, resolveTarget: () => id }),
    }),
  };
}
