import type { Context } from 'hono';
import { buildLinks } from '../domain/links.ts';
import type { StoredDocument } from '../services/index.ts';
import type { AppEnv } from './context.ts';
import type { Document, DocumentSummary } from './responses.ts';

/** A document's report, with its URLs. */
export function describeDocument(c: Context<AppEnv>, document: StoredDocument): Document {
  const { services, base } = c.var;
  const { api, view, manifest, viewerManifest, linesManifest, container } = buildLinks(base, document.key);
  const report = services.documents.getReport(document);
  const cover = report.canvases.find(({ words }) => words) ?? report.canvases.find(({ status }) => status === 'done');
  return {
    ...report,
    links: {
      self: api,
      events: `${api}/events`,
      view,
      manifest,
      viewerManifest,
      linesManifest: linesManifest(false),
      viewerLinesManifest: linesManifest(true),
      container,
      annotations: `${base}/api/annotations?document=${document.key}`,
      thumbnail: cover && `${api}/canvases/${cover.number}/image?width=240&height=240`,
    },
  };
}

export function summarizeDocument(c: Context<AppEnv>, document: StoredDocument): DocumentSummary {
  const { canvases, ...summary } = describeDocument(c, document);
  return summary;
}
