// Annotation queries and text search, over one document or all.
import { z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { GRANULARITIES, REVIEW_STATES } from '../../domain/annotation.ts';
import { LIMITS } from '../../domain/limits.ts';
import { buildLinks } from '../../domain/links.ts';
import { FLAGS, getLineText, REGION_TYPES } from '../../domain/reading.ts';
import { serializeAnnotation } from '../../iiif/serialize/data-annotations.ts';
import { SORTS, type StoredDocument } from '../../services/index.ts';
import { type AppEnv, buildPageUrl, createRouter } from '../context.ts';
import { AnnotationList, type SearchHit, SearchResults, SimilarWords } from '../responses.ts';
import {
  AnnotationId,
  coerceQueryNumber,
  describeJsonResponse,
  ListQuery,
  MAX_QUERY_LENGTH,
  PageLimit,
  QueryBoolean,
  QueryBox,
} from '../schemas.ts';

const Fraction = coerceQueryNumber(z.number().min(0).max(1)).optional();
const Phrase = z
  .string()
  .max(MAX_QUERY_LENGTH)
  .describe('A word or phrase, whatever its case, accents, abbreviations, u or v, i or j');
const DocumentFilter = z.string().optional().describe("A document's id; without it, all documents");

const AnnotationQuery = z.strictObject({
  document: DocumentFilter,
  canvas: coerceQueryNumber(z.int().min(1)).optional().describe('A page number, from 1'),
  rectangle: QueryBox,
  containedIn: AnnotationId.optional().describe('The line whose words, or the region whose lines, are returned'),
  granularity: z.enum(GRANULARITIES).default('word'),
  q: Phrase.optional(),
  contains: z.string().min(1).max(MAX_QUERY_LENGTH).optional().describe('An exact substring'),
  regionType: z.enum(REGION_TYPES).optional().describe('Regions of this type, or their lines or words'),
  minLength: coerceQueryNumber(z.int().min(1)).optional().describe('The minimum number of characters'),
  minConfidence: Fraction,
  maxConfidence: Fraction,
  minAgreement: Fraction,
  maxAgreement: Fraction,
  flag: z.enum(FLAGS).optional(),
  review: z.enum(REVIEW_STATES).optional(),
  modifiedSince: z
    .union([z.iso.datetime({ offset: true }), z.iso.date()], 'expected a time such as 2026-01-31T12:00:00Z')
    .optional(),
  sort: z.enum(SORTS).default('order').describe('Reading order, the lowest confidence first, or a fixed shuffle'),
  detail: QueryBoolean.describe("Adds a word's characters and insertions, or a line's runs and their matrix"),
  limit: PageLimit,
  cursor: z.string().max(100).optional(),
});

const SearchQuery = ListQuery.extend({
  q: Phrase.min(1),
  document: DocumentFilter,
  readings: z.enum(['true', 'false']).default('true').describe('Whether to search unpublished readings too'),
  limit: coerceQueryNumber(z.int().min(1).max(LIMITS.queryItems)).default(50),
});

const findDocument = (c: Context<AppEnv>, id?: string): StoredDocument | undefined =>
  id === undefined ? undefined : c.var.services.documents.find(id);

const tags = ['Queries'];

export const queryRoutes = createRouter();

queryRoutes.openapi(
  {
    operationId: 'queryAnnotations',
    tags,
    method: 'get',
    path: '/annotations',
    summary: 'Find words, lines or regions',
    request: { query: AnnotationQuery },
    responses: { 200: describeJsonResponse('The annotations', AnnotationList) },
  },
  (c) => {
    const { document, detail, modifiedSince, ...query } = c.req.valid('query');
    const {
      items: annotations,
      cursor,
      removed,
      removedDocuments,
    } = c.var.services.annotations.query({
      ...query,
      document: findDocument(c, document),
      modifiedSince: modifiedSince === undefined ? undefined : new Date(modifiedSince),
    });
    const items = annotations.map((item) => serializeAnnotation(item, buildLinks(c.var.base, item.document), detail));
    const removals = removed?.map((entry) => ({
      id: buildLinks(c.var.base, entry.document).annotation(entry.id),
      removed: entry.removed.toISOString(),
    }));
    return c.json({ items, removed: removals, removedDocuments, next: cursor && buildPageUrl(c, { cursor }) }, 200);
  },
);

queryRoutes.openapi(
  {
    operationId: 'searchText',
    tags,
    method: 'get',
    path: '/search',
    summary: 'Search one document or all. Hits in the published text come first, then other readings, likeliest first',
    request: { query: SearchQuery },
    responses: { 200: describeJsonResponse('The hits', SearchResults) },
  },
  (c) => {
    const { document, readings, ...query } = c.req.valid('query');
    const { hits, more, total } = c.var.services.search.findText({
      ...query,
      document: findDocument(c, document),
      readings: readings === 'true',
    });
    const items = hits.map(({ words, documentLabel, ...hit }): SearchHit => {
      const [firstWord] = words;
      const links = buildLinks(c.var.base, firstWord.document);
      return {
        document: { id: firstWord.document, label: documentLabel },
        page: firstWord.page,
        label: firstWord.canvas.label,
        match: getLineText({ words }),
        ...hit,
        annotations: words.map((word) => links.annotation(word.id)),
        view: `${links.view}#${firstWord.page}/${firstWord.id}`,
      };
    });
    const next = more ? buildPageUrl(c, { offset: query.offset + query.limit }) : undefined;
    return c.json({ items, total, next }, 200);
  },
);

queryRoutes.openapi(
  {
    operationId: 'findSimilarWords',
    tags,
    method: 'get',
    path: '/search/similar',
    summary: 'Published words within one or two edits of a word, nearest first',
    request: { query: z.strictObject({ q: Phrase.min(1), document: DocumentFilter }) },
    responses: { 200: describeJsonResponse('The words', SimilarWords) },
  },
  (c) => {
    const { q, document } = c.req.valid('query');
    return c.json({ words: c.var.services.search.findSimilarWords(q, findDocument(c, document)) }, 200);
  },
);
