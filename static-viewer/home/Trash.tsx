import type { JSX } from 'preact';
import type { TrashList } from '../../src/http/responses.ts';
import { fetchJson, postJson } from '../api/client.ts';
import { useAction, useApiQuery } from '../api/queries.ts';
import { Alert, Button } from '../widgets/controls.tsx';

/** The deleted documents that can be restored. It is hidden when empty. */
export function Trash(): JSX.Element | null {
  const { data } = useApiQuery<TrashList>('/api/trash');
  const { runAction, isPending, error } = useAction();
  if (!data?.documents.length) return null;
  const restoreDocument = (id: string): void => runAction(() => postJson(`/api/trash/${id}/restore`));
  const purgeDocument = (id: string, label: string): void => {
    if (!confirm(`Delete "${label}" for good, with its corrections and notes? This cannot be undone.`)) return;
    runAction(() => fetchJson(`/api/trash/${id}`, { method: 'DELETE' }));
  };
  return (
    <section aria-labelledby="trash-heading">
      <h2 id="trash-heading">Trash</h2>
      <Alert text={error} />
      <ul class="trash">
        {data.documents.map(({ id, label, expires }) => (
          <li key={id} class="box">
            <p>
              <strong dir="auto">{label}</strong> is kept until{' '}
              {new Date(expires).toLocaleDateString(undefined, { dateStyle: 'long' })}.
            </p>
            <div class="row">
              <Button disabled={isPending} onClick={() => restoreDocument(id)}>
                Restore
              </Button>
              <Button disabled={isPending} onClick={() => purgeDocument(id, label)}>
                Delete for good
              </Button>
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}
