// Lists everything that the user has typed or decided and that is not yet on the server.
import type { JSX } from 'preact';
import { connection } from '../api/connection.ts';
import { getShortId } from '../api/types.ts';
import { getPageLabel, useDocumentContext } from '../document/document-context.ts';
import { Button, Form } from '../widgets/controls.tsx';
import { useObservable } from '../widgets/observable.ts';
import { TextField } from '../widgets/TextField.tsx';
import { type Draft, getDraftError } from './drafts.ts';
import { CONFLICT_STATUS, describeOperation, type QueuedOperation } from './operation.ts';

const UNREADABLE_BOX_STATUS = 422;

export function EditNotices({ onShowDraft }: { onShowDraft(): void }): JSX.Element {
  const { editor, drafts, canvases } = useDocumentContext();
  const { isOffline } = useObservable(connection);
  const hiddenDrafts = useObservable(drafts)
    .listValues()
    .filter(({ base }) => base.target.id !== drafts.visibleId);
  const { lastEvent, pendingCount } = editor;
  const pendingText = pendingCount === 1 ? '1 edit is' : `${pendingCount} edits are`;
  return (
    <div class="edit-notices">
      <div role="status">
        {isOffline && (
          <p class="notice">
            Dubia does not answer.{' '}
            {pendingCount > 0
              ? `${pendingText} kept in this browser, and will be saved when it does.`
              : 'You can go on editing what is on screen.'}
          </p>
        )}
        {lastEvent && lastEvent.type !== 'draw' && (
          <p class="notice">
            {lastEvent.type === 'undo' ? 'Undid' : 'Redid'} the {lastEvent.description}
            {lastEvent.page && ` · ${getPageLabel(canvases, lastEvent.page)}`}
          </p>
        )}
      </div>
      {editor.outbox
        .listOperations()
        .map((operation) => operation.failure && <FailureNotice key={operation.key} operation={operation} />)}
      {hiddenDrafts.map((draft) => (
        <DraftNotice key={draft.base.target.id} draft={draft} onShow={onShowDraft} />
      ))}
    </div>
  );
}

function FailureNotice({ operation }: { operation: QueuedOperation }): JSX.Element {
  const { editor } = useDocumentContext();
  const { message, status } = operation.failure as NonNullable<QueuedOperation['failure']>;
  const discardButton = <Button onClick={() => editor.discard(operation.key)}>Discard</Button>;
  if (operation.type === 'line' && status === UNREADABLE_BOX_STATUS) {
    return (
      <div role="alert">
        <strong>The new line is not saved.</strong> {message}
        <Form class="row" onSubmit={() => editor.retry(operation)}>
          <TextField
            label="The text of the new line"
            value={operation.text ?? ''}
            onInput={(text) => editor.outbox.set(operation.key, { ...operation, text })}
            focusKey={operation.key}
          />
          <button type="submit" class="primary" disabled={!operation.text?.trim()}>
            Add the line
          </button>
          {discardButton}
        </Form>
      </div>
    );
  }
  return (
    <div role="alert">
      <strong>The {describeOperation(operation)} is not saved.</strong> {message}
      <div class="row">
        <Button onClick={() => editor.retry(operation)}>
          {status === CONFLICT_STATUS ? 'Save mine instead' : 'Try again'}
        </Button>
        {discardButton}
      </div>
    </div>
  );
}

function DraftNotice({ draft, onShow }: { draft: Draft; onShow(): void }): JSX.Element {
  const { editor, drafts, select, canvases } = useDocumentContext();
  const { id, canvasNumber, text } = draft.base.target;
  const showDraft = (): void => {
    select({ page: canvasNumber, shortId: getShortId(id), zoom: true });
    onShow();
  };
  return (
    <div class="notice draft row">
      <p>
        <small>Typed, not saved · {getPageLabel(canvases, canvasNumber)}</small>{' '}
        <span class="transcript">
          {draft.text?.trim() || <s>{text}</s>}
          {draft.expansion && ` (${draft.expansion})`}
        </span>
      </p>
      <Button onClick={showDraft}>Show</Button>
      <Button disabled={Boolean(getDraftError(draft))} onClick={() => drafts.save(draft, editor)}>
        Save it
      </Button>
      <Button onClick={() => drafts.delete(id)}>Discard</Button>
    </div>
  );
}
