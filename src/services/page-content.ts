import type { PageContent } from '../iiif/serialize/data-annotations.ts';
import { listPageAnnotations } from '../store/annotations.ts';
import { type StoredCanvas, toPublishedCanvas } from '../store/canvases.ts';
import { type Store, withReadTransaction } from '../store/database.ts';
import { type DocumentScope, listCanvasNotes } from '../store/notes.ts';
import { getPageVersion } from './page-version.ts';

export function loadPageContent(store: Store, scope: DocumentScope, stored: StoredCanvas): PageContent {
  return withReadTransaction(store, () => ({
    page: stored.number as number,
    canvas: toPublishedCanvas(stored),
    annotations: listPageAnnotations(store, stored),
    notes: listCanvasNotes(store, scope, stored.id),
    version: getPageVersion(store, stored),
  }));
}
