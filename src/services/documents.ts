import { existsSync } from 'node:fs';
import type { CharacterConfusions } from '../domain/reading.ts';
import type { SourceCanvas, SourceDocument } from '../domain/source.ts';
import type { DocumentStatus } from '../domain/status.ts';
import { createBackup } from '../store/backup.ts';
import {
  findCanvas,
  getProgress,
  getReadingFlags,
  listCharacterConfusions,
  type Progress,
  toPublishedCanvas,
} from '../store/canvases.ts';
import {
  findDocument,
  findDocumentByLocation,
  getSourceDocument,
  listDocuments,
  type StoredDocument,
} from '../store/documents.ts';
import { isKey } from '../util/keys.ts';
import type { DataDirectory } from './data-directory.ts';
import {
  buildDocumentReport,
  buildDocumentStatistics,
  type DocumentReport,
  type DocumentStatistics,
  getDocumentStatus,
  listPageWarnings,
} from './document-report.ts';

/** Whether an argument is a stored document's id. An existing path of the same form is a source. */
export const isStoredDocumentId = (input: string): boolean => isKey(input) && !existsSync(input);

/** Finds and describes stored documents. */
export class DocumentService {
  readonly #data: DataDirectory;

  constructor(data: DataDirectory) {
    this.#data = data;
  }

  /** @throws A `missing` Fault if no document has this public id. */
  find(key: string): StoredDocument {
    return findDocument(this.#data.store, key);
  }

  findByLocation(location: string): StoredDocument | undefined {
    return findDocumentByLocation(this.#data.store, location);
  }

  /** Newest first. */
  list(limit?: number, offset?: number): StoredDocument[] {
    return listDocuments(this.#data.store, limit, offset);
  }

  getReport(document: StoredDocument): DocumentReport {
    return buildDocumentReport(this.#data.store, document);
  }

  getStatistics(document: StoredDocument): DocumentStatistics {
    return buildDocumentStatistics(this.#data.store, document);
  }

  /** Read from the store, so it includes what other processes do. */
  getProgress(document: StoredDocument): { status: DocumentStatus; progress: Progress } {
    const progress = getProgress(this.#data.store, document.id);
    return { status: getDocumentStatus(progress), progress };
  }

  getSource(document: StoredDocument): SourceDocument {
    return getSourceDocument(this.#data.store, document.id);
  }

  /** @param page The page number, from 1. */
  getCanvas(document: StoredDocument, page: number): SourceCanvas {
    return toPublishedCanvas(findCanvas(this.#data.store, document, page));
  }

  getPageWarnings(document: StoredDocument, page: number): string[] {
    const canvas = findCanvas(this.#data.store, document, page);
    return listPageWarnings({ ...canvas, flags: getReadingFlags(this.#data.store, canvas) });
  }

  /** One table for each page that has been read. */
  listCharacterConfusions(document: StoredDocument): CharacterConfusions[] {
    return listCharacterConfusions(this.#data.store, document.id);
  }

  /** Copies the data directory to `destination`, which must be new or empty. */
  createBackup(destination: string): void {
    createBackup(this.#data.store, this.#data.path, destination);
  }
}
