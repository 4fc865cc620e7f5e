export const CANVAS_STATUSES = ['queued', 'reading', 'done', 'failed', 'skipped'] as const;

export const DOCUMENT_STATUSES = ['queued', 'reading', 'done', 'failed'] as const;
export type DocumentStatus = (typeof DOCUMENT_STATUSES)[number];

/** Why a page that has an image to read is `skipped`. */
export const SKIP_REASONS = ['not-requested', 'cancelled'] as const;
export type SkipReason = (typeof SKIP_REASONS)[number];

/** Whether a page has an image to read, and no reading yet. */
export const isPageUnread = (page: { status: string; skipReason?: SkipReason; words?: number }): boolean =>
  page.words === undefined && page.status !== 'done' && (page.status !== 'skipped' || page.skipReason !== undefined);
