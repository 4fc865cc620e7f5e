import { z } from '@hono/zod-openapi';
import { makeZip } from 'client-zip';
import { parseBaseUrl } from '../../domain/links.ts';
import { EXPORT_FORMATS } from '../../domain/settings.ts';
import { isPageUnread } from '../../domain/status.ts';
import type { ExportFile } from '../../services/export/write-files.ts';
import { createRouter, getDocumentContext } from '../context.ts';
import { DocumentPath, describeRawResponse, HttpUrl, PageRanges, QueryBoolean } from '../schemas.ts';

const MAX_FILE_STEM_LENGTH = 80;

const BaseUrl = HttpUrl.refine(parseBaseUrl, 'Expected a URL with no query, fragment or credentials');

export const exportRoutes = createRouter();

exportRoutes.openapi(
  {
    operationId: 'exportDocument',
    tags: ['Files'],
    method: 'get',
    path: '/documents/{doc}/export/{format}',
    summary: 'Export a document. ALTO, PAGE and the static site come as a ZIP file',
    request: {
      params: DocumentPath.extend({ format: z.enum(EXPORT_FORMATS) }),
      query: z.strictObject({
        pages: PageRanges,
        images: QueryBoolean.describe('Whether ALTO and PAGE come with the images'),
        baseUrl: BaseUrl.optional().describe('The URL at which a site will be served'),
      }),
    },
    responses: { 200: describeRawResponse('The export', '*/*') },
  },
  (c) => {
    const { document } = getDocumentContext(c);
    const { format } = c.req.valid('param');
    const { pages, images, baseUrl = '' } = c.req.valid('query');
    const base = parseBaseUrl(baseUrl) ?? c.var.base;
    const result = c.var.services.export.exportDocument({ document, base, format, pages, images });
    const isArchive = 'files' in result;
    const isPartial = c.var.services.documents.getReport(document).canvases.some(isPageUnread);
    const fileName = `${toFileStem(document.label)}${isPartial ? '-partial' : ''}.${isArchive ? `${format}.zip` : result.extension}`;
    c.header('content-disposition', `attachment; filename*=UTF-8''${encodeURIComponent(fileName)}`);
    c.header('content-type', isArchive ? 'application/zip' : `${result.type}; charset=utf-8`);
    // An unread stream would keep its database snapshot open.
    if (c.req.method === 'HEAD') return c.body(null, 200);
    const body = isArchive
      ? makeZip(toZipEntries(result.files))
      : ReadableStream.from(result.chunks).pipeThrough(new TextEncoderStream());
    return c.body(body, 200);
  },
);

function toFileStem(label: string): string {
  const slug = label.replace(/[^\p{L}\p{M}\p{N}]+/gu, '-').replace(/^-|-$/g, '');
  return [...slug].slice(0, MAX_FILE_STEM_LENGTH).join('') || 'document';
}

async function* toZipEntries(
  files: AsyncIterable<ExportFile>,
): AsyncIterable<{ name: string; input: string | Uint8Array }> {
  for await (const { name, content } of files) yield { name, input: content };
}
