import { createHash, timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { Context, MiddlewareHandler } from 'hono';
import { getCookie } from 'hono/cookie';
import ipaddr from 'ipaddr.js';
import type { AppEnv } from './context.ts';
import { sendProblem } from './problem-details.ts';

export interface AuthOptions {
  /** The address that the server listens on. */
  host: string;
  publicUrl?: string;
  tokens: AccessToken[];
}

export interface AccessToken {
  secret: string;
  /** The editor who holds it. */
  name?: string;
}

export const TOKEN_COOKIE = 'dubia_token';

export const SAFE_METHODS = ['GET', 'HEAD', 'OPTIONS'];
const PROXY_HEADERS = ['forwarded', 'via', 'x-forwarded-for', 'x-forwarded-host', 'x-forwarded-proto', 'x-real-ip'];

function isLoopback(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, '');
  return address === 'localhost' || (ipaddr.isValid(address) && ipaddr.process(address).range() === 'loopback');
}

/** Whether the server is configured to be reachable from other machines. */
export const isExposed = ({ host, publicUrl }: Omit<AuthOptions, 'tokens'>): boolean =>
  publicUrl !== undefined || !isLoopback(host);

export const getBearerToken = (c: Context): string | undefined =>
  /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];

/** `timingSafeEqual` requires inputs of equal length. */
const hashSecret = (secret: string): Buffer => createHash('sha256').update(secret).digest();

/**
 * Describes the evidence that a reverse proxy relayed the request, if there is any. A bare nginx `proxy_pass` adds no
 * header and rewrites `Host` to the loopback address, but before 1.29.7 it speaks HTTP/1.0, which current
 * browsers and HTTP libraries do not.
 */
function detectProxy(c: Context<AppEnv>): string | undefined {
  const header = PROXY_HEADERS.find((name) => c.req.header(name) !== undefined);
  if (header) return `it has the header "${header}"`;
  // There are no bindings if the app is called without a socket.
  const bindings = c.env as Partial<HttpBindings> | undefined;
  return bindings?.incoming?.httpVersion === '1.0' ? 'it uses HTTP/1.0' : undefined;
}

/** Sets `base`, `isTrusted` and `editor`, and rejects the requests that the caller may not make. */
export function createAuthMiddleware(options: AuthOptions): MiddlewareHandler<AppEnv> {
  const requiresToken = isExposed(options);
  const publicUrl = options.publicUrl === undefined ? undefined : new URL(options.publicUrl);
  const tokens = options.tokens.map((token) => ({ ...token, hash: hashSecret(token.secret) }));
  const findToken = (secret?: string): AccessToken | undefined =>
    secret === undefined ? undefined : tokens.find(({ hash }) => timingSafeEqual(hash, hashSecret(secret)));

  return async (c, next) => {
    const url = new URL(c.req.url);
    // DNS rebinding: a web page can resolve its own host name to this machine, and so become same-origin.
    if (isLoopback(options.host) && !isLoopback(url.hostname) && url.hostname !== publicUrl?.hostname) {
      const detail = `Host "${url.hostname}" is not allowed. Use 127.0.0.1, or start Dubia with --public-url.`;
      return sendProblem(c, 403, detail);
    }
    const bearerToken = findToken(getBearerToken(c));
    const token = bearerToken ?? findToken(getCookie(c, TOKEN_COOKIE));
    // A proxy on this machine connects from loopback on behalf of remote callers.
    const proxyEvidence = !requiresToken && !token && c.req.path !== '/healthz' && detectProxy(c);
    if (proxyEvidence) {
      const detail = `The request came through a proxy (${proxyEvidence}). Start Dubia with --public-url to serve it.`;
      return sendProblem(c, 403, detail);
    }
    const isTrusted = !requiresToken || token !== undefined;
    c.set('editor', token?.name);
    c.set('base', options.publicUrl ?? url.origin);
    c.set('isTrusted', isTrusted);

    const isWrite = !SAFE_METHODS.includes(c.req.method);
    const origin = c.req.header('origin');
    const isCrossOrigin = origin !== undefined && origin !== url.origin && origin !== publicUrl?.origin;
    if (isWrite && isCrossOrigin && !bearerToken) {
      const detail = `${c.req.method} from origin ${origin} requires a bearer token. Start Dubia with --token and send it.`;
      return sendProblem(c, 403, detail);
    }
    if (!isTrusted && (isWrite || c.req.path.startsWith('/api/') || c.req.path === '/metrics')) {
      c.header('www-authenticate', 'Bearer');
      const detail =
        'This request requires the header "Authorization: Bearer TOKEN". Dubia logs the location of its token at startup.';
      return sendProblem(c, 401, detail);
    }
    return next();
  };
}
