import { readdir, readFile } from 'node:fs/promises';
import { buildLinks } from '../../domain/links.ts';
import type { SourceCanvas } from '../../domain/source.ts';
import { requiresImageServer } from '../../iiif/image-server/image-info.ts';
import { FULL_IMAGE_REQUEST, renderImage } from '../../iiif/image-server/render.ts';
import type { Fetcher } from '../../net/fetcher.ts';
import { findCanvas } from '../../store/canvases.ts';
import type { Store } from '../../store/database.ts';
import { getSourceDocument } from '../../store/documents.ts';
import type { DocumentScope } from '../../store/notes.ts';
import { getAssetPath } from '../../util/assets.ts';
import { renderAppShell } from '../app-shell.ts';
import { loadPageContent } from '../page-content.ts';
import { CANVAS_RESOURCES, MANIFEST_RESOURCES } from '../published-resources.ts';
import type { ExportFile } from './write-files.ts';

/**
 * What the server publishes of a document, and a viewer, for a host that will serve them at `scope.base`. Text, notes
 * and images are published only for `pageNumbers` (default: all), and an image only if its page has been read. Other
 * pages keep an empty canvas, so that page numbers and URLs are the same in every export.
 */
export async function* generateSiteFiles(
  store: Store,
  fetcher: Fetcher,
  scope: DocumentScope,
  pageNumbers?: number[],
): AsyncIterable<ExportFile> {
  const { document, base } = scope;
  const links = buildLinks(base, document.key);
  const toFile = (url: string, content: ExportFile['content']): ExportFile => ({
    name: url.slice(base.length + 1),
    content,
  });
  const source = getSourceDocument(store, document.id);
  const requestedPages = new Set(pageNumbers);
  const publishedCanvases = [...source.canvases];
  for (const [index, canvas] of source.canvases.entries()) {
    if (canvas.skip) continue;
    const page = index + 1;
    const storedCanvas = findCanvas(store, document, page);
    const isRequested = !pageNumbers || requestedPages.has(page);
    const content = isRequested
      ? loadPageContent(store, scope, storedCanvas)
      : { page, canvas, annotations: [], notes: [] };
    for (const { getUrl, render } of CANVAS_RESOURCES) yield toFile(getUrl(links, page), render(content, links, {}));
    if (!requiresImageServer(canvas)) continue;
    if (isRequested && storedCanvas.reading !== null && storedCanvas.status !== 'failed') {
      const { bytes } = await renderImage(canvas, FULL_IMAGE_REQUEST, { fetcher, location: source.location });
      yield toFile(`${links.image(page)}/${Object.values(FULL_IMAGE_REQUEST).join('/')}`, bytes);
    } else publishedCanvases[index] = withholdImage(canvas, page, Boolean(source.manifest));
  }
  const publishedSource = { ...source, canvases: publishedCanvases };
  for (const { getUrl, render } of MANIFEST_RESOURCES)
    yield toFile(getUrl(links), render(publishedSource, links, true));
  const shellDocument = { id: document.key, label: document.label };
  yield toFile(
    `${links.view}/index.html`,
    renderAppShell({ base, screen: 'document', access: 'static', document: shellDocument }),
  );
  yield* generateSharedFiles();
}

/** Without a manifest, the label is a file name, which is as private as the image. */
const withholdImage = (canvas: SourceCanvas, page: number, hasManifest: boolean): SourceCanvas => ({
  ...canvas,
  label: hasManifest ? canvas.label : String(page),
  images: [],
});

/** The files that all documents of a site use. */
async function* generateSharedFiles(): AsyncIterable<ExportFile> {
  yield { name: 'ns/dubia.jsonld', content: await readFile(getAssetPath('iiif/context.jsonld')) };
  for (const entry of await readdir(getAssetPath('dist/app'), { withFileTypes: true })) {
    const { name } = entry;
    if (entry.isFile()) yield { name: `app/${name}`, content: await readFile(getAssetPath(`dist/app/${name}`)) };
  }
}
