// Manifests, annotation pages, ALTO and text. Whoever has a document's id may read them, from any origin.
import { readFile } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import { buildLinks } from '../../domain/links.ts';
import { CANVAS_RESOURCES, MANIFEST_RESOURCES } from '../../services/published-resources.ts';
import { getAssetPath } from '../../util/assets.ts';
import { createRouter, getDocumentContext } from '../context.ts';
import { type SerializedBody, sendSerializedBody, serializeWithEtag } from '../etag.ts';

export const PAGE_PARAMETER = ':page{[0-9]{1,9}}';

/** Route patterns are the published URLs, with a parameter for the document's id. */
const ROUTE_LINKS = buildLinks('', ':doc');

/** Serializing a page blocks the event loop for about 20 ms. Keys hold the page's version, so entries are never stale. */
const pageCache = new LRUCache<string, SerializedBody>({
  max: 10_000,
  maxSize: 32 * 2 ** 20,
  sizeCalculation: ({ bytes }, key) => bytes.length + key.length,
});

export const presentationRoutes = createRouter();

presentationRoutes.get(ROUTE_LINKS.context, async (c) =>
  c.body(await readFile(getAssetPath('iiif/context.jsonld')), 200, { 'content-type': 'application/ld+json' }),
);

for (const { getUrl, contentType, render } of MANIFEST_RESOURCES) {
  presentationRoutes.get(getUrl(ROUTE_LINKS), (c) => {
    const { document, links } = getDocumentContext(c);
    const manifest = render(c.var.services.documents.getSource(document), links, false);
    return sendSerializedBody(c, serializeWithEtag(manifest, contentType));
  });
}

for (const { getUrl, contentType, isForViewers, render } of CANVAS_RESOURCES) {
  const path = getUrl(ROUTE_LINKS, 0).replace('/0/', `/${PAGE_PARAMETER}/`);
  presentationRoutes.get(path, (c) => {
    const { annotations, reading } = c.var.services;
    const { document, links, scope } = getDocumentContext(c);
    const page = Number(c.req.param('page'));
    const options = {
      includeDetail: c.req.query('detail') === 'true',
      colorByAgreement: c.req.query('measure') === 'agreement',
    };
    const body = annotations.withPageContent(scope, page, (version, loadContent) => {
      const key = JSON.stringify([path, options, version]);
      const serialized = pageCache.get(key) ?? serializeWithEtag(render(loadContent(), links, options), contentType);
      pageCache.set(key, serialized);
      return serialized;
    });
    if (isForViewers) reading.prioritizePage(document, page);
    return sendSerializedBody(c, body);
  });
}
