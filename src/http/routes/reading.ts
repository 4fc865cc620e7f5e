// Adding sources, and controlling and watching their reading.
import { z } from '@hono/zod-openapi';
import { streamSSE } from 'hono/streaming';
import { SettingsOverridesSchema } from '../../domain/settings-schema.ts';
import { DEMO_MANIFEST_PATH } from '../../util/assets.ts';
import { createRouter, getDocumentContext } from '../context.ts';
import { describeDocument, summarizeDocument } from '../describe-document.ts';
import { AddedCollection, Document, ServerSettings } from '../responses.ts';
import { DocumentPath, describeJsonBody, describeJsonResponse, describeRawResponse, PageRanges } from '../schemas.ts';

const PROGRESS_POLL_INTERVAL_MS = 300;

const NewDocument = z
  .strictObject({
    source: z
      .string()
      .trim()
      .min(1, 'expected a URL, but it is blank')
      .max(8192)
      .optional()
      .describe('The URL of a manifest, a collection, an image or a viewer that shows one'),
    upload: z.string().optional().describe('Instead of a source: the id of a set of uploaded files'),
    demo: z.literal(true).optional().describe('Instead of a source: the demo pages'),
    model: z.string().optional().describe('One of the names that /api/settings lists'),
    again: z.boolean().optional().describe('Also read the pages that were already read with these settings'),
    pages: PageRanges,
    ...SettingsOverridesSchema.shape,
  })
  .refine(({ source, upload, demo }) => [source, upload, demo].filter(Boolean).length === 1, {
    path: ['source'],
    message: 'expected exactly one of source, upload and demo',
  })
  .meta({ id: 'NewDocument' });

const tags = ['Documents'];
const documentResponses = { 200: describeJsonResponse('The document', Document) };

export const readingRoutes = createRouter();

readingRoutes.openapi(
  {
    operationId: 'addDocument',
    tags,
    method: 'post',
    path: '/documents',
    summary:
      'Read a source. The same source gives the same document; other pages are added, and other settings read it again',
    request: { body: describeJsonBody('What to read', NewDocument) },
    responses: {
      202: describeJsonResponse('The document, or for a collection its documents', Document.or(AddedCollection)),
    },
  },
  async (c) => {
    const { reading, uploads } = c.var.services;
    const { source = '', upload, demo, pages, model, again, ...settings } = c.req.valid('json');
    // Only these two may be paths: a caller must not name a file on the server.
    const localPath = upload ? uploads.getDirectory(upload) : demo && DEMO_MANIFEST_PATH;
    const request = { source: localPath ?? source, allowFiles: localPath !== undefined, pages, model, again, settings };
    const { documents, failures, warnings } = await reading.addSource(request);
    if (failures) {
      return c.json({ documents: documents.map((member) => summarizeDocument(c, member)), failures, warnings }, 202);
    }
    const document = describeDocument(c, documents[0]);
    return c.json(document, 202, { location: document.links.self });
  },
);

readingRoutes.openapi(
  {
    operationId: 'cancelReading',
    tags,
    method: 'post',
    path: '/documents/{doc}/cancel',
    summary: 'Stop reading. Pages that are read stay',
    request: { params: DocumentPath },
    responses: documentResponses,
  },
  (c) => {
    const { document } = getDocumentContext(c);
    c.var.services.reading.cancel(document);
    return c.json(describeDocument(c, document), 200);
  },
);

readingRoutes.openapi(
  {
    operationId: 'retryFailedPages',
    tags,
    method: 'post',
    path: '/documents/{doc}/retry',
    summary: 'Queue the failed and the cancelled pages again',
    request: { params: DocumentPath },
    responses: documentResponses,
  },
  (c) => {
    const { document } = getDocumentContext(c);
    c.var.services.reading.retryPages(document);
    return c.json(describeDocument(c, document), 200);
  },
);

readingRoutes.openapi(
  {
    operationId: 'readDocumentAgain',
    tags,
    method: 'post',
    path: '/documents/{doc}/read',
    summary: 'Read more pages, or read pages again with another model. Corrections stay',
    request: {
      params: DocumentPath,
      body: describeJsonBody(
        'The model and the pages. Without "pages", all that have been requested so far',
        z.strictObject({ model: z.string().optional(), pages: PageRanges }),
      ),
    },
    responses: documentResponses,
  },
  (c) => {
    const { document } = getDocumentContext(c);
    c.var.services.reading.readPages(document, c.req.valid('json'));
    return c.json(describeDocument(c, document), 200);
  },
);

readingRoutes.openapi(
  {
    operationId: 'streamProgress',
    tags,
    method: 'get',
    path: '/documents/{doc}/events',
    summary: 'Server-sent progress, until the document is done or has failed',
    request: { params: DocumentPath },
    responses: { 200: describeRawResponse('Events named "progress"', 'text/event-stream') },
  },
  (c) => {
    const { document } = getDocumentContext(c);
    // Disables nginx's response buffering.
    c.header('x-accel-buffering', 'no');
    // Progress is polled, because another process may be the one that reads.
    return streamSSE(c, async (stream) => {
      for (let previousData = ''; !stream.aborted; await stream.sleep(PROGRESS_POLL_INTERVAL_MS)) {
        const { status, progress } = c.var.services.documents.getProgress(document);
        const data = JSON.stringify({ id: document.key, status, progress });
        if (data !== previousData) await stream.writeSSE({ event: 'progress', data });
        if (status === 'done' || status === 'failed') return;
        previousData = data;
      }
    });
  },
);

readingRoutes.openapi(
  {
    operationId: 'getSettings',
    tags,
    method: 'get',
    path: '/settings',
    summary: 'The models and defaults of this server',
    responses: { 200: describeJsonResponse('The settings', ServerSettings) },
  },
  (c) => {
    const { models, reading } = c.var.services;
    const { runs, temperature } = reading.defaultSettings;
    return c.json({ models: models.listNames(), runs, temperature, editor: c.var.editor }, 200);
  },
);
