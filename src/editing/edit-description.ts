import type { Mark } from '../domain/annotation.ts';
import type { EditKind } from './log-entries.ts';
import { type LoggedEdit, resolveOriginal } from './undo-rules.ts';

export interface EditDescription {
  kind: EditKind;
  /** For a change of words: the mark and the expansion that they have after it. */
  mark?: Mark;
  expansion?: string;
}

/** Labels a log entry for the history. */
export function describeEdit<T extends LoggedEdit & { kind: EditKind }>(
  edit: T,
  getEdit: (id: number) => T,
): EditDescription {
  const { kind, change } = edit;
  if (edit.undoes !== null) return { kind: resolveOriginal(edit, getEdit).isUndo ? 'undo' : 'redo' };
  if (change.type !== 'words') return { kind };
  const { mark, expansion } = change.words[0] ?? {};
  // Release 1.0.0, whose targets have no text, logged a new mark or expansion as "confirm".
  const isAmbiguous = kind === 'confirm' && change.targets[0].text === undefined;
  if (isAmbiguous && (mark || expansion)) return { kind: expansion ? 'expand' : 'mark', mark, expansion };
  return { kind, mark, expansion };
}
