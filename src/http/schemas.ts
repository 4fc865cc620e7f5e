// The parts of request schemas and route descriptions that several routers share.
import { z } from '@hono/zod-openapi';
import { LIMITS } from '../domain/limits.ts';
import { BoxSchema } from '../domain/settings-schema.ts';
import { parseXywh } from '../geometry/box.ts';
import { TextAnnotation } from '../iiif/serialize/annotation-schema.ts';

/** The maximum length of a search query, in UTF-16 code units. */
export const MAX_QUERY_LENGTH = 1000;

export const describeJsonResponse = <Schema extends z.ZodType>(description: string, schema: Schema) => ({
  description,
  content: { 'application/json': { schema } },
});

export const describeJsonBody = <Schema extends z.ZodType>(description: string, schema: Schema) => ({
  ...describeJsonResponse(description, schema),
  required: true,
});

const BINARY_SCHEMA = { type: 'string', format: 'binary' } as const;

export const describeRawResponse = (description: string, mediaType: string) => ({
  description,
  content: { [mediaType]: { schema: BINARY_SCHEMA } },
});

/** For a route's `requestBody`, which documents a body without validating it or its media type. */
export const describeRawBody = (description: string) => ({
  ...describeRawResponse(description, 'application/octet-stream'),
  required: true,
});

/** A numeric path or query parameter. `z.coerce` would convert an empty value to 0. */
export const coerceQueryNumber = <Schema extends z.ZodType<number>>(schema: Schema) =>
  z.preprocess((text) => (typeof text === 'string' && text.trim() ? Number(text) : text), schema);

export const QueryBoolean = z
  .enum(['true', 'false'])
  .optional()
  .transform((text) => text === 'true');

export const QueryBox = z
  .string()
  .refine(parseXywh, 'expected x,y,width,height, such as 100,200,800,600')
  .transform(parseXywh)
  .optional()
  .describe('x,y,width,height in canvas units');

export const PageLimit = coerceQueryNumber(z.int().min(1).max(LIMITS.queryItems)).default(100);
export const ListQuery = z.strictObject({ limit: PageLimit, offset: coerceQueryNumber(z.int().min(0)).default(0) });

export const PageRanges = z.string().max(65_536).optional().describe('Positions or labels, as in 1-10,14 or 13r-15v');
export const HttpUrl = z.url({ protocol: /^https?$/ });

export const DocumentPath = z.object({ doc: z.string() });
export const CanvasPath = DocumentPath.extend({ page: coerceQueryNumber(z.int().min(1)) });

export const Box = BoxSchema;

export const Annotations = z.array(TextAnnotation);

/** An annotation's full id, or its last path segment. */
export const AnnotationId = z
  .string()
  .max(2000)
  .transform((text) => text.slice(text.lastIndexOf('/') + 1));
