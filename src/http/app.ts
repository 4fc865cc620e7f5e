import { OpenAPIHono } from '@hono/zod-openapi';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { getPath } from 'hono/utils/url';
import { LIMITS } from '../domain/limits.ts';
import { translateStorageError } from '../domain/storage-errors.ts';
import type { Services } from '../services/index.ts';
import type { Logger } from '../util/logger.ts';
import { type AuthOptions, createAuthMiddleware } from './auth.ts';
import type { AppEnv } from './context.ts';
import { corsMiddleware } from './cors.ts';
import { etagMiddleware } from './etag.ts';
import { createMetrics } from './metrics.ts';
import { registerOpenApi } from './openapi.ts';
import { handleError, sendProblem } from './problem-details.ts';
import { contentSearchRoutes } from './routes/content-search.ts';
import { documentRoutes } from './routes/documents.ts';
import { editRoutes } from './routes/edits.ts';
import { exportRoutes } from './routes/exports.ts';
import { imageApiRoutes } from './routes/image-api.ts';
import { imageRoutes } from './routes/images.ts';
import { modelRoutes } from './routes/models.ts';
import { presentationRoutes } from './routes/presentation.ts';
import { protocolRoutes } from './routes/protocol.ts';
import { queryRoutes } from './routes/queries.ts';
import { readingRoutes } from './routes/reading.ts';
import { trashRoutes } from './routes/trash.ts';
import { uploadRoutes } from './routes/uploads.ts';
import { webAppRoutes } from './routes/web-app.ts';
import { createWriteLockMiddleware } from './write-lock.ts';

const API_ROUTERS = [
  readingRoutes,
  documentRoutes,
  editRoutes,
  queryRoutes,
  imageRoutes,
  exportRoutes,
  uploadRoutes,
  modelRoutes,
  trashRoutes,
];
const ROOT_ROUTERS = [presentationRoutes, imageApiRoutes, protocolRoutes, contentSearchRoutes, webAppRoutes];

const APP_PATH_PATTERN = /^(\/?$|\/(api|iiif|annotations|ns|view|app|docs|local|healthz|metrics|openapi\.json)(\/|$))/;

export function createApp(services: Services, auth: AuthOptions, logger: Logger): OpenAPIHono<AppEnv> {
  const app = new OpenAPIHono<AppEnv>({ getPath: (request) => stripPathPrefix(getPath(request), auth.publicUrl) });
  const metrics = createMetrics(services, logger);
  app.use(metrics.middleware, (c, next) => {
    c.set('services', services);
    c.header('x-content-type-options', 'nosniff');
    // A document's URL grants read access, so it must not reach the image hosts that the viewer loads from.
    c.header('referrer-policy', 'same-origin');
    return next();
  });
  for (const path of ['/iiif/*', '/annotations/*', '/ns/*']) app.use(path, corsMiddleware);
  app.use(createAuthMiddleware(auth), bodyLimitMiddleware, createWriteLockMiddleware(services));
  for (const path of ['/iiif/*', '/ns/*']) app.use(path, etagMiddleware);
  app.get('/healthz', (c) => c.json({ status: 'ok' }));
  app.get('/metrics', metrics.handler);
  for (const router of API_ROUTERS) app.route('/api', router);
  for (const router of ROOT_ROUTERS) app.route('/', router);
  registerOpenApi(app);
  app.notFound((c) =>
    sendProblem(c, 404, `No route matches ${c.req.method} ${c.req.path}. /openapi.json lists the routes.`),
  );
  app.onError((error, c) =>
    handleError(translateStorageError(error) as Error, c, (err) => logger.error({ err }, 'A request failed.')),
  );
  return app;
}

/** Some proxies strip the public URL's path from a request, and some forward it. */
function stripPathPrefix(path: string, publicUrl?: string): string {
  const prefix = publicUrl ? decodeURI(new URL(publicUrl).pathname).replace(/\/$/, '') : '';
  const remainder = path.slice(prefix.length);
  return path.startsWith(prefix) && APP_PATH_PATTERN.test(remainder) ? remainder || '/' : path;
}

function getMaxBodyBytes(path: string): number {
  if (path.startsWith('/api/uploads/')) return LIMITS.imageBytes;
  return path.startsWith('/api/') && path.endsWith('/import') ? LIMITS.transcriptBytes : LIMITS.requestBytes;
}

const bodyLimitMiddleware: MiddlewareHandler = (c, next) => {
  const maxSize = getMaxBodyBytes(c.req.path);
  const onError = (): Response => sendProblem(c, 413, `The request body exceeds the limit of ${maxSize} bytes.`);
  return bodyLimit({ maxSize, onError })(c, next);
};
