// OpenAPI descriptions of the routes that implement IIIF and W3C specifications. Those specifications are the full
// definitions, so the schemas here are open and name only the members that a client needs to navigate a response.
import type { RouteConfig } from '@hono/zod-openapi';
import { z } from 'zod';
import { TextAnnotation } from '../iiif/serialize/annotation-schema.ts';

const LanguageMap = z.record(z.string(), z.array(z.string()).optional()).meta({ id: 'LanguageMap' });
const Reference = z.looseObject({ id: z.string(), type: z.string() }).meta({ id: 'Reference' });

const Canvas = z
  .looseObject({
    id: z.string(),
    type: z.literal('Canvas'),
    label: LanguageMap.optional(),
    width: z.int(),
    height: z.int(),
    annotations: z.array(Reference).optional(),
    seeAlso: z.array(Reference).optional(),
    rendering: z.array(Reference).optional(),
  })
  .meta({ id: 'Canvas' });

const Manifest = z
  .looseObject({ id: z.string(), type: z.literal('Manifest'), label: LanguageMap, items: z.array(Canvas) })
  .meta({ id: 'Manifest', description: 'IIIF Presentation 3' });

export const ManifestCollection = z
  .looseObject({ id: z.string(), type: z.literal('Collection'), label: LanguageMap, items: z.array(Reference) })
  .meta({ id: 'ManifestCollection', description: 'IIIF Presentation 3' });

const WebAnnotation = z
  .looseObject({ id: z.string().optional(), type: z.union([z.string(), z.array(z.string())]), target: z.unknown() })
  .meta({ id: 'WebAnnotation', description: 'Any W3C Web Annotation, such as a comment or a tag' });

const AnyAnnotation = z.union([TextAnnotation, WebAnnotation]);

const AnnotationPage = z
  .looseObject({ id: z.string(), type: z.literal('AnnotationPage'), items: z.array(AnyAnnotation) })
  .meta({ id: 'AnnotationPage' });

const ContainerPage = z
  .looseObject({
    ...AnnotationPage.shape,
    items: z.array(z.union([z.string(), AnyAnnotation])),
    next: z.string().optional(),
  })
  .meta({ id: 'ContainerPage' });

const AnnotationContainer = z
  .looseObject({
    id: z.string(),
    type: z.array(z.string()),
    total: z.int(),
    first: z.union([z.string(), ContainerPage]).optional(),
  })
  .meta({ id: 'AnnotationContainer' });

const ContentSearch1Results = z
  .looseObject({
    '@id': z.string(),
    within: z.looseObject({ total: z.int() }),
    resources: z.array(z.looseObject({ '@id': z.string(), on: z.string() })),
    hits: z.array(z.looseObject({ before: z.string(), match: z.string(), after: z.string() })),
    next: z.string().optional(),
  })
  .meta({ id: 'ContentSearch1Results' });

const ContentSearch2Results = z
  .looseObject({
    id: z.string(),
    partOf: z.looseObject({ total: z.int() }),
    items: z.array(z.looseObject({ id: z.string(), body: z.looseObject({ value: z.string() }), target: z.string() })),
    next: Reference.optional(),
  })
  .meta({ id: 'ContentSearch2Results' });

const Autocomplete1Terms = z
  .looseObject({ terms: z.array(z.object({ match: z.string(), url: z.string(), count: z.int() })) })
  .meta({ id: 'Autocomplete1Terms' });

const Autocomplete2Terms = z
  .looseObject({ items: z.array(z.object({ value: z.string(), total: z.int() })) })
  .meta({ id: 'Autocomplete2Terms' });

const ImageInformation = z
  .looseObject({ id: z.string(), type: z.literal('ImageService3'), width: z.int(), height: z.int() })
  .meta({ id: 'ImageInformation', description: 'IIIF Image API 3' });

const SearchQuery = z.object({
  q: z.string().optional().describe('A word or phrase. Without it, every line is a hit'),
  motivation: z.string().optional(),
  page: z.int().min(1).optional(),
  readings: z.boolean().optional().describe('Whether to search unpublished readings too. The default is true'),
});

const AutocompleteQuery = z.object({
  q: z.string().describe('The first letters of a word'),
  min: z.int().min(1).optional().describe('The minimum number of occurrences'),
});

const JSON_LD = 'application/ld+json';

interface Operation {
  operationId: string;
  summary: string;
  method?: RouteConfig['method'];
  path: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  status?: number;
  /** The schema of a JSON-LD response, or the media type of any other. */
  response?: z.ZodType | string;
}

