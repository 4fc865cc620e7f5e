// The queue of pages to read, which is the `status`, `job`, `owner` and `priority` columns of `canvases`.
import { and, asc, count, desc, eq, inArray, isNotNull, isNull, notInArray, or, type SQL, sql } from 'drizzle-orm';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import type { ReadingConfig } from '../domain/settings.ts';
import type { SourceCanvas } from '../domain/source.ts';
import { whereCanvasInSource } from './canvases.ts';
import { type Store, toSqlList, tryWriteTransaction, withWriteTransaction } from './database.ts';
import { canvases, documents } from './schema.ts';

/** A page that one process has taken from the queue. */
export interface Claim {
  /** The canvas's row id. */
  id: number;
  owner: string;
  /** Tells this claim from earlier and later claims of the same canvas by the same owner. */
  claimCount: number;
  document: number;
  /** The document's public id. */
  key: string;
  /** The location of the document's source. */
  location: string;
  number: number;
  canvas: SourceCanvas;
  job: ReadingConfig;
  priority: number;
}

const QUEUED = { status: 'queued', owner: null, error: null, skipReason: null } as const;
const isPending = inArray(canvases.status, ['queued', 'reading']);

function updateCanvases(store: Store, values: Partial<typeof canvases.$inferInsert>, condition: SQL | undefined): void {
  withWriteTransaction(store, () => store.update(canvases).set(values).where(condition).run());
}

/** Queues pages, whatever their status. A claim on one of them ends. */
export function enqueuePages(store: Store, documentId: number, pageNumbers: number[], job: ReadingConfig): void {
  const requested = and(eq(canvases.document, documentId), inArray(canvases.number, toSqlList(pageNumbers)));
  withWriteTransaction(store, () => {
    updateCanvases(store, { ...QUEUED, job }, requested);
    const queuedCount = getQueueLengths(store).queued;
    if (queuedCount <= LIMITS.queuedPages) return;
    throw new Fault(
      'limit',
      `That would queue ${queuedCount} pages, and the limit is ${LIMITS.queuedPages}. Add it when more are read.`,
    );
  });
}

/** Queues the failed and the cancelled pages, with the jobs that they had. */
export function requeueUnfinishedPages(store: Store, documentId: number): void {
  const isCancelled = and(eq(canvases.skipReason, 'cancelled'), isNotNull(canvases.job));
  updateCanvases(store, QUEUED, and(whereCanvasInSource(documentId), or(eq(canvases.status, 'failed'), isCancelled)));
}

/** Removes a document's pending pages from the queue. A page that was read before keeps that reading. */
export function cancelPages(store: Store, documentId: number): void {
  const pending = and(eq(canvases.document, documentId), isPending);
  withWriteTransaction(store, () => {
    updateCanvases(store, { status: 'done', owner: null, job: null }, and(pending, isNotNull(canvases.reading)));
    updateCanvases(
      store,
      { status: 'skipped', owner: null, skipReason: 'cancelled' },
      and(pending, isNull(canvases.reading)),
    );
  });
}

/** Moves a queued page to the front. Viewing a page causes this, so it is skipped rather than wait for a lock. */
export function prioritizePage(store: Store, canvasId: number): void {
  tryWriteTransaction(store, () => updateCanvases(store, { priority: Date.now() }, eq(canvases.id, canvasId)));
}

/**
 * Claims the next queued page of a document that is in `only`, if that is given, and not in `except`. It returns
 * `undefined` if there is none, or if another process holds the write lock.
 */
export function claimNextPage(
  store: Store,
  owner: string,
  { only, except }: { only?: number[]; except: number[] },
): Claim | undefined {
  const { id, document, number, source, job, status, priority, claimCount } = canvases;
  const { key, location } = documents;
  const nextPage = store
    .select({ id, document, number, canvas: source, job, priority, claimCount, key, location })
    .from(canvases)
    .innerJoin(documents, eq(documents.id, document))
    // The unary plus keeps SQLite on the index `canvases_queue`, which needs no sorting.
    .where(and(eq(status, 'queued'), only && inArray(sql`+${document}`, toSqlList(only)), notInArray(document, except)))
    .orderBy(desc(priority), asc(document), asc(number))
    .limit(1);
  // An idle server polls often, and this first read takes no lock.
  if (!nextPage.get()) return undefined;
  return tryWriteTransaction(store, () => {
    const page = nextPage.get();
    if (!page) return undefined;
    const claimed = { owner, claimCount: page.claimCount + 1 };
    updateCanvases(store, { ...claimed, status: 'reading', priority: 0 }, eq(id, page.id));
    return { ...page, ...claimed } as Claim;
  })?.result;
}

/** Matches a claim's canvas unless it has since been cancelled, deleted or queued again. */
export const whereClaimHeld = (claim: Claim): SQL | undefined =>
  and(eq(canvases.id, claim.id), eq(canvases.owner, claim.owner), eq(canvases.claimCount, claim.claimCount));

export const isClaimHeld = (store: Store, claim: Claim): boolean =>
  store.select({ id: canvases.id }).from(canvases).where(whereClaimHeld(claim)).get() !== undefined;

export function failClaim(store: Store, claim: Claim, error: string): void {
  updateCanvases(store, { status: 'failed', owner: null, error }, whereClaimHeld(claim));
}

export function listClaimOwners(store: Store): string[] {
  const rows = store
    .selectDistinct({ owner: canvases.owner })
    .from(canvases)
    .where(eq(canvases.status, 'reading'))
    .all();
  return rows.map((row) => row.owner as string);
}

/** Returns an owner's pages to the queue. */
export function releaseClaims(store: Store, owner: string): void {
  updateCanvases(store, QUEUED, and(eq(canvases.status, 'reading'), eq(canvases.owner, owner)));
}

const countCanvases = (store: Store, condition: SQL | undefined): number =>
  store.select({ rowCount: count() }).from(canvases).where(condition).all()[0].rowCount;

/** The number of these documents' pages that are queued or being read. */
export function countPendingPages(store: Store, documentIds: number[]): number {
  return countCanvases(store, and(inArray(canvases.document, toSqlList(documentIds)), isPending));
}

/** The number of pages that are queued for, or being read by, the reader with this name. */
export function countPendingPagesOfReader(store: Store, name: string): number {
  const hasReader = sql`exists (select 1 from json_each(${canvases.job}, '$.readers') where value ->> 'name' = ${name})`;
  return countCanvases(store, and(isPending, hasReader));
}

export function getQueueLengths(store: Store): Record<'queued' | 'reading', number> {
  return {
    queued: countCanvases(store, eq(canvases.status, 'queued')),
    reading: countCanvases(store, eq(canvases.status, 'reading')),
  };
}
