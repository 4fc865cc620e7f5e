import type { Change } from '../change.ts';
import type { DeriveId } from '../id-registry.ts';
import type { EditAttribution, PageState } from '../page-elements.ts';
import type { ApplyContext } from './apply-context.ts';
import { applyDismissChange, applyMoveChange } from './layout-change.ts';
import { applyLineChange } from './line-change.ts';
import { applyWordsChange } from './words-change.ts';

export interface Edit extends EditAttribution {
  change: Change;
  /** The first of the `countReservedIds(change)` annotation ids that were reserved for this edit. */
  firstReservedId: number;
}

const APPLY_FUNCTIONS: { [Type in Change['type']]: (change: Change & { type: Type }, context: ApplyContext) => void } =
  {
    words: applyWordsChange,
    line: applyLineChange,
    move: applyMoveChange,
    dismiss: applyDismissChange,
  };

/** Modifies `state`, which must be based on the reading that the edit was made on. */
export function applyEdit(state: PageState, { id, author, change, firstReservedId }: Edit, deriveId: DeriveId): void {
  let nextReservedId = firstReservedId;
  const applyChange = APPLY_FUNCTIONS[change.type] as (change: Change, context: ApplyContext) => void;
  applyChange(change, { state, attribution: { id, author }, takeReservedId: () => nextReservedId++, deriveId });
}
