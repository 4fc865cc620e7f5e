// Applies the changes that a client requests by annotation id.
import type { Annotation } from '../domain/annotation.ts';
import { Fault } from '../domain/errors.ts';
import { listOfferedReadings } from '../domain/reading-span.ts';
import { buildLogEntries, type EditRequest, type MoveRequest } from '../editing/edit-requests.ts';
import { getVisibleRegions } from '../editing/page-elements.ts';
import type { WordRequest } from '../editing/word-requests.ts';
import { decodeId, getCanvasId } from '../store/annotation-ids.ts';
import { findAnnotation } from '../store/annotations.ts';
import type { Store } from '../store/database.ts';
import type { StoredDocument } from '../store/documents.ts';
import { type BatchResult, type EditAuthor, withEditBatch } from './edit-batch.ts';

/** A request with public ids. With `revision`, it is refused if the annotation has another revision by now. */
export type Correction = { annotation: string; revision?: string } & (
  | Exclude<WordRequest, { op: 'pick' }>
  | { op: 'pick'; reading: string }
  | (Omit<MoveRequest, 'to'> & { to: string })
);

export function applyCorrections(
  store: Store,
  document: StoredDocument,
  corrections: Correction[],
  author: EditAuthor,
): BatchResult {
  const toEditRequest = (correction: Correction): EditRequest => {
    const target = findCurrentAnnotation(store, document, correction.annotation, correction.revision);
    const annotation = decodeId(target.id);
    if (correction.op === 'pick') return { op: 'pick', annotation, ...findOfferedReading(target, correction.reading) };
    if (correction.op !== 'move') return { ...correction, annotation };
    return { ...correction, annotation, to: decodeId(findCurrentAnnotation(store, document, correction.to).id) };
  };
  return withEditBatch(store, author, (openPage) => {
    for (const request of corrections.map(toEditRequest)) {
      const page = openPage(getCanvasId(request.annotation));
      for (const entry of buildLogEntries(request, getVisibleRegions(page.state), page)) page.recordEntry(entry);
    }
  });
}

function findCurrentAnnotation(store: Store, document: StoredDocument, id: string, revision?: string): Annotation {
  const annotation = findAnnotation(store, document, id);
  if (annotation.id === id && (revision === undefined || revision === annotation.revision)) return annotation;
  const byReviewer = annotation.reviewer ? ` by ${annotation.reviewer}` : '';
  const cause = `Annotation ${id} has been changed${byReviewer} since it was fetched, and now reads "${annotation.text}"`;
  throw new Fault('stale', `${cause}. Fetch it again.`);
}

function findOfferedReading({ id, machine }: Annotation, value: string): Omit<WordRequest & { op: 'pick' }, 'op'> {
  const readings = machine?.word ? listOfferedReadings(machine.line, machine.word) : [];
  const reading = readings.find((candidate) => candidate.value === value.normalize());
  if (!reading) throw new Fault('usage', `reading "${value}" is not among the readings of annotation ${id}.`);
  return { text: reading.value, span: reading.span };
}
