// IIIF Content Search 1.0 and 2.0, for both faces of a document.
import type { Context } from 'hono';
import { Fault } from '../../domain/errors.ts';
import { buildLinks } from '../../domain/links.ts';
import { SEARCH_CONTEXTS } from '../../iiif/parse/contexts.ts';
import {
  serializeAutocomplete1,
  serializeAutocomplete2,
  serializeSearchResults1,
  serializeSearchResults2,
} from '../../iiif/serialize/content-search.ts';
import { type AppEnv, buildPageUrl, createRouter, getDocumentContext } from '../context.ts';
import { sendLinkedData } from '../etag.ts';
import { MAX_QUERY_LENGTH } from '../schemas.ts';

const PAGE_SIZE = 50;
const MAX_COMPLETIONS = 20;

const SERIALIZERS = {
  1: { serializeResults: serializeSearchResults1, serializeTerms: serializeAutocomplete1 },
  2: { serializeResults: serializeSearchResults2, serializeTerms: serializeAutocomplete2 },
};

/** The specification requires that unsupported parameters are listed as `ignored`, not rejected. */
function parseQuery(c: Context, supported: string[]): { q: string; matchesMotivation: boolean; ignored: string[] } {
  const { q = '', motivation = '', ...others } = c.req.query();
  if (q.length > MAX_QUERY_LENGTH) {
    throw new Fault('usage', `q has ${q.length} characters, and the limit is ${MAX_QUERY_LENGTH}.`);
  }
  return {
    q: q.trim(),
    // A transcription's motivation is "painting" in version 1 and "supplementing" in version 2.
    matchesMotivation: !motivation.trim() || /(^|[\s:])(painting|supplementing)(\s|$)/.test(motivation),
    ignored: Object.keys(others).filter((name) => others[name] && !supported.includes(name)),
  };
}

/** An absent parameter, or 0, counts as 1. */
function parsePositiveInteger(c: Context, name: string): number {
  const text = c.req.query(name) || '1';
  if (/^\d{1,9}$/.test(text)) return Math.max(1, Number(text));
  throw new Fault('usage', `${name} must be an integer of at most 9 digits, but is "${text.slice(0, 100)}".`);
}

const getRequestUrl = (c: Context<AppEnv>): string => c.var.base + c.req.path + new URL(c.req.url).search;

export const contentSearchRoutes = createRouter();

for (const isViewerFace of [true, false]) {
  for (const version of [1, 2] as const) {
    const path = buildLinks('', ':doc').search(version, isViewerFace);
    const { serializeResults, serializeTerms } = SERIALIZERS[version];

    contentSearchRoutes.get(path, (c) => {
      const { search } = c.var.services;
      const { document, links } = getDocumentContext(c);
      const { q, matchesMotivation, ignored } = parseQuery(c, ['page', 'readings']);
      const page = parsePositiveInteger(c, 'page');
      const offset = (page - 1) * PAGE_SIZE;
      const readings = c.req.query('readings') !== 'false';
      const findHits = () =>
        q
          ? search.findText({ document, q, readings, offset, limit: PAGE_SIZE })
          : search.listLinesAsHits(document, offset, PAGE_SIZE);
      const { hits, total = 0 } = matchesMotivation ? findHits() : { hits: [] };
      const paging = { total, page, pageSize: PAGE_SIZE, getPageUrl: (page: number) => buildPageUrl(c, { page }) };
      const results = serializeResults({ id: getRequestUrl(c), links, isViewerFace, q, hits, ignored, ...paging });
      return sendLinkedData(c, results, SEARCH_CONTEXTS[version]);
    });

    contentSearchRoutes.get(`${path}/autocomplete`, (c) => {
      const { document, links } = getDocumentContext(c);
      const { q, matchesMotivation, ignored } = parseQuery(c, ['min']);
      if (c.req.query('q') === undefined) throw new Fault('usage', 'q is required: the first letters of a word.');
      const minCount = parsePositiveInteger(c, 'min');
      const terms =
        matchesMotivation && q ? c.var.services.search.listCompletions(document, q, minCount, MAX_COMPLETIONS) : [];
      const result = serializeTerms({ url: getRequestUrl(c), terms, ignored, links, isViewerFace });
      return sendLinkedData(c, result, SEARCH_CONTEXTS[version]);
    });
  }
}
