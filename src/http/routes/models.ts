import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { brotliDecompress } from 'node:zlib';
import { z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import type { ReaderConfig } from '../../domain/ensemble.ts';
import { findModelFile } from '../../services/model-files.ts';
import { type AppEnv, createRouter, getDocumentContext } from '../context.ts';
import { FineTuneReport, FineTuneStatus, ModelList } from '../responses.ts';
import { DocumentPath, describeJsonBody, describeJsonResponse, PageRanges } from '../schemas.ts';

const tags = ['Models'];

const FineTuneRequest = z
  .strictObject({
    name: z.string().optional().describe("The new model's name. The default comes from the document's label"),
    model: z.string().optional().describe('The base model'),
    pages: PageRanges,
  })
  .meta({ id: 'FineTuneRequest' });

/** Sends the file that the `file` path parameter names, for recognition in the browser. */
export async function sendModelFile(c: Context<AppEnv>, config: ReaderConfig | undefined): Promise<Response> {
  const file = config && findModelFile(config, c.req.param('file') ?? '');
  if (!file) return c.notFound();
  const headers = {
    etag: `W/"${file.modelHash}"`,
    'cache-control': 'private, no-cache',
    vary: 'accept-encoding',
    'content-type': 'application/octet-stream',
  };
  if (c.req.header('if-none-match') === headers.etag) return c.body(null, 304, headers);
  const bytes = await readFile(file.path);
  if (!file.path.endsWith('.br')) return c.body(bytes, 200, headers);
  const acceptsBrotli = /\bbr\b/.test(c.req.header('accept-encoding') ?? '');
  if (acceptsBrotli) return c.body(bytes, 200, { ...headers, 'content-encoding': 'br' });
  return c.body(await promisify(brotliDecompress)(bytes), 200, headers);
}

export const modelRoutes = createRouter();

modelRoutes.get('/models/:name/files/:file', (c) =>
  sendModelFile(c, c.var.services.models.findInstalled(c.req.param('name'))),
);

modelRoutes.openapi(
  {
    operationId: 'listModels',
    tags,
    method: 'get',
    path: '/models',
    summary: 'List the models',
    responses: { 200: describeJsonResponse('The models', ModelList) },
  },
  (c) => c.json({ models: c.var.services.models.list() }, 200),
);

modelRoutes.openapi(
  {
    operationId: 'removeModel',
    tags,
    method: 'delete',
    path: '/models/{name}',
    summary: 'Remove a learned or downloaded model. What it has read stays',
    request: { params: z.object({ name: z.string() }) },
    responses: { 204: { description: 'Removed' } },
  },
  (c) => {
    c.var.services.models.remove(c.req.valid('param').name);
    return c.body(null, 204);
  },
);

modelRoutes.openapi(
  {
    operationId: 'fineTuneModel',
    tags,
    method: 'post',
    path: '/documents/{doc}/learn',
    summary: "Learn the scribe's hand from the document's corrections. It can take a few minutes",
    request: { params: DocumentPath, body: describeJsonBody('The options; all are optional', FineTuneRequest) },
    responses: { 200: describeJsonResponse('The report', FineTuneReport) },
  },
  async (c) => {
    const { document } = getDocumentContext(c);
    return c.json(await c.var.services.training.learnFromDocument(document, c.req.valid('json')), 200);
  },
);

modelRoutes.openapi(
  {
    operationId: 'getFineTuneStatus',
    tags,
    method: 'get',
    path: '/documents/{doc}/learn',
    summary: "The progress or the result of the document's most recent learning since the server started",
    request: { params: DocumentPath },
    responses: { 200: describeJsonResponse('The status', FineTuneStatus) },
  },
  (c) => c.json(c.var.services.training.getLearningStatus(getDocumentContext(c).document), 200),
);
