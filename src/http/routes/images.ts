// Crops of page images for API clients.
import { z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { ROTATIONS } from '../../geometry/rotation.ts';
import { createRouter, getDocumentContext } from '../context.ts';
import { sendImage } from '../image-response.ts';
import { CanvasPath, coerceQueryNumber, DocumentPath, describeRawResponse, QueryBox } from '../schemas.ts';

const MaxDimension = coerceQueryNumber(z.int().min(1).max(4000)).default(2000).describe('The maximum, in pixels');
const maxSizeShape = { width: MaxDimension, height: MaxDimension };

const tags = ['Files'];
const responses = { 200: describeRawResponse('The image', 'image/jpeg') };

const sendJpeg = (c: Context, bytes: Uint8Array): Response =>
  sendImage(c, bytes, {
    'content-type': 'image/jpeg',
    'cache-control': 'private, max-age=600',
  });

export const imageRoutes = createRouter();

imageRoutes.openapi(
  {
    operationId: 'getPageImage',
    tags,
    method: 'get',
    path: '/documents/{doc}/canvases/{page}/image',
    summary: 'A page, or a rectangle of it',
    request: {
      params: CanvasPath,
      query: z.strictObject({
        rectangle: QueryBox,
        ...maxSizeShape,
        turn: coerceQueryNumber(z.literal(ROTATIONS))
          .default(0)
          .describe("An annotation's turn, which the crop undoes"),
      }),
    },
    responses,
  },
  async (c) => {
    const { document } = getDocumentContext(c);
    const { rectangle, ...options } = c.req.valid('query');
    return sendJpeg(
      c,
      await c.var.services.images.renderPage(document, c.req.valid('param').page, rectangle, {
        ...options,
        signal: c.req.raw.signal,
      }),
    );
  },
);

imageRoutes.openapi(
  {
    operationId: 'getAnnotationImage',
    tags,
    method: 'get',
    path: '/documents/{doc}/annotations/{id}/image',
    summary: 'The image of a word, line or region. Rotated writing is made level',
    request: {
      params: DocumentPath.extend({ id: z.string() }),
      query: z.strictObject({
        margin: coerceQueryNumber(z.int().min(0)).default(0).describe('In canvas units'),
        ...maxSizeShape,
      }),
    },
    responses,
  },
  async (c) => {
    const { document } = getDocumentContext(c);
    const { margin, ...maxSize } = c.req.valid('query');
    return sendJpeg(
      c,
      await c.var.services.images.renderAnnotation(document, c.req.valid('param').id, margin, {
        ...maxSize,
        signal: c.req.raw.signal,
      }),
    );
  },
);
