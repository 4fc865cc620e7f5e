import { isDeepStrictEqual } from 'node:util';
import { Fault } from '../domain/errors.ts';
import { buildLinks } from '../domain/links.ts';
import type { JsonObject } from '../iiif/parse/json.ts';
import { buildNewNote, buildReplacementNote, listCreatorNames } from '../iiif/parse/note-content.ts';
import { parseTextReplacement, validateWebAnnotation } from '../iiif/parse/web-annotation.ts';
import type { MemberDescription } from '../iiif/serialize/annotation-container.ts';
import { serializeStandaloneAnnotation, serializeStandaloneNote } from '../iiif/serialize/data-annotations.ts';
import { findAnnotation } from '../store/annotations.ts';
import { type Store, withWriteTransaction } from '../store/database.ts';
import { type DocumentScope, findNote, isNoteId, saveNote } from '../store/notes.ts';
import { applyCorrections } from './corrections.ts';
import { resolveNoteLocation } from './note-location.ts';

export interface ContainerMember {
  id: string;
  revision: string;
  json: MemberDescription;
}

export interface MemberWriteRequest {
  id: string;
  /** The request is refused unless the member has one of these revisions. */
  revisions?: string[];
  /** The name that the edit log records. */
  author: string;
  /** The name on the caller's token. A caller who has one can change only their own notes. */
  editor?: string;
}

/** The members of a document's Web Annotation Protocol container: people's notes, and the transcription. */
export class NoteService {
  readonly #store: Store;

  constructor({ store }: { store: Store }) {
    this.#store = store;
  }

  /** The id of a removed annotation gives its successor. */
  findMember(scope: DocumentScope, id: string): ContainerMember {
    const links = buildLinks(scope.base, scope.document.key);
    if (isNoteId(id)) {
      const note = findNote(this.#store, scope, id);
      return { id, revision: note.revision, json: serializeStandaloneNote(note, links) };
    }
    const annotation = findAnnotation(this.#store, scope.document, id);
    return {
      id: annotation.id,
      revision: annotation.revision,
      json: serializeStandaloneAnnotation(annotation, links, true),
    };
  }

  /** @param editor The name on the caller's token, which replaces any creator that `annotation` names. */
  createNote(scope: DocumentScope, annotation: JsonObject, editor?: string): ContainerMember {
    validateWebAnnotation(annotation);
    return this.findMember(scope, this.#saveNote(scope, buildNewNote(annotation, editor)));
  }

  /** For a word or line, the same text confirms it and another text corrects it. */
  replaceMember(scope: DocumentScope, request: MemberWriteRequest, annotation: JsonObject): ContainerMember {
    return withWriteTransaction(this.#store, () => {
      const current = this.#findWritableMember(scope, request);
      if (annotation.id !== undefined && annotation.id !== current.id) {
        throw new Fault('conflict', `id cannot be changed: it must stay ${current.id}.`);
      }
      if (isNoteId(request.id)) {
        validateWebAnnotation(annotation);
        this.#saveNote(scope, buildReplacementNote(current, annotation, request.editor), request.id);
      } else {
        this.#replaceText(scope, request, current, annotation);
      }
      return this.findMember(scope, request.id);
    });
  }

  deleteMember(scope: DocumentScope, request: MemberWriteRequest): void {
    const { id, author } = request;
    withWriteTransaction(this.#store, () => {
      this.#findWritableMember(scope, request);
      if (isNoteId(id)) saveNote(this.#store, scope, { id });
      else applyCorrections(this.#store, scope.document, [{ op: 'delete', annotation: id }], { author });
    });
  }

  #saveNote(scope: DocumentScope, content: JsonObject, id?: string): string {
    return saveNote(this.#store, scope, { id, content, location: resolveNoteLocation(this.#store, scope, content) });
  }

  #replaceText(scope: DocumentScope, request: MemberWriteRequest, current: JsonObject, annotation: JsonObject): void {
    if ('target' in annotation && !isDeepStrictEqual(annotation.target, current.target)) {
      throw new Fault('conflict', 'target of a word or line cannot be changed. Delete the line and draw it again.');
    }
    // A client that sends the whole annotation back names the revision that it saw, even without If-Match.
    const revision = !request.revisions && typeof annotation.revision === 'string' ? annotation.revision : undefined;
    const correction = {
      op: 'correct',
      annotation: request.id,
      revision,
      ...parseTextReplacement(annotation, current),
    } as const;
    applyCorrections(this.#store, scope.document, [correction], { author: request.author });
  }

  #findWritableMember(scope: DocumentScope, { id, revisions, editor }: MemberWriteRequest): JsonObject {
    const member = this.findMember(scope, id);
    const json: JsonObject = { ...member.json };
    const creators = listCreatorNames(json);
    if (isNoteId(id) && editor !== undefined && !creators.includes(editor)) {
      const cause = `Note ${id} was written by ${creators.join(', ') || 'someone else'}, so ${editor} cannot change it`;
      throw new Fault('forbidden', `${cause}. Reply with a new note whose target is this one.`);
    }
    if (member.id === id && (revisions?.includes(member.revision) ?? true)) return json;
    throw new Fault('stale', `If-Match: annotation ${id} has changed since it was fetched. Fetch it again.`);
  }
}
