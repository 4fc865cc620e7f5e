// JSON-LD context URLs.
export const ANNOTATION_CONTEXT = 'http://www.w3.org/ns/anno.jsonld';
export const PRESENTATION_CONTEXT = 'http://iiif.io/api/presentation/3/context.json';
export const PRESENTATION_2_CONTEXT = 'http://iiif.io/api/presentation/2/context.json';
export const SEARCH_CONTEXTS = {
  1: 'http://iiif.io/api/search/1/context.json',
  2: 'http://iiif.io/api/search/2/context.json',
} as const;
