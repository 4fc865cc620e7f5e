import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { appendQuery, CAN_EDIT, fetchJson, SHELL } from '../api/client.ts';
import { useAction, useApiQuery } from '../api/queries.ts';
import { type DocumentList, isBeingRead } from '../api/types.ts';
import { SearchPanel } from '../panels/SearchPanel.tsx';
import { Alert, Button, Form } from '../widgets/controls.tsx';
import { AddDocumentForm } from './AddDocumentForm.tsx';
import { DocumentCard } from './DocumentCard.tsx';
import { Trash } from './Trash.tsx';

const PAGE_SIZE = 20;

export function Home(): JSX.Element {
  return (
    <main class="home">
      <h1>Dubia</h1>
      <p class="lead">Reads manuscripts, and says which words to doubt.</p>
      {location.pathname.startsWith(`${SHELL.root}/view/`) && (
        <Alert text="This link leads to no document. It has been deleted, or the link is incomplete." />
      )}
      {CAN_EDIT ? <DocumentLibrary /> : <SignIn />}
      <footer>
        <a href={`${SHELL.root}/local`}>Read an image in this browser</a> · <a href={`${SHELL.root}/docs`}>The API</a>
      </footer>
    </main>
  );
}

function SignIn(): JSX.Element {
  const [token, setToken] = useState('');
  const { runAction, isPending, error } = useAction();
  const signIn = async (): Promise<void> => {
    await fetchJson('/api/session', { method: 'POST', headers: { authorization: `Bearer ${token.trim()}` } });
    location.reload();
  };
  return (
    <Form class="box" onSubmit={() => runAction(signIn)}>
      <label for="token">Your token</label>
      <div class="row">
        <input
          id="token"
          type="password"
          required
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
        <button type="submit" class="primary" disabled={isPending}>
          Sign in
        </button>
      </div>
      <Alert text={error} />
    </Form>
  );
}

function DocumentLibrary(): JSX.Element {
  const [offset, setOffset] = useState(0);
  const { data, error } = useApiQuery<DocumentList>(appendQuery('/api/documents', { limit: PAGE_SIZE, offset }), {
    shouldPoll: ({ documents }) => documents.some(isBeingRead),
  });
  return (
    <>
      <AddDocumentForm />
      <h2>Documents</h2>
      <Alert text={error?.message} />
      {!data && !error && <p class="empty">Loading…</p>}
      {data?.documents.length === 0 && <p class="empty">Nothing has been read yet.</p>}
      {Boolean(data?.documents.length) && <SearchPanel />}
      <ul class="documents">
        {data?.documents.map((item) => (
          <DocumentCard key={item.id} summary={item} />
        ))}
      </ul>
      <div class="row">
        {offset > 0 && <Button onClick={() => setOffset(offset - PAGE_SIZE)}>Newer</Button>}
        {data?.next && <Button onClick={() => setOffset(offset + PAGE_SIZE)}>Older</Button>}
      </div>
      <Trash />
    </>
  );
}