/** `name` is inserted into operation ids, and `prefix` into paths. */
function listFaceOperations(name: '' | 'Viewer', prefix: string, searchPrefix: string, canvases: string): Operation[] {
  const searchOperations = ([1, 2] as const).flatMap((version): Operation[] => [
    {
      operationId: `search${name}Content${version}`,
      summary: `Content Search ${version}, on ${canvases}`,
      path: `${searchPrefix}/search/${version}`,
      query: SearchQuery,
      response: version === 1 ? ContentSearch1Results : ContentSearch2Results,
    },
    {
      operationId: `autocomplete${name}Content${version}`,
      summary: 'The words that begin with q',
      path: `${searchPrefix}/search/${version}/autocomplete`,
      query: AutocompleteQuery,
      response: version === 1 ? Autocomplete1Terms : Autocomplete2Terms,
    },
  ]);
  return [
    {
      operationId: `get${name}Manifest`,
      summary: `The manifest with ${canvases}`,
      path: `${prefix}/manifest.json`,
      response: Manifest,
    },
    {
      operationId: `get${name}LinesManifest`,
      summary: `The manifest for public readers, with ${canvases}`,
      path: `${prefix}/lines/manifest.json`,
      response: Manifest,
    },
    {
      operationId: `get${name}LinesPage`,
      summary: `A page's lines and notes, on ${canvases}`,
      path: `${prefix}/{page}/lines.json`,
      response: AnnotationPage,
    },
    {
      operationId: `get${name}PageAlto`,
      summary: `A page as ALTO, in the units of ${canvases}`,
      path: `${prefix}/{page}/alto.xml`,
      response: 'application/xml',
    },
    ...searchOperations,
  ];
}

const OPERATIONS: Operation[] = [
  ...listFaceOperations('', '/iiif/{doc}', '/iiif/{doc}/data', "the source's canvases"),
  {
    operationId: 'getAnnotationPage',
    summary: "A page's regions, lines, words and notes",
    path: '/iiif/{doc}/{page}/annotations.json',
    query: z.object({ detail: z.boolean().optional().describe("Adds words' characters and lines' runs") }),
    response: AnnotationPage,
  },
  {
    operationId: 'getPageText',
    summary: "A page's text",
    path: '/iiif/{doc}/{page}/text.txt',
    response: 'text/plain',
  },
  ...listFaceOperations('Viewer', '/iiif/{doc}/viewer', '/iiif/{doc}', "the viewer face's canvases"),
  {
    operationId: 'getViewerAnnotationPage',
    summary: "A page's heatmap",
    path: '/iiif/{doc}/viewer/{page}/annotations.json',
    query: z.object({ measure: z.enum(['confidence', 'agreement']).optional() }),
    response: AnnotationPage,
  },
  {
    operationId: 'getImageInformation',
    summary: 'The Image API service of a page that Dubia serves itself',
    path: '/iiif/{doc}/{page}/image/info.json',
    response: ImageInformation,
  },
  {
    operationId: 'getImage',
    summary: 'An Image API request. The file is the quality and format, such as default.jpg',
    path: '/iiif/{doc}/{page}/image/{region}/{size}/{rotation}/{file}',
    response: 'image/*',
  },
  {
    operationId: 'getContainer',
    summary: 'The Web Annotation Protocol container, or one of its pages',
    path: '/annotations/{doc}/',
    query: z.object({ iris: z.literal([0, 1]).optional(), page: z.int().min(0).optional() }),
    response: z.union([AnnotationContainer, ContainerPage]),
  },
  {
    operationId: 'createNote',
    summary: 'Add a comment or a tag',
    method: 'post',
    path: '/annotations/{doc}/',
    body: WebAnnotation,
    status: 201,
    response: WebAnnotation,
  },
  {
    operationId: 'getAnnotation',
    summary: 'One annotation, with its runs or characters',
    path: '/annotations/{doc}/{id}',
    response: AnyAnnotation,
  },
  {
    operationId: 'replaceAnnotation',
    summary: 'Replace a note, or correct or confirm a word or line',
    method: 'put',
    path: '/annotations/{doc}/{id}',
    body: AnyAnnotation,
    response: AnyAnnotation,
  },
  {
    operationId: 'deleteAnnotation',
    summary: 'Delete a note, word, line or region',
    method: 'delete',
    path: '/annotations/{doc}/{id}',
    status: 204,
  },
];

function toRouteConfig({ method = 'get', query, body, status = 200, response, ...operation }: Operation): RouteConfig {
  const parameterNames = [...operation.path.matchAll(/{(\w+)}/g)].map(([, name]) => name);
  const params = z.object(
    Object.fromEntries(parameterNames.map((name) => [name, name === 'page' ? z.int().min(1) : z.string()])),
  );
  const content =
    typeof response === 'string'
      ? { [response]: { schema: z.string() } }
      : response && { [JSON_LD]: { schema: response } };
  return {
    ...operation,
    method,
    tags: ['IIIF and W3C'],
    // Whoever has a document's id may read it.
    ...(method === 'get' && { security: [] }),
    request: { params, query, body: body && { required: true, content: { [JSON_LD]: { schema: body } } } },
    responses: { [status]: { description: response ? 'As the specification defines it' : 'Deleted', content } },
  };
}

export const STANDARD_OPERATIONS = OPERATIONS.map(toRouteConfig);
