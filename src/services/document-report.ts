import { isAbsolute, sep } from 'node:path';
import { CONFIDENCE_BANDS } from '../domain/confidence-bands.ts';
import type { DocumentStatus, SkipReason } from '../domain/status.ts';
import { adjustToReview, type DocumentTotals, sumStatistics } from '../editing/page-statistics.ts';
import type { Size } from '../geometry/box.ts';
import {
  formatOrphanedEditsWarning,
  SKIP_MESSAGES,
  UNFAMILIAR_DOCUMENT_WARNING,
  UNPLACED_EDITS_WARNING,
} from '../messages/document-status.ts';
import { formatPageFlags } from '../messages/page-warnings.ts';
import { type ErrorEstimate, estimateErrorRate } from '../recognition/confidence/error-estimate.ts';
import {
  type CanvasState,
  type CanvasStatus,
  getProgress,
  listCanvasStates,
  type Progress,
} from '../store/canvases.ts';
import { type Store, withReadTransaction } from '../store/database.ts';
import type { StoredDocument } from '../store/documents.ts';
import { computeAuditCounts, countEditsAndNotes } from '../store/edit-history.ts';
import { computeWilsonInterval, round } from '../util/numbers.ts';

export interface CanvasReport extends Partial<ErrorEstimate>, Size {
  number: number;
  label: string;
  status: CanvasStatus;
  error?: string;
  skipReason?: SkipReason;
  model?: string;
  words?: number;
  warnings?: string[];
}

export interface DocumentReport extends Partial<ErrorEstimate> {
  id: string;
  label: string;
  source: string;
  created: string;
  status: DocumentStatus;
  progress: Progress;
  words: number;
  warnings: string[];
  canvases: CanvasReport[];
}

/** A document has failed only if none of its pages could be read. */
export function getDocumentStatus({ queued, reading, done, failed }: Progress): DocumentStatus {
  if (queued + reading === 0) return failed > 0 && done === 0 ? 'failed' : 'done';
  return reading + done + failed > 0 ? 'reading' : 'queued';
}

const sumPageStatistics = (states: CanvasState[]): DocumentTotals =>
  sumStatistics(states.flatMap((state) => state.tally ?? []));

/** A document's progress, estimated error rate and warnings, in total and for each page. */
export function buildDocumentReport(store: Store, document: StoredDocument): DocumentReport {
  return withReadTransaction(store, () => {
    const states = listAdjustedStates(store, document);
    const progress = getProgress(store, document.id);
    const total = sumPageStatistics(states);
    // The directory of an upload means nothing to the person who sent the files.
    const shortenPaths = (message: string): string =>
      isAbsolute(document.location) ? message.replaceAll(document.location + sep, '') : message;
    return {
      id: document.key,
      label: document.label,
      source: document.location,
      created: document.created.toISOString(),
      status: getDocumentStatus(progress),
      progress,
      words: total.words,
      ...estimateErrorRate(total),
      warnings: [
        ...document.warnings.map(shortenPaths),
        ...listDocumentWarnings(states, countEditsAndNotes(store, document.id, true)),
      ],
      canvases: states.map((state) => buildCanvasReport({ ...state, error: state.error && shortenPaths(state.error) })),
    };
  });
}

function buildCanvasReport(state: CanvasState): CanvasReport {
  const { number, label, width, height, status, error, skipReason, tally: statistics } = state;
  const warnings = listPageWarnings(state);
  return {
    number: number as number,
    label,
    width,
    height,
    status,
    error: skipReason ? SKIP_MESSAGES[skipReason] : (error ?? undefined),
    skipReason: skipReason ?? undefined,
    model: state.model ?? undefined,
    words: statistics?.words,
    ...(statistics && estimateErrorRate(statistics)),
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

export function listPageWarnings({
  warnings,
  flags,
  tally,
}: Pick<CanvasState, 'warnings' | 'flags' | 'tally'>): string[] {
  return [...warnings, ...formatPageFlags(flags ?? []), ...(tally?.unplaced ? [UNPLACED_EDITS_WARNING] : [])];
}

/** @param orphanedCount The number of edits and notes on pages that the source no longer has. */
function listDocumentWarnings(states: CanvasState[], orphanedCount: number): string[] {
  const pagesWithText = states.filter((state) => state.tally?.words);
  const unfamiliarCount = pagesWithText.filter((state) => state.flags?.includes('unfamiliar')).length;
  return [
    unfamiliarCount > pagesWithText.length / 2 && UNFAMILIAR_DOCUMENT_WARNING,
    orphanedCount > 0 && formatOrphanedEditsWarning(orphanedCount),
  ].filter((warning) => warning !== false);
}

export interface DocumentStatistics extends Partial<ErrorEstimate> {
  words: number;
  review: { unreviewed: number; confirmed: number; corrected: number; illegible: number };
  /** The unreviewed words in each band. */
  bands: Record<string, number>;
  /** The expected number of words that are still wrong. */
  remainingErrors: number;
  /** The randomly sampled words that people have checked, the wrong ones, and a 95% interval of the error rate. */
  audit: { checked: number; wrong: number; interval?: number[] };
}

export function buildDocumentStatistics(store: Store, document: StoredDocument): DocumentStatistics {
  const [total, audit] = withReadTransaction(
    store,
    () => [sumPageStatistics(listAdjustedStates(store, document)), computeAuditCounts(store, document.id)] as const,
  );
  const { words, confirmed, corrected, illegible } = total;
  const interval =
    audit.checked > 0 ? computeWilsonInterval(audit.wrong, audit.checked).map((bound) => round(bound, 4)) : undefined;
  return {
    words,
    ...estimateErrorRate(total),
    review: { unreviewed: words - confirmed - corrected - illegible, confirmed, corrected, illegible },
    bands: Object.fromEntries(CONFIDENCE_BANDS.map(({ name }, i) => [name, total.bands[i]])),
    remainingErrors: round(total.wrongWords - illegible, 1),
    audit: { ...audit, interval },
  };
}

/** The document's pages, with error estimates that take its reviewed words into account. */
function listAdjustedStates(store: Store, document: StoredDocument): CanvasState[] {
  const states = listCanvasStates(store, document.id);
  const adjusted = adjustToReview(states.flatMap((state) => state.tally ?? [])).values();
  return states.map((state) => (state.tally ? { ...state, tally: adjusted.next().value ?? state.tally } : state));
}
