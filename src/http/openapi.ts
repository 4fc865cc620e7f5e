import type { OpenAPIHono } from '@hono/zod-openapi';
import { VERSION } from '../util/assets.ts';
import type { AppEnv } from './context.ts';
import { Problem } from './responses.ts';
import { STANDARD_OPERATIONS } from './standard-operations.ts';

const ERROR_RESPONSE = { description: 'An error', content: { 'application/problem+json': { schema: Problem } } };

/** Serves /openapi.json. Call it after all routers are mounted. */
export function registerOpenApi(app: OpenAPIHono<AppEnv>): void {
  const registry = app.openAPIRegistry;
  for (const operation of STANDARD_OPERATIONS) registry.registerPath(operation);
  for (const definition of registry.definitions) {
    if (definition.type !== 'route') continue;
    definition.route.responses = { ...definition.route.responses, default: ERROR_RESPONSE };
  }
  registry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  app.doc31('/openapi.json', (c) => ({
    openapi: '3.1.0',
    info: {
      title: 'Dubia',
      version: VERSION,
      description: 'Errors are application/problem+json. On a public server, /api and every write need a bearer token.',
    },
    servers: [{ url: c.var.base }],
    security: [{ token: [] }],
  }));
}
