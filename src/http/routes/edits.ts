import { z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { serializeAnnotation } from '../../iiif/serialize/data-annotations.ts';
import type { BatchResult } from '../../services/edit-batch.ts';
import { parseTranscript } from '../../transcripts/parse/parse-transcript.ts';
import { type AppEnv, buildPageUrl, createRouter, getDocumentContext, resolveAuthor } from '../context.ts';
import { Author, BatchKey, DrawnLine, EditBatch, EditHistory, EditRequest, ImportResult } from '../edit-schemas.ts';
import {
  AnnotationId,
  CanvasPath,
  coerceQueryNumber,
  DocumentPath,
  describeJsonBody,
  describeJsonResponse,
  describeRawBody,
  PageLimit,
  QueryBoolean,
} from '../schemas.ts';

const tags = ['Corrections'];
const BATCH_RESPONSES = { 200: describeJsonResponse('The batch, and the annotations that it changed', EditBatch) };

function serializeBatch(c: Context<AppEnv>, { batch, changedIds }: BatchResult): z.infer<typeof EditBatch> {
  const { links } = getDocumentContext(c);
  const annotations = c.var.services.annotations.getByIds(changedIds);
  return { batch, items: annotations.map((annotation) => serializeAnnotation(annotation, links)) };
}

export const editRoutes = createRouter();

editRoutes.openapi(
  {
    tags,
    operationId: 'applyEdits',
    method: 'post',
    path: '/documents/{doc}/edits',
    summary: 'Correct, confirm, delete, join or move words, lines and regions: all of the changes, or none',
    request: { params: DocumentPath, body: describeJsonBody('The changes', EditRequest) },
    responses: BATCH_RESPONSES,
  },
  (c) => {
    const { document } = getDocumentContext(c);
    const { changes, author, audit, key } = c.req.valid('json');
    const result = c.var.services.corrections.applyCorrections(document, changes, {
      author: resolveAuthor(c, author),
      audit,
      key,
    });
    return c.json(serializeBatch(c, result), 200);
  },
);

editRoutes.openapi(
  {
    tags,
    operationId: 'listEdits',
    method: 'get',
    path: '/documents/{doc}/edits',
    summary: 'The history of a document or of one annotation, newest first',
    request: {
      params: DocumentPath,
      query: z.strictObject({
        annotation: AnnotationId.optional(),
        limit: PageLimit,
        cursor: coerceQueryNumber(z.int().min(1)).optional(),
      }),
    },
    responses: { 200: describeJsonResponse('The edits', EditHistory) },
  },
  (c) => {
    const { document } = getDocumentContext(c);
    const { corrections } = c.var.services;
    const { annotation, limit, cursor } = c.req.valid('query');
    if (annotation !== undefined)
      return c.json({ items: corrections.listAnnotationHistory(document, annotation) }, 200);
    const items = corrections.listDocumentHistory(document, limit + 1, cursor);
    const next = items.length > limit ? buildPageUrl(c, { limit, cursor: items[limit - 1].id }) : undefined;
    return c.json({ items: items.slice(0, limit), next }, 200);
  },
);

editRoutes.openapi(
  {
    tags,
    operationId: 'undoBatch',
    method: 'post',
    path: '/documents/{doc}/edits/{batch}/undo',
    summary: 'Undo a batch. Undoing the batch that this returns redoes it',
    request: {
      params: DocumentPath.extend({ batch: z.string() }),
      query: z.strictObject({ author: Author, key: BatchKey }),
    },
    responses: BATCH_RESPONSES,
  },
  (c) => {
    const { document } = getDocumentContext(c);
    const { author, key } = c.req.valid('query');
    const result = c.var.services.corrections.undoBatch(
      document,
      c.req.valid('param').batch,
      resolveAuthor(c, author),
      key,
    );
    return c.json(serializeBatch(c, result), 200);
  },
);

editRoutes.openapi(
  {
    tags,
    operationId: 'addLine',
    method: 'post',
    path: '/documents/{doc}/canvases/{page}/lines',
    summary: 'Add a line that was missed. Without a text, the machine reads it',
    request: { params: CanvasPath, body: describeJsonBody('The line', DrawnLine) },
    responses: BATCH_RESPONSES,
  },
  async (c) => {
    const { document } = getDocumentContext(c);
    const { author, box, text, key } = c.req.valid('json');
    const line = { page: c.req.valid('param').page, box, text };
    const result = await c.var.services.corrections.drawLine(document, line, { author: resolveAuthor(c, author), key });
    return c.json(serializeBatch(c, result), 200);
  },
);

editRoutes.openapi(
  {
    tags,
    operationId: 'importTranscript',
    method: 'post',
    path: '/documents/{doc}/canvases/{page}/import',
    summary: 'Import the corrections in an ALTO or PAGE file, sent as the body',
    requestBody: describeRawBody('The ALTO or PAGE file'),
    request: {
      params: CanvasPath,
      query: z.strictObject({
        author: Author,
        overwrite: QueryBoolean.describe('Where the file and an edit made in Dubia conflict, the file wins'),
        confirm: QueryBoolean.describe('The words that the file leaves unchanged are confirmed'),
      }),
    },
    responses: { 200: describeJsonResponse('The batch, and the conflicts with edits made in Dubia', ImportResult) },
  },
  async (c) => {
    const { document } = getDocumentContext(c);
    const { author, ...mergeOptions } = c.req.valid('query');
    const xml = new Uint8Array(await c.req.arrayBuffer());
    const transcripts = new Map([[c.req.valid('param').page, parseTranscript(xml, 'The file')]]);
    const options = { ...mergeOptions, author: resolveAuthor(c, author) };
    const { edits, conflicts, omissions, ...result } = c.var.services.corrections.importTranscripts(
      document,
      transcripts,
      options,
    );
    return c.json({ ...serializeBatch(c, result), edits, conflicts, omissions }, 200);
  },
);
