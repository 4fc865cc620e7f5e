import { setImmediate } from 'node:timers/promises';
import { Fault } from '../../domain/errors.ts';
import type { ExportFormat } from '../../domain/settings.ts';
import type { Fetcher } from '../../net/fetcher.ts';
import { listCanvasStates } from '../../store/canvases.ts';
import { openSnapshot, type Store } from '../../store/database.ts';
import type { DocumentScope } from '../../store/notes.ts';
import { serializeAlto } from '../../transcripts/serialize/alto.ts';
import { serializeCsv } from '../../transcripts/serialize/csv.ts';
import { type ExportedPage, keepReviewedLines } from '../../transcripts/serialize/exported-document.ts';
import { serializePageXml } from '../../transcripts/serialize/page-xml.ts';
import { serializePlainText } from '../../transcripts/serialize/plain-text.ts';
import { serializeTei } from '../../transcripts/serialize/tei.ts';
import { serializeJson } from './json.ts';
import { renderPageImage } from './page-images.ts';
import { generateSiteFiles } from './static-site.ts';
import { openStoredDocument, type StoredDocumentExport } from './stored-document.ts';
import type { ExportFile } from './write-files.ts';

export interface ExportRequest extends DocumentScope {
  format: ExportFormat;
  /** Page numbers, from 1. Default: all pages. */
  pages?: number[];
  /** Whether ALTO and PAGE come with the images that they refer to. */
  images?: boolean;
}

/** One file as a stream of chunks, or several files. */
export type Export =
  { extension: string; type: string; chunks: AsyncIterable<string> } | { files: AsyncIterable<ExportFile> };

type FormatDefinition =
  | { extension: string; type: string; serializeDocument(document: StoredDocumentExport): Iterable<string> }
  | { directory?: string; serializePage(page: ExportedPage): string };

const FORMATS: Record<Exclude<ExportFormat, 'site'>, FormatDefinition> = {
  tei: { extension: 'xml', type: 'application/tei+xml', serializeDocument: serializeTei },
  text: { extension: 'txt', type: 'text/plain', serializeDocument: serializePlainText },
  csv: { extension: 'csv', type: 'text/csv', serializeDocument: serializeCsv },
  json: { extension: 'json', type: 'application/json', serializeDocument: serializeJson },
  alto: { serializePage: serializeAlto },
  page: { serializePage: (page) => serializePageXml(page, '2019') },
  truth: { serializePage: (page) => serializeAlto(keepReviewedLines(page)) },
  // Transkribus looks for a page's XML in a directory named `page` beside its image.
  transkribus: { directory: 'page/', serializePage: (page) => serializePageXml(page, '2013') },
};

/** Exports the document as it is when iteration starts, whatever is edited meanwhile. */
export function exportDocument({ store, fetcher }: { store: Store; fetcher: Fetcher }, request: ExportRequest): Export {
  const { format, document, pages } = request;
  if (format === 'site')
    return { files: iterateInSnapshot(store, (snapshot) => generateSiteFiles(snapshot, fetcher, request, pages)) };
  const pageNumbers = listExportablePages(store, request);
  const includeImages = format === 'truth' || Boolean(request.images);
  const openDocument = (snapshot: Store): StoredDocumentExport =>
    openStoredDocument(snapshot, request, pageNumbers, includeImages);
  const definition = FORMATS[format];
  if ('serializeDocument' in definition) {
    const { serializeDocument, ...fileType } = definition;
    return { ...fileType, chunks: iterateInSnapshot(store, (snapshot) => serializeDocument(openDocument(snapshot))) };
  }
  const { directory = '', serializePage } = definition;
  async function* generatePageFiles(snapshot: Store): AsyncIterable<ExportFile> {
    const access = { fetcher, location: document.location };
    for (const page of openDocument(snapshot).iteratePages()) {
      yield { name: `${directory}${page.fileStem}.xml`, content: serializePage(page) };
      if (includeImages) yield { name: page.image.name, content: await renderPageImage(page, access) };
    }
  }
  return { files: iterateInSnapshot(store, generatePageFiles) };
}

/** The requested pages that have a reading and, for ground truth, a reviewed word. Throws if there are none. */
function listExportablePages(store: Store, { document, format, pages }: ExportRequest): number[] {
  const requestedPages = new Set(pages);
  const pageNumbers = listCanvasStates(store, document.id)
    .filter(({ reading, tally }) => reading && (format !== 'truth' || tally?.confirmed || tally?.corrected))
    .map(({ number }) => number as number)
    .filter((number) => !pages || requestedPages.has(number));
  if (pageNumbers.length > 0) return pageNumbers;
  const requiredState = format === 'truth' ? 'reviewed' : 'read';
  throw new Fault('conflict', `None of these pages of "${document.label}" has been ${requiredState} yet.`);
}

async function* iterateInSnapshot<T>(
  store: Store,
  generateItems: (snapshot: Store) => Iterable<T> | AsyncIterable<T>,
): AsyncIterable<T> {
  const snapshot = openSnapshot(store);
  try {
    for await (const item of generateItems(snapshot)) {
      yield item;
      // Yields to the event loop, so that the server answers other requests.
      await setImmediate();
    }
  } finally {
    snapshot.$client.close();
  }
}
