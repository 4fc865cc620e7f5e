import { createHash } from 'node:crypto';
import type { Annotation } from '../domain/annotation.ts';
import type { ContainerSlice } from '../iiif/serialize/annotation-container.ts';
import type { PageContent } from '../iiif/serialize/data-annotations.ts';
import { type AnnotationQuery, queryAnnotations } from '../search/annotation-query.ts';
import { type HarvestPage, harvestAnnotations } from '../search/harvest.ts';
import { findAnnotation, getAnnotationsByIds, listPageAnnotations } from '../store/annotations.ts';
import { findCanvas } from '../store/canvases.ts';
import { getContainerSlice } from '../store/container.ts';
import { type Store, withReadTransaction } from '../store/database.ts';
import type { StoredDocument } from '../store/documents.ts';
import { type DocumentScope, listCanvasNotes } from '../store/notes.ts';
import { loadPageContent } from './page-content.ts';

/** Reads the published annotations. */
export class AnnotationService {
  readonly #store: Store;

  constructor({ store }: { store: Store }) {
    this.#store = store;
  }

  /** The annotation with this id, or the one that replaced it. */
  find(document: StoredDocument, id: string): Annotation {
    return findAnnotation(this.#store, document, id);
  }

  getByIds(ids: number[]): Annotation[] {
    return getAnnotationsByIds(this.#store, ids);
  }

  /** Without `document`, queries all documents. With `modifiedSince`, the result also lists what has been removed. */
  query({ document, ...filters }: Omit<AnnotationQuery, 'document'> & { document?: StoredDocument }): HarvestPage {
    const query = { ...filters, document: document?.id };
    const since = query.modifiedSince;
    return since ? harvestAnnotations(this.#store, query, since) : queryAnnotations(this.#store, query);
  }

  /** A page's regions, lines and words, in reading order. */
  listOnPage(document: StoredDocument, page: number): Annotation[] {
    return withReadTransaction(this.#store, () =>
      listPageAnnotations(this.#store, findCanvas(this.#store, document, page)),
    );
  }

  /**
   * Calls `render` within one read transaction, so that it can cache what it builds under `version`, and call
   * `loadContent` only on a miss. `version` changes whenever the page's annotations or notes do, in any process.
   */
  withPageContent<T>(
    scope: DocumentScope,
    page: number,
    render: (version: string, loadContent: () => PageContent) => T,
  ): T {
    const store = this.#store;
    return withReadTransaction(store, () => {
      const canvas = findCanvas(store, scope.document, page);
      const state = JSON.stringify([scope, canvas, listCanvasNotes(store, scope, canvas.id)]);
      return render(createHash('sha256').update(state).digest('hex'), () => loadPageContent(store, scope, canvas));
    });
  }

  /** A slice of the document's Web Annotation Protocol container: its text in reading order, then its notes. */
  getContainerSlice(scope: DocumentScope, offset: number, limit: number): ContainerSlice {
    return getContainerSlice(this.#store, scope, offset, limit);
  }
}
