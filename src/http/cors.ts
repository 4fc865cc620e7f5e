import type { MiddlewareHandler } from 'hono';

/** Allows any origin. hono's `cors()` answers OPTIONS itself, without the headers that the Annotation Protocol needs. */
export const corsMiddleware: MiddlewareHandler = async (c, next) => {
  c.header('access-control-allow-origin', '*');
  c.header(
    'access-control-expose-headers',
    'ETag, Link, Allow, Location, Content-Location, Content-Type, Accept-Post, Vary',
  );
  if (c.req.method !== 'OPTIONS') return next();
  const isWritable = c.req.path.startsWith('/annotations/');
  c.header('access-control-allow-methods', `GET, HEAD, OPTIONS${isWritable ? ', POST, PUT, DELETE' : ''}`);
  c.header(
    'access-control-allow-headers',
    'Accept, Authorization, Content-Type, If-Match, If-None-Match, Prefer, Slug',
  );
  return isWritable ? next() : c.body(null, 204);
};
