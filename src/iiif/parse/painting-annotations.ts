import { parseRotationParameter } from '@iiif/parser/image-3';
import type { SourceImage } from '../../domain/source.ts';
import type { Size } from '../../geometry/box.ts';
import { DECIMAL_PATTERN, parseRectangle } from './image-region.ts';
import { findImageService, parseSize } from './image-service.ts';
import {
  getResourceId,
  getResourceType,
  type JsonObject,
  resolveUrl,
  toArray,
  toObjects,
  toResources,
  toStrings,
} from './json.ts';
import { getSelectors, getSourceResource, getXywhFragment, removeMediaFragment } from './selector.ts';

/** Annotations with these motivations sometimes appear among the paintings. An unknown or empty motivation paints. */
const NON_PAINTING_MOTIVATIONS = /supplementing|commenting|tagging|linking|describing|highlighting/;
const ROTATION = new RegExp(String.raw`^!?\s*-?${DECIMAL_PATTERN}\s*$`);
const IMAGE_EXTENSION = /\.(jpe?g|png|tiff?|webp|gif|jp2)($|\?)/i;

/** The annotations in `images` (Presentation 2) and in the pages of `items` (Presentation 3), of any motivation. */
export const getContentAnnotations = (canvas: JsonObject): JsonObject[] => [
  ...toObjects(canvas.images),
  ...toObjects(canvas.items).flatMap((page) => toObjects(page.items)),
];

const getPaintingAnnotations = (canvas: JsonObject): JsonObject[] =>
  getContentAnnotations(canvas).filter(
    (annotation) => !NON_PAINTING_MOTIVATIONS.test(toStrings(annotation.motivation).join()),
  );

/** The alternatives of a Choice, default first. */
export const getChoiceItems = (choice: JsonObject): JsonObject[] =>
  toResources([choice.default, choice.item, choice.items].flatMap(toArray));

export const getAnnotationBodies = (annotation: JsonObject): JsonObject[] =>
  toResources(annotation.body ?? annotation.resource);

/** Returns the still images of a canvas in z-order, lowest first. Thumbnails and placeholders are excluded. */
export function parseCanvasImages(canvas: JsonObject, canvasSize: Size, baseUrl: string): SourceImage[] {
  return getPaintingAnnotations(canvas).flatMap((annotation) => {
    const [target = {}] = toResources(annotation.target ?? annotation.on);
    const box = parseRectangle(getXywhFragment(target) ?? '', canvasSize);
    const fillsCanvas =
      !box || (box.x === 0 && box.y === 0 && box.width === canvasSize.width && box.height === canvasSize.height);
    const images = getAnnotationBodies(annotation).flatMap((body) => parseBody(body, annotation, baseUrl) ?? []);
    return fillsCanvas ? images : images.map((image) => ({ ...image, target: box }));
  });
}

/** Explains why `parseCanvasImages` found no image. */
export function describeEmptyCanvas(canvas: JsonObject): string {
  const [body] = getPaintingAnnotations(canvas).flatMap(getAnnotationBodies).map(getSourceResource);
  if (!body) return 'The canvas has no image.';
  const type = getResourceType(body);
  if (!type || type === 'image' || type === 'choice') return 'The canvas names no image that may be fetched.';
  const [format] = toStrings(body.format);
  return `The canvas holds ${type}${format ? ` (${format})` : ''}, not an image.`;
}

/** Unwraps a Choice or a SpecificResource, and applies its crop and rotation. */
function parseBody(body: JsonObject, annotation: JsonObject, baseUrl: string): SourceImage | undefined {
  const isChoice = getResourceType(body) === 'choice';
  const sources = isChoice ? getChoiceItems(body) : [getSourceResource(body)];
  const image = sources
    .map((source) => (source === body ? parseImageResource(body, baseUrl) : parseBody(source, annotation, baseUrl)))
    .find(Boolean);
  if (!image) return undefined;
  const apiSelector = getSelectors(body).find((selector) => getResourceType(selector) === 'imageapiselector') ?? {};
  const region = toStrings(apiSelector.region)[0] ?? getXywhFragment(body);
  if (region && region !== 'full') image.region = region;
  const rotation = toArray(apiSelector.rotation)
    .filter((value) => typeof value !== 'object')
    .map(String)
    .find((text) => ROTATION.test(text));
  const { angle, mirror } = parseRotationParameter(rotation ?? '0');
  const degrees = (angle || parseCssRotation(body, annotation)) % 360;
  if (mirror) image.mirror = true;
  if (degrees) image.rotation = (degrees + 360) % 360;
  return image;
}

function parseImageResource(resource: JsonObject, baseUrl: string): SourceImage | undefined {
  const url = resolveUrl(removeMediaFragment(getResourceId(resource)), baseUrl);
  const service = findImageService(resource.service, baseUrl);
  const [format] = toStrings(resource.format);
  const type = getResourceType(resource);
  const isImage = type
    ? type === 'image' || type === 'stillimage'
    : service || format?.startsWith('image/') || IMAGE_EXTENSION.test(url);
  if (!isImage || !(url || service)) return undefined;
  return { url, ...parseSize(resource), ...(format && { format }), ...(service && { service }) };
}

/** Returns the degrees of `rotate()` in the rule of the annotation's stylesheet that selects the body's class. */
function parseCssRotation(body: JsonObject, annotation: JsonObject): number {
  const classNames = toStrings(body.styleClass ?? body.style).flatMap((names) => names.split(' '));
  const css = toObjects(annotation.stylesheet).flatMap((stylesheet) => toStrings(stylesheet.value ?? stylesheet.chars));
  for (const rule of css.join('').split('}')) {
    const selectors = rule.split('{')[0].split(/[\s,]+/);
    const [, angle, unit] = /rotate\(\s*(-?\d+(?:\.\d+)?)(deg|turn)/.exec(rule) ?? [];
    if (angle && classNames.some((name) => selectors.includes(`.${name}`))) {
      return Number(angle) * (unit === 'turn' ? 360 : 1);
    }
  }
  return 0;
}
