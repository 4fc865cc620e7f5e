// Queues the user's edits, and keeps the undo and redo stacks.
import { type Annotation, getShortId } from '../api/types.ts';
import { Observable } from '../widgets/observable.ts';
import type { Change, ChangeRequest } from './change.ts';
import {
  type Batch,
  CONFLICT_STATUS,
  describeOperation,
  type Operation,
  type QueuedOperation,
  sendOperation,
} from './operation.ts';
import { Outbox } from './outbox.ts';
import { createOverlay, type Overlay, type OverlayEntry } from './overlay.ts';

/** An edit that was made in this tab, or left in the outbox. */
interface EditRecord extends OverlayEntry {
  operation: QueuedOperation;
  /** The batch that the next undo or redo reverts: the edit's own, or that of its last undo or redo. */
  lastBatchKey: string;
  isUndone?: boolean;
}

export interface EditEvent {
  type: 'undo' | 'redo' | 'draw';
  description: string;
  page?: number;
  shortId?: string;
}

export class Editor extends Observable {
  /** Counts the operations that have left the outbox or failed, after which fetched data may be stale. */
  settledCount = 0;
  /** The most recent operation that the screen should reveal. */
  lastEvent?: EditEvent;
  overlay: Overlay = (annotation) => annotation;
  readonly outbox: Outbox;
  readonly #records = new Map<string, EditRecord>();
  readonly #undoStack: EditRecord[] = [];
  readonly #redoStack: EditRecord[] = [];
  /** The annotations in the responses to this tab's edits. */
  readonly #savedAnnotations = new Map<string, Annotation>();
  #pendingKeys = new Set<string>();

  constructor() {
    super();
    this.outbox = new Outbox({
      send: (operation) => sendOperation(operation, (change) => this.#getRequest(change)),
      onSaved: (operation, batch) => this.#handleSaved(operation, batch),
    });
    this.#restoreRecords();
    this.outbox.subscribe(() => this.#handleOutboxChange());
    this.#handleOutboxChange();
    void this.outbox.flush();
  }

  get pendingCount(): number {
    return this.#pendingKeys.size;
  }

  get canUndo(): boolean {
    return this.#undoStack.length > 0;
  }

  get canRedo(): boolean {
    return this.#redoStack.length > 0;
  }

  saveChanges(changes: Change[], audit?: boolean): void {
    this.saveOperation({ type: 'changes', changes, audit });
  }

  saveOperation(operation: Operation): void {
    this.#addRecord(this.outbox.enqueue(operation));
    this.#redoStack.length = 0;
    this.lastEvent = undefined;
    this.#handleOutboxChange();
  }

  undo(): void {
    this.#revertLast('undo', this.#undoStack, this.#redoStack);
  }

  redo(): void {
    this.#revertLast('redo', this.#redoStack, this.#undoStack);
  }

  /** Sends a failed operation again. After a conflict, it then overwrites what the failure described. */
  retry({ failure, ...operation }: QueuedOperation): void {
    const acceptedConflict = failure?.status === CONFLICT_STATUS ? failure.message : undefined;
    this.outbox.set(operation.key, { ...operation, acceptedConflict });
    void this.outbox.flush();
  }

  /** Drops a failed operation, and the queued undos and redos of it. */
  discard(key: string): void {
    for (const record of this.#records.values()) {
      if (record.operation.key !== key && record.lastBatchKey !== key) continue;
      this.#records.delete(record.operation.key);
      for (const stack of [this.#undoStack, this.#redoStack])
        if (stack.includes(record)) stack.splice(stack.indexOf(record), 1);
    }
    const dependent = this.#findUndoOf(key);
    if (dependent) this.discard(dependent.key);
    this.outbox.delete(key);
  }

  #findUndoOf(key: string): QueuedOperation | undefined {
    return this.outbox.listValues().find((operation) => operation.type === 'undo' && operation.batch === key);
  }

  #addRecord(operation: QueuedOperation): void {
    const changes = operation.type === 'changes' ? operation.changes : [];
    const record = { operation, changes, lastBatchKey: operation.key };
    this.#records.set(operation.key, record);
    this.#undoStack.push(record);
  }

  /** Rebuilds the stacks from the operations that an earlier visit left in the outbox. */
  #restoreRecords(): void {
    for (const operation of this.outbox.listOperations()) {
      const batch = operation.type === 'undo' && operation.batch;
      const record = this.#records.values().find(({ lastBatchKey }) => lastBatchKey === batch);
      if (record) Object.assign(record, { lastBatchKey: operation.key, isUndone: !record.isUndone });
      else this.#addRecord(operation);
    }
    const activeRecords = this.#undoStack.filter(({ isUndone }) => !isUndone);
    this.#undoStack.splice(0, Number.POSITIVE_INFINITY, ...activeRecords);
  }

  #revertLast(type: 'undo' | 'redo', source: EditRecord[], destination: EditRecord[]): void {
    const record = source.pop();
    if (!record) return;
    const { operation, changes, lastBatchKey } = record;
    const target = changes.at(0)?.target;
    const page = operation.type === 'line' ? operation.page : target?.canvasNumber;
    this.lastEvent = {
      type,
      description: describeOperation(operation),
      page,
      shortId: target && getShortId(target.id),
    };
    if (this.outbox.get(operation.key)?.failure) {
      this.discard(operation.key);
      return;
    }
    record.isUndone = type === 'undo';
    destination.push(record);
    record.lastBatchKey = this.outbox.enqueue({ type: 'undo', batch: lastBatchKey }).key;
  }

