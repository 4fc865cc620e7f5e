import type { JSX } from 'preact';
import type { z } from 'zod';
import type { EditHistoryItem } from '../../src/http/edit-schemas.ts';
import { DOCUMENT_API } from '../api/client.ts';
import { useApiQuery, usePagedQuery } from '../api/queries.ts';
import type { ServerSettings } from '../api/types.ts';
import { getPageLabel, useDocumentContext } from '../document/document-context.ts';
import { AUTHOR_KEY, getAuthor } from '../editing/outbox.ts';
import { Button, ListFooter } from '../widgets/controls.tsx';

type Edit = z.infer<typeof EditHistoryItem>;

function describeAction({ kind, mark, expansion }: Edit): string {
  const actions: Record<Edit['kind'], string> = {
    correct: 'corrected',
    confirm: 'confirmed',
    delete: 'deleted',
    layout: 'changed the layout',
    mark: mark ? `marked as ${mark}` : 'removed a mark',
    expand: expansion ? `expanded to “${expansion}”` : 'removed an expansion',
    undo: 'undid an edit',
    redo: 'redid an edit',
  };
  return actions[kind];
}

export function HistoryPanel(): JSX.Element {
  const { editor, canvases } = useDocumentContext();
  const tokenName = useApiQuery<ServerSettings>('/api/settings').data?.editor;
  const list = usePagedQuery<Edit>(`${DOCUMENT_API}/edits`);
  const { items = [] } = list;
  return (
    <>
      <div class="toolbar">
        <label class="choice">
          <span>Sign edits as</span>
          <input
            type="text"
            placeholder="editor"
            maxLength={200}
            disabled={Boolean(tokenName)}
            value={tokenName ?? getAuthor() ?? ''}
            onChange={(event) => localStorage.setItem(AUTHOR_KEY, event.currentTarget.value)}
          />
        </label>
      </div>
      <div class="panel">
        <ul class="entries">
          {items.map((edit, i) => (
            <li key={edit.id} class={edit.undone ? 'undone' : ''}>
              <a href={edit.page ? `#${edit.page}/${edit.annotation}` : undefined}>
                <small>
                  {edit.page ? getPageLabel(canvases, edit.page) : 'A page that is gone'} · {edit.author}{' '}
                  {describeAction(edit)} · {new Date(edit.created).toLocaleString()}
                  {edit.undone && ' · undone'}
                </small>
                <span class="transcript">
                  {edit.before === edit.after ? edit.after : `${edit.before || '∅'} → ${edit.after || '∅'}`}
                </span>
              </a>
              {!edit.undone && edit.batch !== items[i - 1]?.batch && (
                <Button onClick={() => editor.saveOperation({ type: 'undo', batch: edit.batch })}>
                  {edit.batch === items[i + 1]?.batch ? 'Revert batch' : 'Revert'}
                </Button>
              )}
            </li>
          ))}
        </ul>
        <ListFooter list={list} empty="Nobody has edited this document yet." />
      </div>
    </>
  );
}
