// The operations that the editor queues, and their requests. Each becomes one batch on the server.
import type { z } from 'zod';
import type { Box } from '../../src/geometry/box.ts';
import type { EditBatch } from '../../src/http/edit-schemas.ts';
import { ApiError, appendQuery, DOCUMENT_API, DOCUMENT_IIIF, fetchJson, postJson } from '../api/client.ts';
import { type Annotation, isTextAnnotation } from '../api/types.ts';
import { type Change, type ChangeRequest, toSnapshot } from './change.ts';
import { type RebasedChange, rebaseChange } from './rebase-change.ts';

export type Batch = z.infer<typeof EditBatch>;

export type Operation =
  | { type: 'changes'; changes: Change[]; audit?: boolean }
  | { type: 'line'; page: number; box: Box; text?: string }
  | { type: 'undo'; batch: string };

export type QueuedOperation = Operation & {
  /** The key of its batch. The server applies a key once, so a request may be repeated, by any tab. */
  key: string;
  sequence: number;
  author?: string;
  /** Set while it waits for the user's decision. */
  failure?: { message: string; status: number };
  /** The conflict that the user has seen and chosen to overwrite. */
  acceptedConflict?: string;
};

export const CONFLICT_STATUS = 412;
const GONE_STATUS = 410;
const MAX_LISTED_CONFLICTS = 3;
const REQUEST_TIMEOUT_MS = 60_000;

const postOperation = (path: string, body?: object): Promise<Batch> =>
  postJson(DOCUMENT_API + path, body, AbortSignal.timeout(REQUEST_TIMEOUT_MS));

/**
 * @param getRequest Gives a change's request, with the latest revision that is known to have the same content.
 * @throws An `ApiError` with `CONFLICT_STATUS` if it would overwrite something that the user has not seen.
 */
export async function sendOperation(
  operation: QueuedOperation,
  getRequest: (change: Change) => ChangeRequest,
): Promise<Batch> {
  const { key, author } = operation;
  if (operation.type === 'undo') return postOperation(appendQuery(`/edits/${operation.batch}/undo`, { key, author }));
  if (operation.type === 'line') {
    const { page, box, text } = operation;
    return postOperation(`/canvases/${page}/lines`, { box, text, key, author });
  }
  const postChanges = (changes: ChangeRequest[]): Promise<Batch> =>
    postOperation('/edits', { changes, audit: operation.audit, key, author });
  try {
    return await postChanges(operation.changes.map(getRequest));
  } catch (error) {
    if (!(error instanceof ApiError) || ![CONFLICT_STATUS, GONE_STATUS].includes(error.status)) throw error;
  }
  const rebased = await rebaseChanges(operation.changes);
  const conflict = formatConflicts(rebased.flatMap(({ conflict }) => conflict ?? []));
  if (conflict && conflict !== operation.acceptedConflict) throw new ApiError(conflict, CONFLICT_STATUS);
  const requests = rebased.flatMap(({ requests }) => requests);
  let batch: Batch = { batch: key, items: [] };
  for (const [index, { page, ...line }] of rebased.flatMap(({ newLine }) => newLine ?? []).entries()) {
    const lineKey = index === 0 && requests.length === 0 ? key : `${key}${index}`;
    batch = await postOperation(`/canvases/${page}/lines`, { ...line, key: lineKey, author });
  }
  return requests.length > 0 ? postChanges(requests) : batch;
}

async function rebaseChanges(changes: Change[]): Promise<RebasedChange[]> {
  const rebased: RebasedChange[] = [];
  for (const [page, pageChanges] of Map.groupBy(changes, ({ target }) => target.canvasNumber)) {
    const { items } = await fetchJson<{ items: Annotation[] }>(`${DOCUMENT_IIIF}/${page}/annotations.json`);
    const snapshots = items.filter(isTextAnnotation).map(toSnapshot);
    rebased.push(...pageChanges.map((change) => rebaseChange(change, snapshots)));
  }
  return rebased;
}

function formatConflicts(conflicts: string[]): string {
  const omittedCount = conflicts.length - MAX_LISTED_CONFLICTS;
  const suffix = omittedCount > 0 ? ` ${omittedCount} more have changed.` : '';
  return conflicts.slice(0, MAX_LISTED_CONFLICTS).join(' ') + suffix;
}

const OPERATION_NOUNS: Record<ChangeRequest['op'], string> = {
  correct: 'change',
  confirm: 'confirmation of',
  delete: 'deletion of',
  join: 'join',
  move: 'move of',
  pick: 'reading',
};

/** A noun phrase without an article, such as `change “word”`. */
export function describeOperation(operation: Operation): string {
  if (operation.type === 'undo') return 'undo';
  if (operation.type === 'line') return operation.text ? `new line “${operation.text}”` : 'new line';
  const [{ request, text, target }, ...others] = operation.changes;
  const details = [
    request.expansion && `expanded to “${request.expansion}”`,
    request.mark && `marked as ${request.mark}`,
    others.length > 0 && `with ${others.length} more`,
  ].filter(Boolean);
  return `${OPERATION_NOUNS[request.op]} “${text || target.text}”${details.length > 0 ? ` (${details.join(', ')})` : ''}`;
}
