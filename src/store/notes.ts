import { and, count, eq, isNotNull, type SQL, sql } from 'drizzle-orm';
import { Fault } from '../domain/errors.ts';
import type { Note } from '../domain/note.ts';
import { findCanvas } from './canvases.ts';
import { preparePerStore, type Store, withWriteTransaction } from './database.ts';
import type { StoredDocument } from './documents.ts';
import { canvases, notes } from './schema.ts';

/** Replaces the server's base URL, which may change, in stored JSON. JSON cannot hold this character unescaped. */
const BASE_URL_PLACEHOLDER = '\x01';
const NOTE_ID_PREFIX = 'note-';

export const isNoteId = (id: string): boolean => id.startsWith(NOTE_ID_PREFIX);
const parseRowId = (id: string): number =>
  /^note-[1-9]\d{0,14}$/.test(id) ? Number(id.slice(NOTE_ID_PREFIX.length)) : -1;

/** `base` is the URL at which the caller reaches Dubia. */
export interface DocumentScope {
  document: StoredDocument;
  base: string;
}

/** Inserts a note without `id`, replaces one with `id` and `content`, and deletes one with `id` only. Returns its id. */
export function saveNote(
  store: Store,
  { document, base }: DocumentScope,
  note: Partial<Omit<Note, 'revision'>>,
): string {
  return withWriteTransaction(store, () => {
    const hasId = eq(notes.id, parseRowId(note.id ?? ''));
    const previousTime =
      store.select({ modified: notes.modified }).from(notes).where(hasId).get()?.modified.getTime() ?? 0;
    const row = {
      modified: new Date(Math.max(Date.now(), previousTime + 1)),
      canvas: note.location ? findCanvas(store, document, note.location.page).id : null,
      page: note.location?.page ?? null,
      box: note.location?.box ?? null,
      content: note.content
        ? JSON.stringify(note.content).replace(createBaseUrlPattern(base), `"${BASE_URL_PLACEHOLDER}`)
        : null,
    };
    if (note.id) {
      store.update(notes).set(row).where(hasId).run();
      return note.id;
    }
    const { lastInsertRowid } = store
      .insert(notes)
      .values({ ...row, document: document.id })
      .run();
    return NOTE_ID_PREFIX + lastInsertRowid;
  });
}

/** Matches the opening quote and base URL of each JSON string that is a URL on this server. */
const createBaseUrlPattern = (base: string): RegExp =>
  new RegExp(`(?<!\\\\)"${RegExp.escape(base)}(?=/(iiif|annotations|ns|view)/)`, 'g');

export function findNote(store: Store, scope: DocumentScope, id: string): Note {
  const hasId = and(eq(notes.id, parseRowId(id)), eq(notes.document, scope.document.id));
  const [note] = selectNotes(store, scope, hasId);
  if (note) return note;
  const isDeleted = store.select({ id: notes.id }).from(notes).where(hasId).get();
  if (isDeleted) throw new Fault('gone', `Annotation ${id} has been deleted.`);
  throw new Fault('missing', `"${scope.document.label}" has no annotation "${id}".`);
}

const selectAnyNoteOnCanvas = preparePerStore((store) =>
  store
    .select({ id: notes.id })
    .from(notes)
    .where(eq(notes.canvas, sql.placeholder('canvas'))),
);

export const listCanvasNotes = (store: Store, scope: DocumentScope, canvas: number): Note[] =>
  selectAnyNoteOnCanvas(store).get({ canvas }) ? selectNotes(store, scope, eq(notes.canvas, canvas)) : [];

export const listNotes = (store: Store, scope: DocumentScope, offset = 0, limit?: number): Note[] =>
  selectNotes(store, scope, eq(notes.document, scope.document.id), offset, limit);

export function countNotes(store: Store, document: number): number {
  return store
    .select({ rows: count() })
    .from(notes)
    .where(and(eq(notes.document, document), isNotNull(notes.content)))
    .all()[0].rows;
}

function selectNotes(
  store: Store,
  { base, document }: DocumentScope,
  condition?: SQL,
  offset = 0,
  limit = 2 ** 30,
): Note[] {
  const rows = store
    .select({ note: notes, number: canvases.number })
    .from(notes)
    .leftJoin(canvases, eq(canvases.id, notes.canvas))
    .where(and(condition, isNotNull(notes.content)))
    .orderBy(notes.id)
    .limit(limit)
    .offset(offset)
    .all();
  return rows.map(({ note: { id, modified, page, box, content }, number }) => {
    // The URLs of Dubia's canvases contain the page number, which changes when a leaf is inserted.
    const pageNumberPattern = new RegExp(
      `(?<=${BASE_URL_PLACEHOLDER}/iiif/${document.key}/(viewer/)?)${page}(?=/canvas)`,
      'g',
    );
    const json = (content as string)
      .replace(pageNumberPattern, String(number ?? 0))
      .replaceAll(BASE_URL_PLACEHOLDER, () => base);
    const location = number ? { page: number, box: box ?? undefined } : undefined;
    return { id: NOTE_ID_PREFIX + id, content: JSON.parse(json), revision: modified.getTime().toString(36), location };
  });
}
