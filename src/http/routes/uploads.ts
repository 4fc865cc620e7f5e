import { z } from '@hono/zod-openapi';
import { Fault } from '../../domain/errors.ts';
import { createRouter } from '../context.ts';
import { Upload } from '../responses.ts';
import { describeJsonBody, describeJsonResponse, describeRawBody } from '../schemas.ts';

const tags = ['Files'];

export const uploadRoutes = createRouter();

uploadRoutes.openapi(
  {
    operationId: 'createUpload',
    tags,
    method: 'post',
    path: '/uploads',
    summary: 'Start a set of images. PUT each file into it, then POST its id as "upload" to /api/documents',
    request: { body: describeJsonBody('The set', z.strictObject({ label: z.string().max(200).default('Images') })) },
    responses: { 201: describeJsonResponse('The set', Upload) },
  },
  (c) => c.json({ id: c.var.services.uploads.create(c.req.valid('json').label) }, 201),
);

uploadRoutes.openapi(
  {
    operationId: 'uploadFile',
    tags,
    method: 'put',
    path: '/uploads/{id}/{name}',
    summary: 'Add an image, a PDF, or an ALTO or PAGE file, sent as the body',
    request: { params: z.object({ id: z.string(), name: z.string() }) },
    requestBody: describeRawBody('The file'),
    responses: { 204: { description: 'Stored' } },
  },
  async (c) => {
    const { id, name } = c.req.valid('param');
    if (!c.req.raw.body) throw new Fault('usage', 'The request body is empty. Send the bytes of the file.');
    await c.var.services.uploads.addFile(id, name, c.req.raw.body);
    return c.body(null, 204);
  },
);
