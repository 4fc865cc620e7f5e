import { OpenAPIHono } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { Fault, formatIssues } from '../domain/errors.ts';
import { buildLinks, type Links } from '../domain/links.ts';
import type { DocumentScope, Services, StoredDocument } from '../services/index.ts';

const MAX_AUTHOR_LENGTH = 200;

export interface AppEnv {
  Variables: {
    services: Services;
    /** The URL at which the caller reaches Dubia, without a trailing slash. */
    base: string;
    /** Whether the caller may use the API. */
    isTrusted: boolean;
    /** The name on the caller's token. */
    editor?: string;
  };
}

/** A router whose validation errors are `usage` faults that name the invalid fields. */
export function createRouter(): OpenAPIHono<AppEnv> {
  return new OpenAPIHono<AppEnv>({
    defaultHook(result) {
      if (result.success) return;
      throw new Fault('usage', `${formatIssues(result.error, result.target)}. /openapi.json describes every field.`);
    },
  });
}

/** Resolves the `doc` path parameter. */
export function getDocumentContext(c: Context<AppEnv>): {
  document: StoredDocument;
  links: Links;
  scope: DocumentScope;
} {
  const { services, base } = c.var;
  const document = services.documents.find(c.req.param('doc') ?? '');
  return { document, links: buildLinks(base, document.key), scope: { document, base } };
}

/** The URL of the current request, with `overrides` replacing its query parameters. */
export function buildPageUrl(c: Context<AppEnv>, overrides: Record<string, string | number>): string {
  const query = new URL(c.req.url).searchParams;
  for (const [name, value] of Object.entries(overrides)) query.set(name, String(value));
  return `${c.var.base}${c.req.path}?${query}`;
}

/** The name on a token takes precedence over `claimedName`. */
export const resolveAuthor = (c: Context<AppEnv>, claimedName?: string): string =>
  c.var.editor ?? (claimedName?.trim().slice(0, MAX_AUTHOR_LENGTH) || 'editor');