  /** Uses the revision from this tab's previous edit of the annotation, if the user saw that content. */
  #getRequest({ request, target }: Change): ChangeRequest {
    const saved = this.#savedAnnotations.get(target.id);
    const isSameContent =
      saved?.body.value === target.text && saved.mark === target.mark && saved.expansion === target.expansion;
    return isSameContent && saved.modified > target.modified ? { ...request, revision: saved.revision } : request;
  }

  #handleSaved(operation: QueuedOperation, { items }: Batch): void {
    for (const item of items) this.#savedAnnotations.set(item.id, item);
    const record = this.#records.get(operation.key);
    if (record) record.savedTimes = new Map(items.map((item) => [item.canvasNumber, item.modified]));
    const line = operation.type === 'line' && items.find((item) => item.flags?.includes('drawn'));
    if (!line) return;
    const description = describeOperation(operation);
    this.lastEvent = { type: 'draw', description, page: line.canvasNumber, shortId: getShortId(line.id) };
  }

  #handleOutboxChange(): void {
    const undoneFailure = this.outbox.listValues().find(({ key, failure }) => failure && this.#findUndoOf(key));
    if (undoneFailure && this.#records.get(undoneFailure.key)?.isUndone) {
      this.discard(undoneFailure.key);
      return;
    }
    const pendingKeys = new Set(this.outbox.listPending().map(({ key }) => key));
    const settledKeys = [...this.#pendingKeys.difference(pendingKeys)];
    this.settledCount += settledKeys.length;
    if (settledKeys.some((key) => this.outbox.get(key)?.failure)) this.lastEvent = undefined;
    this.#pendingKeys = pendingKeys;
    // If another tab has saved or discarded an edit, only fetched data shows which.
    const isInEffect = ({ operation, isUndone, savedTimes }: EditRecord): boolean =>
      !isUndone && (savedTimes !== undefined || pendingKeys.has(operation.key));
    this.overlay = createOverlay([...this.#records.values().filter(isInEffect)]);
    this.notify();
  }
}

/** Ctrl-Z undoes, and Ctrl-Shift-Z redoes. */
export function handleUndoKey(event: KeyboardEvent, editor: Editor): void {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== 'z') return;
  event.preventDefault();
  if (event.shiftKey) editor.redo();
  else editor.undo();
}
