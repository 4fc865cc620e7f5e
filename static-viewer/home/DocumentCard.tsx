import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatPercent } from '../../src/domain/confidence-bands.ts';
import { LIMITS } from '../../src/domain/limits.ts';
import { type ApiError, appendQuery, fetchJson, postJson, SHELL, toApiPath } from '../api/client.ts';
import { useAction, useApiQuery } from '../api/queries.ts';
import {
  type Annotation,
  type CanvasSummary,
  type DocumentDetail,
  type DocumentSummary,
  isBeingRead,
  type PagedResponse,
} from '../api/types.ts';
import { Alert, Button, Form, Notices } from '../widgets/controls.tsx';

export function DocumentCard({ summary }: { summary: DocumentSummary }): JSX.Element {
  const { id, label, progress, words, estimatedErrorRate, links } = summary;
  const path = `/api/documents/${id}`;
  const { runAction, error } = useAction();
  const isPending = isBeingRead(summary);
  const requestedCount = progress.queued + progress.reading + progress.done + progress.failed;
  const detailQuery = useApiQuery<DocumentDetail>(
    isPending || progress.failed + progress.skipped > 0 ? path : undefined,
  );
  useEffect(() => void (detailQuery.data && detailQuery.refetch()), [progress.done, progress.failed]);
  const canvases = detailQuery.data?.canvases ?? [];
  const latestCanvas = isPending ? canvases.findLast(({ status }) => status === 'done') : undefined;

  const hasCancelledPages = canvases.some(({ skipReason }) => skipReason === 'cancelled');
  const hasUnrequestedPages = canvases.some(({ skipReason }) => skipReason === 'not-requested');

  const deleteDocument = async (): Promise<void> => {
    if (!confirm(`Delete “${label}” and its readings?`)) return;
    await fetchJson(path, { method: 'DELETE' }).catch(async (error: ApiError) => {
      if (error.status !== 409) throw error;
      const question = `“${label}” holds corrections or notes, so it goes to the trash, where you can restore it for ${LIMITS.trashDays} days. Delete it?`;
      if (confirm(question)) await fetchJson(`${path}?force=true`, { method: 'DELETE' });
    });
  };
  return (
    <li class="box">
      <div class="thumbnail">
        {links.thumbnail && <img src={SHELL.root + toApiPath(links.thumbnail)} alt="" loading="lazy" />}
      </div>
      <div>
        <h3>
          <a href={`${SHELL.root}/view/${id}`}>{label}</a>
        </h3>
        <p class="muted">
          {progress.done} of {requestedCount + progress.skipped} pages read
          {estimatedErrorRate &&
            ` · ${words.toLocaleString('en')} words, about ${formatPercent(estimatedErrorRate.words)} of them wrong`}
        </p>
        {isPending && (
          <progress max={requestedCount} value={progress.done + progress.failed} aria-label={`Reading ${label}`} />
        )}
        {latestCanvas && <LatestPagePreview document={id} canvas={latestCanvas} />}
        <FailedPages canvases={canvases.filter(({ status }) => status === 'failed')} />
        <Notices texts={summary.warnings.slice(0, 3)} />
        {hasUnrequestedPages && <ReadMorePagesForm path={path} pageCount={canvases.length} />}
        <Alert text={error} />
      </div>
      <div class="actions">
        {isPending && <Button onClick={() => runAction(() => postJson(`${path}/cancel`))}>Cancel</Button>}
        {(progress.failed > 0 || hasCancelledPages) && (
          <Button onClick={() => runAction(() => postJson(`${path}/retry`))}>
            {hasCancelledPages ? 'Resume' : 'Retry'}
          </Button>
        )}
        <Button onClick={() => runAction(deleteDocument)}>Delete</Button>
      </div>
    </li>
  );
}

function ReadMorePagesForm({ path, pageCount }: { path: string; pageCount: number }): JSX.Element {
  const [pages, setPages] = useState('');
  const { runAction, isPending, error } = useAction();
  const readPages = async (): Promise<void> => {
    await postJson(`${path}/read`, { pages: pages.trim() || `1-${pageCount}` });
    setPages('');
  };
  return (
    <>
      <Form class="row wrap" onSubmit={() => runAction(readPages)}>
        <input
          type="text"
          aria-label="Which ones to add"
          placeholder="all, or 11-20"
          value={pages}
          onInput={(event) => setPages(event.currentTarget.value)}
        />
        <button type="submit" disabled={isPending}>
          Read more pages
        </button>
      </Form>
      <Alert text={error} />
    </>
  );
}

function LatestPagePreview({ document, canvas }: { document: string; canvas: CanvasSummary }): JSX.Element {
  const query = { document, canvas: canvas.number, granularity: 'line', limit: 4 };
  const lines = useApiQuery<PagedResponse<Annotation>>(appendQuery('/api/annotations', query)).data?.items ?? [];
  return (
    <p class="latest transcript">
      <small>{canvas.label}</small> {lines.map((line) => line.body.value).join(' / ')}
    </p>
  );
}

/** Groups the failed pages by their error. */
function FailedPages({ canvases }: { canvases: CanvasSummary[] }): JSX.Element {
  const causes = [...new Set(canvases.map(({ error }) => error))];
  return (
    <>
      {causes.slice(0, 3).map((cause) => {
        const labels = canvases.filter(({ error }) => error === cause).map(({ label }) => label);
        const suffix = labels.length > 5 ? ` and ${labels.length - 5} more` : '';
        return <Alert key={cause} text={`${labels.slice(0, 5).join(', ')}${suffix} failed: ${cause}`} />;
      })}
      {causes.length > 3 && <Alert text={`In all, ${canvases.length} pages failed.`} />}
    </>
  );
}
