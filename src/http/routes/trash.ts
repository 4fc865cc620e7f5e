import { z } from '@hono/zod-openapi';
import { LIMITS } from '../../domain/limits.ts';
import { createRouter } from '../context.ts';
import { describeDocument } from '../describe-document.ts';
import { Document, TrashList } from '../responses.ts';
import { DocumentPath, describeJsonResponse } from '../schemas.ts';

const tags = ['Documents'];

export const trashRoutes = createRouter();

trashRoutes.openapi(
  {
    operationId: 'listTrash',
    tags,
    method: 'get',
    path: '/trash',
    summary: `The deleted documents that can be restored, most recent first. Each is kept for ${LIMITS.trashDays} days`,
    request: { query: z.strictObject({}) },
    responses: { 200: describeJsonResponse('The documents', TrashList) },
  },
  (c) => c.json({ documents: c.var.services.trash.list() }, 200),
);

trashRoutes.openapi(
  {
    operationId: 'restoreDocument',
    tags,
    method: 'post',
    path: '/trash/{doc}/restore',
    summary: 'Restore a document, with its ids, corrections and notes',
    request: { params: DocumentPath },
    responses: { 200: describeJsonResponse('The document', Document) },
  },
  (c) => c.json(describeDocument(c, c.var.services.trash.restore(c.req.valid('param').doc)), 200),
);

trashRoutes.openapi(
  {
    operationId: 'purgeDocument',
    tags,
    method: 'delete',
    path: '/trash/{doc}',
    summary: 'Remove a document in the trash for good, with its uploaded files and cached images',
    request: { params: DocumentPath },
    responses: { 204: { description: 'Purged' } },
  },
  async (c) => {
    await c.var.services.trash.purge(c.req.valid('param').doc);
    return c.body(null, 204);
  },
);
