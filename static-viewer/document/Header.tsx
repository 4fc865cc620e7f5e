import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatPercent } from '../../src/domain/confidence-bands.ts';
import { CAN_EDIT, SHELL } from '../api/client.ts';
import { Button, Select } from '../widgets/controls.tsx';
import { type DocumentInfo, useDocumentContext } from './document-context.ts';

export function Header({ documentInfo }: { documentInfo?: Partial<DocumentInfo> }): JSX.Element {
  const { canvases, selection, select, editor } = useDocumentContext();
  const { page } = selection;
  const pageSelect = useMemo(() => {
    const options = canvases.map(({ number, label }): [number, string] => [number, label || String(number)]);
    return <Select label="Page" value={page} options={options} onChange={(selected) => select({ page: selected })} />;
  }, [canvases, page]);
  return (
    <header>
      <a class="brand" href={SHELL.access === 'static' ? undefined : `${SHELL.root}/`}>
        Dubia
      </a>
      <h1>{documentInfo?.label ?? 'Loading…'}</h1>
      <span class="muted state" role="status">
        {editor.pendingCount > 0 ? 'Saving…' : formatDocumentStatus(documentInfo)}
      </span>
      <div class="row">
        <Button aria-label="Previous page" disabled={page <= 1} onClick={() => select({ page: page - 1 })}>
          ‹
        </Button>
        {pageSelect}
        <Button aria-label="Next page" disabled={page >= canvases.length} onClick={() => select({ page: page + 1 })}>
          ›
        </Button>
      </div>
      {CAN_EDIT && (
        <div class="row">
          <Button disabled={!editor.canUndo} onClick={() => editor.undo()}>
            Undo
          </Button>
          <Button disabled={!editor.canRedo} onClick={() => editor.redo()}>
            Redo
          </Button>
        </div>
      )}
      {SHELL.access === 'read' && <a href={`${SHELL.root}/`}>Sign in to edit</a>}
    </header>
  );
}

function formatDocumentStatus({ progress, estimatedErrorRate }: Partial<DocumentInfo> = {}): string {
  const pendingCount = progress ? progress.queued + progress.reading : 0;
  if (progress && pendingCount > 0) return `Reading: ${progress.done} of ${progress.done + pendingCount} pages done`;
  return estimatedErrorRate ? `About ${formatPercent(estimatedErrorRate.words)} of the words are wrong` : '';
}
