// The pages and assets of the web app, and its session cookie.
import { serveStatic } from '@hono/node-server/serve-static';
import type { Context } from 'hono';
import { setCookie } from 'hono/cookie';
import { BUNDLED_MODEL } from '../../domain/ensemble.ts';
import { Fault } from '../../domain/errors.ts';
import { listImageOrigins } from '../../iiif/serialize/manifest.ts';
import { type AppShellOptions, renderAppShell } from '../../services/app-shell.ts';
import { getAssetPath } from '../../util/assets.ts';
import { getBearerToken, TOKEN_COOKIE } from '../auth.ts';
import { type AppEnv, createRouter, getDocumentContext } from '../context.ts';
import { sendModelFile } from './models.ts';

const SESSION_MAX_AGE_SECONDS = 30 * 86_400;
const FETCH_DIRECTIVES = ['script', 'style', 'font', 'img', 'connect'] as const;

/** For each fetch directive, the sources that are allowed besides `'self'`. */
type ExtraSources = Partial<Record<(typeof FETCH_DIRECTIVES)[number], string[]>>;

function buildContentSecurityPolicy(extraSources: ExtraSources): string {
  const directives = FETCH_DIRECTIVES.map((name) => [`${name}-src 'self'`, ...(extraSources[name] ?? [])].join(' '));
  return `default-src 'none'; ${directives.join('; ')}; base-uri 'none'; form-action 'self'; frame-ancestors 'self'`;
}

function sendAppShell(
  c: Context<AppEnv>,
  options: Pick<AppShellOptions, 'screen' | 'document'>,
  extraSources: ExtraSources = {},
): Response {
  c.header('content-security-policy', buildContentSecurityPolicy(extraSources));
  c.header('cache-control', 'no-store');
  return c.html(renderAppShell({ ...options, base: c.var.base, access: c.var.isTrusted ? 'edit' : 'read' }));
}

export const webAppRoutes = createRouter();

webAppRoutes.get('/', (c) => sendAppShell(c, { screen: 'home' }));
webAppRoutes.get('/docs', (c) => sendAppShell(c, { screen: 'api' }));
webAppRoutes.get('/local', (c) => sendAppShell(c, { screen: 'local' }, { img: ['blob:'] }));

webAppRoutes.get('/view/:doc', (c) => {
  try {
    return sendDocumentScreen(c);
  } catch (error) {
    if (!(error instanceof Fault) || (error.kind !== 'missing' && error.kind !== 'gone')) throw error;
    // At this path, the home screen says that the document does not exist.
    c.status(error.kind === 'gone' ? 410 : 404);
    return sendAppShell(c, { screen: 'home' });
  }
});

function sendDocumentScreen(c: Context<AppEnv>): Response {
  const { document, links } = getDocumentContext(c);
  const source = c.var.services.documents.getSource(document);
  const origins = [...listImageOrigins(source, links), new URL(c.var.base).origin];
  // Mirador injects inline styles. It may reach the hosts of this document's images, and no others.
  const extraSources = { style: ["'unsafe-inline'"], img: origins, connect: origins };
  return sendAppShell(c, { screen: 'document', document: { id: document.key, label: document.label } }, extraSources);
}

webAppRoutes.get('/app/model/:file', (c) => sendModelFile(c, { name: BUNDLED_MODEL }));

// A web worker runs under the policy of its script's response, not of its page.
webAppRoutes.get('/app/*', (c, next) => {
  c.header('content-security-policy', buildContentSecurityPolicy({ script: ["'wasm-unsafe-eval'"] }));
  return next();
});
webAppRoutes.get('/app/*', serveStatic({ root: getAssetPath('dist') }));

webAppRoutes.openapi(
  {
    operationId: 'createSession',
    tags: ['Documents'],
    method: 'post',
    path: '/api/session',
    summary: 'Exchange a bearer token for a cookie',
    responses: { 204: { description: 'The cookie is set' } },
  },
  (c) => {
    const { protocol, pathname } = new URL(c.var.base);
    const token = getBearerToken(c);
    if (token) {
      setCookie(c, TOKEN_COOKIE, token, {
        httpOnly: true,
        sameSite: 'Strict',
        secure: protocol === 'https:',
        path: pathname,
        maxAge: SESSION_MAX_AGE_SECONDS,
      });
    }
    return c.body(null, 204);
  },
);
