import { eq, max } from 'drizzle-orm';
import type { Annotation } from '../domain/annotation.ts';
import type { Note } from '../domain/note.ts';
import { maxBy, sum } from '../util/numbers.ts';
import { listPageAnnotations } from './annotations.ts';
import { whereCanvasInSource } from './canvases.ts';
import { type Store, withReadTransaction } from './database.ts';
import { countNotes, type DocumentScope, listNotes } from './notes.ts';
import { canvases, notes } from './schema.ts';

export interface StoredContainerSlice {
  /** The number of annotations and notes in the whole container. */
  total: number;
  modified: Date;
  annotations: Annotation[];
  notes: Note[];
}

/** Part of a document's annotation container, which holds its text in reading order and then its notes. */
export function getContainerSlice(
  store: Store,
  scope: DocumentScope,
  offset: number,
  limit: number,
): StoredContainerSlice {
  const { document } = scope;
  return withReadTransaction(store, () => {
    const pages = store
      .select({ id: canvases.id, annotationCount: canvases.annotations, modified: canvases.modified })
      .from(canvases)
      .where(whereCanvasInSource(document.id))
      .orderBy(canvases.number)
      .all();
    const annotations: Annotation[] = [];
    let remainingOffset = offset;
    for (const page of pages) {
      if (remainingOffset < page.annotationCount && annotations.length < limit) {
        annotations.push(...listPageAnnotations(store, page, remainingOffset, limit - annotations.length));
      }
      remainingOffset = Math.max(0, remainingOffset - page.annotationCount);
    }
    const [latestNote] = store
      .select({ modified: max(notes.modified) })
      .from(notes)
      .where(eq(notes.document, document.id))
      .all();
    const modificationTimes = [...pages, latestNote].map((row) => row.modified ?? document.created);
    return {
      total: sum(pages.map((page) => page.annotationCount)) + countNotes(store, document.id),
      modified: maxBy(modificationTimes, Number),
      annotations,
      notes: listNotes(store, scope, remainingOffset, limit - annotations.length),
    };
  });
}
