import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type FineTuneStatus, MIN_FINE_TUNE_LINES } from '../../src/domain/fine-tuning.ts';
import { formatFineTuneReport } from '../../src/messages/fine-tune-report.ts';
import { DOCUMENT_API, fetchJson, postJson } from '../api/client.ts';
import { useAction, useApiQuery } from '../api/queries.ts';
import type { DocumentDetail, ModelList } from '../api/types.ts';
import { isBeingRead } from '../api/types.ts';
import { useDocumentContext } from '../document/document-context.ts';
import { Alert, Button, Form } from '../widgets/controls.tsx';

export function LearnPanel(): JSX.Element {
  const { editor, canvases } = useDocumentContext();
  const learnAction = useAction();
  const status = useApiQuery<FineTuneStatus>(`${DOCUMENT_API}/learn`, {
    shouldPoll: ({ running }) => running || learnAction.isPending,
  }).data;
  const isLearning = Boolean(status?.running) || learnAction.isPending;
  const report = isLearning ? undefined : status?.report;
  const usedModels = new Set(canvases.flatMap(({ model }) => model ?? []));
  const [name, setName] = useState('');
  const [request, setRequest] = useState<{ model: string; hasQueuedPages: boolean }>();
  const { runAction, isPending, error } = useAction();
  const modelsQuery = useApiQuery<ModelList>('/api/models');
  useEffect(() => void (report?.kept && modelsQuery.refetch()), [report]);
  const allModels = modelsQuery.data?.models ?? [];
  const models = allModels.filter(({ state }) => ['bundled', 'learned', 'installed'].includes(state));
  const readWithModel = async (model: string): Promise<void> => {
    const document = await postJson<DocumentDetail>(`${DOCUMENT_API}/read`, { model });
    setRequest({ model, hasQueuedPages: isBeingRead(document) });
  };
  const formatRequestStatus = ({ model, hasQueuedPages }: NonNullable<typeof request>): string => {
    if (!hasQueuedPages) return `Nothing was queued: ${model} has already read these pages.`;
    const isReading = canvases.some(isBeingRead);
    return isReading
      ? `The pages are being read with ${model}. Every correction stays.`
      : `Reading with ${model} has ended.`;
  };
  const removeModel = (model: string): void => {
    if (confirm(`Remove the model ${model}? What it has read stays.`))
      runAction(() => fetchJson(`/api/models/${encodeURIComponent(model)}`, { method: 'DELETE' }));
  };
  return (
    <div class="panel learn">
      <h2>Learn this hand</h2>
      <p>
        Correct or confirm a page, and Dubia learns from it how this scribe writes. It tests the result on lines that it
        held back, and keeps it only if it is better. It needs at least {MIN_FINE_TUNE_LINES} lines in which every word
        has been reviewed.
      </p>
      <Form
        class="row"
        onSubmit={() =>
          learnAction.runAction(() => postJson(`${DOCUMENT_API}/learn`, { name: name.trim() || undefined }))
        }
      >
        <input
          type="text"
          aria-label="The new model’s name"
          placeholder="A name, if you like"
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
        <button type="submit" class="primary" disabled={isLearning || editor.pendingCount > 0}>
          Learn
        </button>
      </Form>
      <div role="status">
        {isLearning && <p class="notice">Learning. This takes a minute or two, and you can go on working.</p>}
        {report && <p class="notice">{formatFineTuneReport(report)}</p>}
        {request && !isPending && <p class="notice">{formatRequestStatus(request)}</p>}
      </div>
      {isLearning && <progress aria-label="Learning" value={status?.progress} />}
      <Alert text={isLearning ? undefined : (learnAction.error ?? status?.error)} />
      <Alert text={error} />
      <h2>Models</h2>
      {usedModels.size > 0 && (
        <p>
          This document was read with <b>{[...usedModels].join(', ')}</b>.
        </p>
      )}
      <ul>
        {models.map((model) => (
          <li key={model.name} class="row">
            <p>
              <b>{model.name}</b>
              <br />
              <small>{model.about}</small>
            </p>
            <Button
              class={model.name === report?.name ? 'primary' : undefined}
              aria-label={`Read again with ${model.name}`}
              disabled={isPending}
              onClick={() => runAction(() => readWithModel(model.name))}
            >
              Read again
            </Button>
            {model.state !== 'bundled' && (
              <Button aria-label={`Remove ${model.name}`} disabled={isPending} onClick={() => removeModel(model.name)}>
                Remove
              </Button>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}
