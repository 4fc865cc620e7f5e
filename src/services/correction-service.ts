import { Fault } from '../domain/errors.ts';
import { selectPages } from '../domain/page-ranges.ts';
import type { Settings } from '../domain/settings.ts';
import type { Transcript } from '../domain/transcript.ts';
import type { MergeOptions } from '../editing/import/merge-types.ts';
import type { Fetcher } from '../net/fetcher.ts';
import { findGroundTruth, type SkippedFile } from '../sources/ground-truth.ts';
import { assertAnnotationIdExists } from '../store/annotations.ts';
import type { Store } from '../store/database.ts';
import { getSourceDocument, type StoredDocument } from '../store/documents.ts';
import { type HistoryItem, listAnnotationHistory, listDocumentHistory } from '../store/edit-history.ts';
import type { QueueRunner } from '../workers/queue-runner.ts';
import { applyCorrections, type Correction } from './corrections.ts';
import { type DrawnLine, drawLine } from './drawn-lines.ts';
import { type BatchResult, type EditAuthor, undoBatch } from './edit-batch.ts';
import type { ModelService } from './models.ts';
import { type ImportResult, importTranscripts } from './transcript-import.ts';

interface Dependencies {
  store: Store;
  fetcher: Fetcher;
  runner: QueueRunner;
  models: ModelService;
  defaultSettings: Settings;
}

/** Records people's edits of the transcription. Each call is one batch, which is applied and undone as a unit. */
export class CorrectionService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  applyCorrections(document: StoredDocument, corrections: Correction[], author: EditAuthor): BatchResult {
    return applyCorrections(this.#dependencies.store, document, corrections, author);
  }

  undoBatch(document: StoredDocument, batch: string, author: string, key?: string): BatchResult {
    return undoBatch(this.#dependencies.store, document, batch, author, key);
  }

  drawLine(document: StoredDocument, line: DrawnLine, author: EditAuthor): Promise<BatchResult> {
    return drawLine(this.#dependencies, document, line, author);
  }

  /** @param transcripts By page number. */
  importTranscripts(
    document: StoredDocument,
    transcripts: Map<number, Transcript>,
    options: EditAuthor & MergeOptions,
  ): ImportResult {
    return importTranscripts(this.#dependencies.store, document, transcripts, options);
  }

  /** Imports an ALTO or PAGE file, or a directory with one for each page. */
  async importPath(
    document: StoredDocument,
    path: string,
    options: EditAuthor & MergeOptions & { pages?: string },
  ): Promise<ImportResult & { fileCount: number; skippedFiles: SkippedFile[] }> {
    const { store, fetcher } = this.#dependencies;
    const source = getSourceDocument(store, document.id);
    const { pages, skippedFiles } = await findGroundTruth(source, selectPages(source, options.pages), path, fetcher);
    const transcripts = new Map(
      [...pages].filter((entry): entry is [number, Transcript] => typeof entry[1] !== 'string'),
    );
    if (transcripts.size === 0) {
      const advice = "Name each after its image, its page's label or its number";
      throw new Fault('input', `${path} holds no ALTO or PAGE file for "${document.label}". ${advice}.`);
    }
    return { ...this.importTranscripts(document, transcripts, options), fileCount: transcripts.size, skippedFiles };
  }

  /** Newest first, from the edit before `beforeId`. */
  listDocumentHistory(document: StoredDocument, limit: number, beforeId?: number): HistoryItem[] {
    return listDocumentHistory(this.#dependencies.store, document.id, limit, beforeId);
  }

  /** The edits of an annotation or, for a line, of its words; newest first. */
  listAnnotationHistory(document: StoredDocument, annotationId: string): HistoryItem[] {
    assertAnnotationIdExists(this.#dependencies.store, document, annotationId);
    return listAnnotationHistory(this.#dependencies.store, annotationId);
  }
}
