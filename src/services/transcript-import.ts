import type { Transcript, TranscriptOmission } from '../domain/transcript.ts';
import type { MergeConflict, MergeOptions } from '../editing/import/merge-types.ts';
import { toCanvasLines } from '../editing/import/transcript-diff.ts';
import { mergeTranscript } from '../editing/import/transcript-merge.ts';
import { fitTranscript } from '../recognition/supplied-lines/fit-transcript.ts';
import { listPageAnnotations } from '../store/annotations.ts';
import { findCanvas } from '../store/canvases.ts';
import type { Store } from '../store/database.ts';
import type { StoredDocument } from '../store/documents.ts';
import { type BatchResult, type EditAuthor, withEditBatch } from './edit-batch.ts';
import { isExportOfDocument, loadExportedRegions } from './page-version.ts';
import { fitForeignTranscript } from './transcript-fitting.ts';

export interface ImportResult extends BatchResult {
  edits: number;
  conflicts: (MergeConflict & { page: number })[];
  omissions: (TranscriptOmission & { page: number })[];
}

/** Records what ALTO or PAGE files, keyed by page number, change in the pages that they were exported from. */
export function importTranscripts(
  store: Store,
  document: StoredDocument,
  transcripts: Map<number, Transcript>,
  options: EditAuthor & MergeOptions,
): ImportResult {
  const conflicts: ImportResult['conflicts'] = [];
  const omissions: ImportResult['omissions'] = [];
  const { batch, changedIds, editCount } = withEditBatch(store, options, (openPage) => {
    for (const [pageNumber, transcript] of transcripts) {
      const page = openPage(findCanvas(store, document, pageNumber).id);
      const origin = { version: transcript.version, lineIds: transcript.lines.flatMap(({ id }) => id ?? []) };
      // An export fits its page, whatever a later reading found there.
      const fitted = isExportOfDocument(store, page.storedCanvas, origin)
        ? fitTranscript(transcript, page.canvas, [])
        : fitForeignTranscript(transcript, page.canvas, listPageAnnotations(store, page.storedCanvas));
      omissions.push(...fitted.omissions.map((omission) => ({ page: pageNumber, ...omission })));
      const fileLines = toCanvasLines(fitted, page.canvas);
      const base = loadExportedRegions(store, page.storedCanvas, fileLines, origin);
      for (const conflict of mergeTranscript(fileLines, base, page, options))
        conflicts.push({ page: pageNumber, ...conflict });
    }
  });
  return { batch, changedIds, edits: editCount, conflicts, omissions };
}
