// Listing, describing and deleting documents.
import { z } from '@hono/zod-openapi';
import { buildLinks } from '../../domain/links.ts';
import { serializeCollection } from '../../iiif/serialize/collection.ts';
import { rankCharacterDisagreements } from '../../recognition/confidence/characters.ts';
import { buildPageUrl, createRouter, getDocumentContext } from '../context.ts';
import { describeDocument, summarizeDocument } from '../describe-document.ts';
import { CharacterStatistics, Document, DocumentList, DocumentStatistics } from '../responses.ts';
import { DocumentPath, describeJsonResponse, HttpUrl, ListQuery, QueryBoolean } from '../schemas.ts';
import { ManifestCollection } from '../standard-operations.ts';

const tags = ['Documents'];

export const documentRoutes = createRouter();

documentRoutes.openapi(
  {
    operationId: 'listDocuments',
    tags,
    method: 'get',
    path: '/documents',
    summary: 'List documents, newest first',
    request: { query: ListQuery },
    responses: { 200: describeJsonResponse('The documents', DocumentList) },
  },
  (c) => {
    const { limit, offset } = c.req.valid('query');
    // One extra row shows whether there is a next page.
    const rows = c.var.services.documents.list(limit + 1, offset);
    const next = rows.length > limit ? buildPageUrl(c, { limit, offset: offset + limit }) : undefined;
    return c.json({ documents: rows.slice(0, limit).map((document) => summarizeDocument(c, document)), next }, 200);
  },
);

documentRoutes.openapi(
  {
    operationId: 'getAllDocumentsCollection',
    tags,
    method: 'get',
    path: '/collection',
    summary: 'Every document as a IIIF collection, oldest first. To publish it, save it as a file on your own site',
    request: {
      query: z.strictObject({
        face: z.enum(['data', 'viewer']).default('viewer'),
        label: z.string().trim().min(1).max(1000).default('Transcriptions'),
        id: HttpUrl.optional().describe('The URL at which you will publish it'),
      }),
    },
    responses: { 200: describeJsonResponse('The collection', ManifestCollection) },
  },
  (c) => {
    const { services, base } = c.var;
    const { face, label, id = `${base}/api/collection` } = c.req.valid('query');
    const members = services.documents.list().map((member) => ({ ...member, links: buildLinks(base, member.key) }));
    return c.json(serializeCollection(id, label, members.reverse(), face === 'viewer'), 200);
  },
);

documentRoutes.openapi(
  {
    operationId: 'getDocument',
    tags,
    method: 'get',
    path: '/documents/{doc}',
    summary: 'A document and the state of each page',
    request: { params: DocumentPath },
    responses: { 200: describeJsonResponse('The document', Document) },
  },
  (c) => c.json(describeDocument(c, getDocumentContext(c).document), 200),
);

documentRoutes.openapi(
  {
    operationId: 'deleteDocument',
    tags,
    method: 'delete',
    path: '/documents/{doc}',
    summary: 'Delete a document. One with corrections or notes goes to the trash; any other is purged',
    request: {
      params: DocumentPath,
      query: z.strictObject({ force: QueryBoolean.describe('Required if it holds corrections or notes') }),
    },
    responses: { 204: { description: 'Deleted' } },
  },
  async (c) => {
    await c.var.services.trash.deleteDocument(getDocumentContext(c).document, c.req.valid('query').force);
    return c.body(null, 204);
  },
);

documentRoutes.openapi(
  {
    operationId: 'getCharacterStatistics',
    tags,
    method: 'get',
    path: '/documents/{doc}/letters',
    summary: 'The characters on which the runs disagree, and their alternatives',
    request: { params: DocumentPath },
    responses: { 200: describeJsonResponse('The table', CharacterStatistics) },
  },
  (c) => {
    const confusions = c.var.services.documents.listCharacterConfusions(getDocumentContext(c).document);
    return c.json({ letters: rankCharacterDisagreements(confusions) }, 200);
  },
);

documentRoutes.openapi(
  {
    operationId: 'getDocumentStatistics',
    tags,
    method: 'get',
    path: '/documents/{doc}/statistics',
    summary: 'How much has been reviewed, and how many errors probably remain',
    request: { params: DocumentPath },
    responses: { 200: describeJsonResponse('The statistics', DocumentStatistics) },
  },
  (c) => c.json(c.var.services.documents.getStatistics(getDocumentContext(c).document), 200),
);
