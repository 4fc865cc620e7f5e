import type { Annotation, Canvas } from '@iiif/parser/presentation-3/types';
import type { SourceCanvas } from '../../domain/source.ts';
import { type Box, isKnownSize, type Size } from '../../geometry/box.ts';
import { requiresImageServer } from '../image-server/image-info.ts';
import { findImageChoice, type ImageChoice } from '../parse/image-choices.ts';
import { parseRectangle } from '../parse/image-region.ts';
import type { JsonObject } from '../parse/json.ts';
import { getXywhFragment } from '../parse/selector.ts';
import {
  getBehaviors,
  type Link,
  omitEmpty,
  serializeCommonProperties,
  serializeLinks,
  toLabel,
} from './descriptive-properties.ts';
import { serializeHostedImage, serializeImageChoice } from './painting.ts';
import { buildRegionId } from './selectors.ts';
import { convertAnnotationPages } from './source-annotations.ts';

const CANVAS_BEHAVIORS = ['facing-pages', 'non-paged', 'auto-advance', 'no-auto-advance'];

/** A source canvas with its id, size and URLs in one face. */
export interface PublishedCanvas {
  source: SourceCanvas;
  isViewerFace: boolean;
  id: string;
  size: Size;
  /** Whether it is painted with Dubia's rendering instead of the source's images. */
  isHosted: boolean;
  imageServiceUrl: string;
  annotationsUrl: string;
  linesUrl: string;
  altoUrl: string;
  textUrl: string;
  /** The id of something embedded in the canvas or its pages. */
  getPartId(name: string): string;
  /** Converts a box from the source canvas's units. */
  scaleBox(box: Box): Box;
}

export interface CanvasOptions {
  /** The canvas as the source manifest has it; empty for image files. */
  rawCanvas: JsonObject;
  baseUrl: string;
  isStatic: boolean;
  linesOnly: boolean;
}

/** The published id for a source reference to `canvas`, with the reference's rectangle if it has one. */
export function resolveCanvasReference(canvas: PublishedCanvas, reference: JsonObject): string {
  const sourceSize = isKnownSize(canvas.source) ? canvas.source : canvas.size;
  const box = parseRectangle(getXywhFragment(reference) ?? '', sourceSize);
  return box ? buildRegionId(canvas.id, canvas.scaleBox(box)) : canvas.id;
}

export function serializeCanvas(canvas: PublishedCanvas, options: CanvasOptions): Canvas {
  const { rawCanvas, baseUrl, linesOnly } = options;
  const { source, isViewerFace } = canvas;
  const { seeAlso = [], rendering = [], ...properties } = serializeCommonProperties(rawCanvas, baseUrl);
  const paintings = listPaintings(canvas, options).map(
    (painting, index): Annotation => ({
      id: canvas.getPartId(index > 0 ? `image-${index + 1}` : 'image'),
      type: 'Annotation',
      motivation: 'painting',
      ...painting,
    }),
  );
  // The page is only referenced: if it had `items`, even empty, viewers would never fetch it.
  const page = { id: linesOnly ? canvas.linesUrl : canvas.annotationsUrl, type: 'AnnotationPage' as const };
  const alto: Link = {
    id: canvas.altoUrl,
    type: 'Dataset',
    label: { en: ['Transcription (ALTO)'] },
    format: 'application/xml',
    profile: 'http://www.loc.gov/standards/alto/ns-v4#',
  };
  const text: Link = {
    id: canvas.textUrl,
    type: 'Text',
    label: { en: ['Transcription (text)'] },
    format: 'text/plain',
  };
  // Dubia's entries come first, because TIFY and mirador-textoverlay use only the first.
  const prepend = <Item>(item: Item, items: Item[]): Item[] => (source.skip ? items : [item, ...items]);
  const resolveTarget = (reference: JsonObject): string => resolveCanvasReference(canvas, reference);
  return omitEmpty<Canvas>({
    id: canvas.id,
    type: 'Canvas',
    label: toLabel(source.label),
    ...properties,
    ...canvas.size,
    behavior: getBehaviors(rawCanvas, CANVAS_BEHAVIORS),
    thumbnail: isViewerFace ? [] : serializeLinks(rawCanvas.thumbnail, 'Image', baseUrl),
    seeAlso: prepend(alto, seeAlso),
    rendering: prepend(text, rendering),
    items: [{ id: canvas.getPartId('painting'), type: 'AnnotationPage', items: paintings }],
    annotations: prepend(
      page,
      convertAnnotationPages(rawCanvas, canvas.getPartId('library'), { baseUrl, isViewerFace, resolveTarget }),
    ),
  });
}

/** For each image on the canvas, the source images that viewers load: that image, then its alternatives. */
export function listImageChoices(canvas: PublishedCanvas, rawCanvas: JsonObject, baseUrl: string): ImageChoice[] {
  if (canvas.isHosted) return [];
  return canvas.source.images.map((image) => {
    const choice = findImageChoice(image, rawCanvas, baseUrl);
    if (!canvas.isViewerFace) return choice;
    const [first, ...others] = choice;
    const viewable = others.filter((other) => !requiresImageServer({ ...canvas.source, images: [other.image] }));
    return [{ ...first, image: { ...image, ...canvas.size } }, ...viewable];
  });
}

function listPaintings(canvas: PublishedCanvas, options: CanvasOptions): Pick<Annotation, 'body' | 'target'>[] {
  if (canvas.isHosted) {
    return [
      { body: serializeHostedImage(canvas.source, canvas.imageServiceUrl, !options.isStatic), target: canvas.id },
    ];
  }
  return listImageChoices(canvas, options.rawCanvas, options.baseUrl).flatMap((choice) => {
    const body = serializeImageChoice(choice);
    const box = choice[0].image.target;
    return body ? [{ body, target: box ? buildRegionId(canvas.id, box) : canvas.id }] : [];
  });
}
