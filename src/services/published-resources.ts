// What is published of a document and of each of its canvases. The server and the static site both use these tables.
import type { Links } from '../domain/links.ts';
import type { SourceDocument } from '../domain/source.ts';
import { PRESENTATION_CONTEXT } from '../iiif/parse/contexts.ts';
import { type PageContent, serializeDataPage } from '../iiif/serialize/data-annotations.ts';
import { type Face, getManifestUrl, getPublishedCanvas, serializeManifest } from '../iiif/serialize/manifest.ts';
import { serializeLinesPage, serializeViewerPage } from '../iiif/serialize/viewer-annotations.ts';
import { serializeAlto } from '../transcripts/serialize/alto.ts';
import { formatPageFileStem } from '../transcripts/serialize/exported-document.ts';
import { formatPageText } from '../transcripts/serialize/plain-text.ts';

const FACES: Face[] = ['data', 'viewer'];
const PRESENTATION_TYPE = `application/ld+json;profile="${PRESENTATION_CONTEXT}"`;

export interface ManifestResource {
  getUrl(links: Links): string;
  contentType: string;
  render(source: SourceDocument, links: Links, isStatic: boolean): string;
}

export interface RenderOptions {
  includeDetail?: boolean;
  colorByAgreement?: boolean;
}

export interface CanvasResource {
  /** `page` counts from 1. */
  getUrl(links: Links, page: number): string;
  contentType: string;
  /** Whether a request for it means that a person is looking at the page. */
  isForViewers: boolean;
  render(content: PageContent, links: Links, options: RenderOptions): string;
}

export const MANIFEST_RESOURCES = FACES.flatMap((face) =>
  [false, true].map(
    (linesOnly): ManifestResource => ({
      getUrl: (links) => getManifestUrl(links, face, linesOnly),
      contentType: PRESENTATION_TYPE,
      render: (source, links, isStatic) =>
        JSON.stringify(serializeManifest(source, links, face, { isStatic, linesOnly })),
    }),
  ),
);

export const CANVAS_RESOURCES: CanvasResource[] = [
  {
    getUrl: (links, page) => links.annotations(page),
    contentType: PRESENTATION_TYPE,
    isForViewers: false,
    render: (content, links, { includeDetail }) => JSON.stringify(serializeDataPage(content, links, includeDetail)),
  },
  {
    getUrl: (links, page) => links.viewerAnnotations(page),
    contentType: PRESENTATION_TYPE,
    isForViewers: true,
    render: (content, links, { colorByAgreement }) =>
      JSON.stringify(serializeViewerPage(content, links, colorByAgreement)),
  },
  {
    getUrl: (links, page) => links.text(page),
    contentType: 'text/plain; charset=utf-8',
    isForViewers: false,
    render: formatPageText,
  },
  ...FACES.flatMap((face): CanvasResource[] => [
    {
      getUrl: (links, page) => links.lines(page, face === 'viewer'),
      contentType: PRESENTATION_TYPE,
      isForViewers: true,
      render: (content, links) => JSON.stringify(serializeLinesPage(content, links, face)),
    },
    {
      getUrl: (links, page) => links.alto(page, face === 'viewer'),
      contentType: 'application/xml; charset=utf-8',
      isForViewers: false,
      render: (content, links) => renderCanvasAlto(content, links, face),
    },
  ]),
];

/** The coordinates are the canvas's, because overlays draw ALTO pixels as canvas units without scaling. */
function renderCanvasAlto(content: PageContent, links: Links, face: Face): string {
  const { size } = getPublishedCanvas(content.canvas, content.page, links, face);
  const name = `${formatPageFileStem(content.page)}.jpg`;
  return serializeAlto({ ...content, image: { ...size, name, url: name } });
}
