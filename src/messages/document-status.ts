import type { SkipReason } from '../domain/status.ts';

export const SKIP_MESSAGES: Record<SkipReason, string> = {
  'not-requested': 'Not among the pages asked for.',
  cancelled: 'Cancelled.',
};

export const UNPLACED_EDITS_WARNING =
  'The new reading has no place for some corrections. Their words are kept and flagged "unplaced"; a change of order is in the history only.';

export const UNFAMILIAR_DOCUMENT_WARNING =
  'Most of this document is unlike the writing that the model knows. Do not rely on the text.';

export const formatOrphanedEditsWarning = (count: number): string =>
  `${count} edits or notes are on pages that the source no longer has. They are kept, and return with the pages.`;
