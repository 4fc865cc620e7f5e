// What is stored of a note that a client sends.
import { Fault } from '../../domain/errors.ts';
import { ANNOTATION_CONTEXT } from './contexts.ts';
import { isJsonObject, type JsonObject, toArray } from './json.ts';
import { isAbsoluteIri } from './web-annotation.ts';

export const listCreatorNames = ({ creator }: JsonObject): string[] =>
  toArray(creator).flatMap((agent) => (isJsonObject(agent) && typeof agent.name === 'string' ? agent.name : []));

/** The id that the note came with is kept in `via`. `editor` is the name on the caller's token. */
export function buildNewNote({ id, ...note }: JsonObject, editor?: string): JsonObject {
  const via = [...new Set([...toArray(note.via), ...(isAbsoluteIri(id) ? [id] : [])])];
  const defaults = { '@context': ANNOTATION_CONTEXT, created: new Date().toISOString() };
  return { ...defaults, ...attributeNote(note, editor), via: via.length > 1 ? via : via[0] };
}

export function buildReplacementNote(current: JsonObject, { id, ...note }: JsonObject, editor?: string): JsonObject {
  for (const key of ['canonical', 'via']) {
    if (key in current && key in note && String(toArray(current[key])) !== String(toArray(note[key]))) {
      throw new Fault('conflict', `${key} cannot be changed once it is set: it must stay ${current[key]}.`);
    }
  }
  const { canonical, via, creator } = current;
  const defaults = { '@context': ANNOTATION_CONTEXT, canonical, via, creator };
  return { ...defaults, ...attributeNote(note, editor), modified: new Date().toISOString() };
}

/** Makes `editor` the creator of the note, and of each body that names a creator. */
function attributeNote(note: JsonObject, editor?: string): JsonObject {
  if (editor === undefined) return note;
  const creator = { type: 'Person', name: editor };
  const body =
    note.body && JSON.parse(JSON.stringify(note.body), (key, value) => (key === 'creator' ? creator : value));
  return { ...note, creator, ...(body !== undefined && { body }) };
}
