import { useLayoutEffect } from 'preact/hooks';
import { useDocumentContext } from '../document/document-context.ts';
import { useObservable } from '../widgets/observable.ts';
import {
  type Change,
  type ChangeBase,
  type ChangeRequest,
  createChange,
  type TypedFields,
  toChangeFields,
} from './change.ts';
import { getDraftError } from './drafts.ts';
import { handleUndoKey } from './editor.ts';

export interface DraftControls {
  text: string;
  expansion: string;
  isDirty: boolean;
  error?: string;
  submitLabel: string;
  update(fields: TypedFields): void;
  /** Saves the draft or, if there is none, confirms the annotation. Returns false if `error` prevents it. */
  submit(audit?: boolean): boolean;
  /** Saves a mark together with what has been typed. */
  submitMark(mark: ChangeRequest['mark'], audit?: boolean): void;
  /** Saves a picked reading in place of the typed text. A typed expansion is saved with it. */
  submitPick(change: Change, audit?: boolean): void;
  /** In a field without a draft, Ctrl-Z undoes the last edit. With one, the browser undoes the typing. */
  handleKeyDown(event: KeyboardEvent): void;
}

/** @param currentBase The annotation as it is displayed. */
export function useDraft(currentBase: ChangeBase): DraftControls {
  const { editor, drafts } = useDocumentContext();
  const { id } = currentBase.target;
  const storedDraft = useObservable(drafts).get(id);
  useLayoutEffect(() => {
    drafts.setVisibleId(id);
    return () => void (drafts.visibleId === id && drafts.setVisibleId(undefined));
  }, [id]);
  const draft = storedDraft ?? { base: currentBase };
  const { base, text = base.target.text, expansion = base.target.expansion ?? '' } = draft;
  const error = getDraftError(draft);
  return {
    text,
    expansion,
    error,
    isDirty: storedDraft !== undefined,
    submitLabel: !storedDraft ? 'Confirm' : text.trim() ? 'Save' : 'Delete',
    update(fields) {
      const next = { ...draft, text, expansion: draft.expansion, ...fields };
      const isUnchanged =
        next.text === base.target.text && (next.expansion ?? expansion) === (base.target.expansion ?? '');
      if (isUnchanged) drafts.delete(id);
      else drafts.set(id, next);
    },
    submit(audit) {
      if (!error) drafts.save(draft, editor, audit);
      return !error;
    },
    submitMark(mark, audit) {
      if (error) return;
      editor.saveChanges([createChange(base, 'correct', { ...toChangeFields(base, draft), mark })], audit);
      drafts.delete(id);
    },
    submitPick(change, audit) {
      editor.saveChanges([change], audit);
      drafts.delete(id);
      const fields = toChangeFields(currentBase, { expansion: draft.expansion });
      if (fields.expansion === undefined) return;
      const pickedBase = { ...currentBase, target: { ...currentBase.target, text: change.text } };
      editor.saveChanges([createChange(pickedBase, 'correct', fields)]);
    },
    handleKeyDown: (event) => void (!storedDraft && handleUndoKey(event, editor)),
  };
}
