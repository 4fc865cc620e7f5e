// The annotations that the source manifest already has, as sanitized Presentation 3.
import type { Annotation, AnnotationPage, Body, ChoiceBody } from '@iiif/parser/presentation-3/types';
import { getResourceType, type JsonObject, toObjects, toResources, toStrings } from '../parse/json.ts';
import { getAnnotationBodies } from '../parse/painting-annotations.ts';
import { getSelectors } from '../parse/selector.ts';
import { getMediaType, getPublicUrl, omitEmpty, toLabel } from './descriptive-properties.ts';
import { escapeHtmlText, sanitizeHtml, sanitizeSvg } from './sanitize.ts';

const EXTERNAL_BODY_TYPES = ['Dataset', 'Image', 'Sound', 'Video'] as const;
const TEXT_GRANULARITIES = ['page', 'block', 'paragraph', 'line', 'word', 'glyph'] as const;

export interface ConversionContext {
  /** The URL that relative ids resolve against. */
  baseUrl: string;
  /** The viewer face has its own canvases and ids, and its plain text is escaped as HTML. */
  isViewerFace: boolean;
  /** Maps a source target to the published one, with its fragment. */
  resolveTarget(reference: JsonObject): string;
}

/** Converts the annotation pages of a canvas or manifest. Missing ids are generated as fragments of `idPrefix`. */
export function convertAnnotationPages(
  owner: JsonObject,
  idPrefix: string,
  context: ConversionContext,
): AnnotationPage[] {
  return toResources(owner.annotations ?? owner.otherContent).flatMap((page, pageIndex): AnnotationPage[] => {
    const sourceId = context.isViewerFace ? '' : getPublicUrl(page, context.baseUrl);
    const items = toObjects(page.items ?? page.resources).map((annotation, index) =>
      convertAnnotation(annotation, `${idPrefix}#annotation-${pageIndex + 1}-${index + 1}`, context),
    );
    // A page that is only referenced targets the source's canvases, which the viewer face does not have.
    if (items.length === 0 && !sourceId) return [];
    const id = sourceId || `${idPrefix}#page-${pageIndex + 1}`;
    return [omitEmpty({ id, type: 'AnnotationPage', label: toLabel(page.label), items })];
  });
}

export function convertAnnotation(annotation: JsonObject, generatedId: string, context: ConversionContext): Annotation {
  const [sourceTarget = {}] = toResources(annotation.target ?? annotation.on);
  const target = context.resolveTarget(sourceTarget);
  const [svg] = getSelectors(sourceTarget).flatMap((selector) =>
    getResourceType(selector) === 'svgselector' ? toStrings(selector.value ?? selector.chars) : [],
  );
  const inlineBodies = toStrings(annotation.bodyValue).map((value) => ({ value, format: 'text/plain' }));
  const bodies = [...getAnnotationBodies(annotation), ...inlineBodies].flatMap((body) => convertBody(body, context));
  // In Presentation 2, a transcription has the motivation `sc:painting`.
  const motivations = toStrings(annotation.motivation).map((motivation) =>
    motivation.replace(/^\w+:/, '').replace('painting', 'supplementing'),
  );
  return omitEmpty<Annotation>({
    id: (!context.isViewerFace && getPublicUrl(annotation, context.baseUrl)) || generatedId,
    type: 'Annotation',
    motivation: motivations.length === 1 ? motivations[0] : motivations,
    textGranularity: TEXT_GRANULARITIES.find((granularity) => granularity === annotation.textGranularity),
    body: bodies.length === 1 ? bodies[0] : bodies,
    target:
      svg && !context.isViewerFace
        ? {
            type: 'SpecificResource',
            source: { id: target, type: 'Canvas' },
            selector: { type: 'SvgSelector', value: sanitizeSvg(svg) },
          }
        : target,
  });
}

function convertBody(body: JsonObject, context: ConversionContext): (Body | ChoiceBody)[] {
  if (getResourceType(body) !== 'choice') return convertSingleBody(body, context);
  const items = toResources(body.items).flatMap((item) => convertSingleBody(item, context));
  return items.length > 0 ? [{ type: 'Choice', items }] : [];
}

function convertSingleBody(body: JsonObject, { baseUrl, isViewerFace }: ConversionContext): Body[] {
  const [text] = toStrings(body.value ?? body.chars);
  const format = getMediaType(body);
  if (text === undefined) {
    const id = getPublicUrl(body, baseUrl);
    const type = EXTERNAL_BODY_TYPES.find((known) => toStrings(body.type).includes(known)) ?? 'Text';
    return id ? [omitEmpty<Body & object>({ id, type, format })] : [];
  }
  const [language] = toStrings(body.language);
  const [purpose] = toStrings(body.purpose);
  const common = { type: 'TextualBody' as const, language, purpose };
  if (format !== 'text/plain') return [omitEmpty({ ...common, format, value: sanitizeHtml(text) })];
  const content = isViewerFace ? { format: 'text/html', value: escapeHtmlText(text) } : { format, value: text };
  return [omitEmpty({ ...common, ...content })];
}
