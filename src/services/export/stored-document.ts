import { buildLinks, type Links } from '../../domain/links.ts';
import type { Settings } from '../../domain/settings.ts';
import type { PageContent } from '../../iiif/serialize/data-annotations.ts';
import { getPublishedCanvasId } from '../../iiif/serialize/manifest.ts';
import { isHttpUrl } from '../../net/address-policy.ts';
import { PageFileNames } from '../../sources/page-file-names.ts';
import { findCanvas, getReadingSettings } from '../../store/canvases.ts';
import type { Store } from '../../store/database.ts';
import { getSourceDocument } from '../../store/documents.ts';
import { type HistoryItem, listDocumentHistory, listEditors } from '../../store/edit-history.ts';
import type { DocumentScope } from '../../store/notes.ts';
import type { ExportedDocument, ExportedPage } from '../../transcripts/serialize/exported-document.ts';
import { loadPageContent } from '../page-content.ts';
import { describePageImage } from './page-images.ts';

const EDITS_PER_QUERY = 1000;

export interface StoredPageExport extends ExportedPage, PageContent {
  /** The name of its ALTO or PAGE file, without the extension. */
  fileStem: string;
  settings?: Settings;
}

export interface StoredDocumentExport extends ExportedDocument<StoredPageExport> {
  links: Links;
  /** Newest first. */
  iterateEdits(): Iterable<HistoryItem>;
}

/** Gives the serializers lazy access to these pages of a stored document. */
export function openStoredDocument(
  store: Store,
  scope: DocumentScope,
  pageNumbers: number[],
  includeImage: boolean,
): StoredDocumentExport {
  const { document, base } = scope;
  const links = buildLinks(base, document.key);
  const fileNames = new PageFileNames(getSourceDocument(store, document.id).canvases);
  return {
    label: document.label,
    manifestUrl: isHttpUrl(document.location) ? document.location : undefined,
    links,
    editors: listEditors(store, document.id),
    *iteratePages() {
      for (const number of pageNumbers) {
        const storedCanvas = findCanvas(store, document, number);
        const content = loadPageContent(store, scope, storedCanvas);
        yield {
          ...content,
          ...describePageImage(content, { includeImage, fileNames, imageServiceUrl: links.image(number) }),
          canvasId: getPublishedCanvasId(content.canvas, number, links),
          settings: getReadingSettings(store, storedCanvas),
        };
      }
    },
    *iterateEdits() {
      let edits = listDocumentHistory(store, document.id, EDITS_PER_QUERY);
      while (edits.length > 0) {
        yield* edits;
        edits = listDocumentHistory(store, document.id, EDITS_PER_QUERY, edits[edits.length - 1].id);
      }
    },
  };
}
