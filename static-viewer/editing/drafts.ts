// Text that the user has typed and not yet saved. It survives a change of selection, tab or page, and a reload.
import { normalizeText } from '../../src/text/normalise.ts';
import { SHELL } from '../api/client.ts';
import { type ChangeBase, createTypedChange, type TypedFields } from './change.ts';
import type { Editor } from './editor.ts';
import { StoredMap } from './stored-map.ts';

/** `base` is the state in which the typing began, so that a change made elsewhere since then is a conflict. */
export interface Draft extends TypedFields {
  base: ChangeBase;
}

/** By annotation id. */
export class DraftStore extends StoredMap<Draft> {
  /** The annotation whose field is on screen. */
  visibleId?: string;

  constructor() {
    super(`dubia-draft:${SHELL.document}:`);
  }

  setVisibleId(id: string | undefined): void {
    this.visibleId = id;
    this.notify();
  }

  /** Moves a draft to the outbox. A region has no text of its own, so its draft becomes a line. */
  save(draft: Draft, editor: Editor, audit?: boolean): void {
    const { id, textGranularity, canvasNumber, box } = draft.base.target;
    if (textGranularity === 'block') editor.saveOperation({ type: 'line', page: canvasNumber, box, text: draft.text });
    else editor.saveChanges([createTypedChange(draft.base, draft)], audit);
    this.delete(id);
  }
}

/** Why a draft cannot be saved as it is. */
export function getDraftError({ base, text = base.target.text, expansion }: Draft): string | undefined {
  const isSplit = normalizeText(text).includes(' ');
  return isSplit && expansion?.trim() ? 'An expansion belongs to one word. Split the word first.' : undefined;
}
