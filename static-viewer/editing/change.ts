// A change to one annotation, with the state that the user saw when making it.
import type { z } from 'zod';
import type { Box } from '../../src/geometry/box.ts';
import type { EditChange } from '../../src/http/edit-schemas.ts';
import { normalizeText } from '../../src/text/normalise.ts';
import { type Annotation, getBox, type Reading } from '../api/types.ts';

type ChangeInput = z.input<typeof EditChange>;
type FieldsOf<Op> = Partial<Omit<Extract<ChangeInput, { op: Op }>, 'op'>>;

/** An element of the `changes` of the edits route. */
export type ChangeRequest = Pick<ChangeInput, 'op' | 'annotation'> &
  FieldsOf<'correct'> &
  FieldsOf<'pick'> &
  FieldsOf<'move'>;
type ChangeFields = Partial<Omit<ChangeRequest, 'op' | 'annotation'>>;

/** The fields of an annotation that conflict detection needs. It is small enough to store. */
export interface Snapshot
  extends Pick<
    Annotation,
    'id' | 'revision' | 'modified' | 'canvasNumber' | 'textGranularity' | 'containedIn' | 'mark' | 'expansion'
  > {
  text: string;
  box: Box;
}

/** What the user saw: the annotation and, for a word, the words of its line if they were loaded. */
export interface ChangeBase {
  target: Snapshot;
  lineWords: Snapshot[];
}

export interface Change extends ChangeBase {
  request: ChangeRequest;
  /** The annotations whose text `text` replaces. A join, or a reading with a span, has several. */
  replaced: Snapshot[];
  text: string;
}

export function toSnapshot(annotation: Annotation): Snapshot {
  const { id, revision, modified, canvasNumber, textGranularity, containedIn, mark, expansion } = annotation;
  const content = { mark, expansion, text: annotation.body.value, box: getBox(annotation) };
  return { id, revision, modified, canvasNumber, textGranularity, containedIn, ...content };
}

export const toChangeBase = (annotation: Annotation, lineWords: Annotation[] = []): ChangeBase => ({
  target: toSnapshot(annotation),
  lineWords: lineWords.map(toSnapshot),
});

export const joinTexts = (snapshots: Snapshot[], separator = ' '): string =>
  snapshots.map(({ text }) => text).join(separator);

function sliceAroundTarget({ target, lineWords }: ChangeBase, before: number, after: number): Snapshot[] {
  const index = lineWords.findIndex(({ id }) => id === target.id);
  return index < 0 ? [target] : lineWords.slice(Math.max(0, index - before), index + after + 1);
}

export function createChange(base: ChangeBase, op: ChangeRequest['op'], fields: ChangeFields = {}): Change {
  const { target, lineWords } = base;
  const replaced = op === 'join' ? sliceAroundTarget(base, 0, 1) : [target];
  const text = op === 'delete' ? '' : (fields.text ?? fields.reading ?? joinTexts(replaced, ''));
  const request = { op, annotation: target.id, revision: target.revision, ...fields };
  return { target, lineWords, request, replaced, text };
}

export function createPickChange(base: ChangeBase, { value, span }: Reading): Change {
  const change = createChange(base, 'pick', { reading: value });
  const spanWords = span ? sliceAroundTarget(base, span.before, span.after) : [];
  return joinTexts(spanWords) === span?.text ? { ...change, replaced: spanWords } : change;
}

/** The fields that the user has typed in. */
export interface TypedFields {
  text?: string;
  expansion?: string;
}

/** Empty text deletes the annotation, and unchanged fields confirm it. */
export function createTypedChange(base: ChangeBase, typed: TypedFields): Change {
  const text = normalizeText(typed.text ?? base.target.text);
  if (!text) return createChange(base, 'delete');
  const fields = toChangeFields(base, typed);
  return createChange(base, Object.keys(fields).length > 0 ? 'correct' : 'confirm', fields);
}

/** The typed fields that differ from the annotation's. */
export function toChangeFields({ target }: ChangeBase, typed: TypedFields): ChangeFields {
  const text = normalizeText(typed.text ?? '');
  const expansion = normalizeText(typed.expansion ?? target.expansion ?? '');
  return {
    ...(text && text !== target.text && { text }),
    ...(expansion !== (target.expansion ?? '') && { expansion: expansion || null }),
  };
}
