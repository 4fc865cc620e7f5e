import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { FAST_PRESET } from '../../src/domain/ensemble.ts';
import { CAN_EDIT, SHELL } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import type { ModelList } from '../api/types.ts';
import { Alert, Select } from '../widgets/controls.tsx';
import { FileButton } from '../widgets/FileButton.tsx';
import { useWindowListener } from '../widgets/hooks.ts';
import { LocalPage } from './LocalPage.tsx';
import type { WorkerMessage, WorkerRequest } from './worker.ts';

/** Reads one image without sending it anywhere. */
export function LocalScreen(): JSX.Element {
  const models = useApiQuery<ModelList>('/api/models', { enabled: CAN_EDIT }).data?.models ?? [];
  const learned = models.filter(({ state }) => state === 'learned').map(({ name }) => name);
  const [model, setModel] = useState(FAST_PRESET);
  const [file, setFile] = useState<File>();
  const state = useReading(file, model);
  const handleFiles = ([first]: File[]): void => first && setFile(first);
  useWindowListener('dragover', (event) => event.preventDefault());
  useWindowListener('drop', (event) => {
    event.preventDefault();
    handleFiles([...(event.dataTransfer?.files ?? [])]);
  });
  const isReading = state && 'lines' in state;
  return (
    <main class="home local">
      <h1>
        <a href={`${SHELL.root}/`}>Dubia</a>
      </h1>
      <p class="lead">Read a page in this browser. The image stays on your machine, and nothing is stored.</p>
      <div class="drop">
        <span role="status">
          {isReading
            ? `Reading ${file?.name}${state.lines > 0 ? `: line ${state.lines}` : '…'}`
            : 'Drop a JPEG, PNG or WebP image on this page.'}
        </span>
        {learned.length > 0 && (
          <Select
            label="Model"
            value={model}
            options={[FAST_PRESET, ...learned].map((name) => [name, name])}
            onChange={setModel}
          />
        )}
        <FileButton label="Choose an image" accept="image/*" onFiles={handleFiles} />
      </div>
      {state && 'error' in state && <Alert text={state.error} />}
      {file && state && 'reading' in state && <LocalPage file={file} {...state} />}
    </main>
  );
}

function useReading(file: File | undefined, model: string): WorkerMessage | undefined {
  const [state, setState] = useState<WorkerMessage>();
  const idleWorker = useRef<Worker>(undefined);
  useEffect(() => {
    if (!file) return;
    const worker = idleWorker.current ?? new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    idleWorker.current = undefined;
    setState({ lines: 0 });
    worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
      if (!('lines' in data)) idleWorker.current = worker;
      setState(data);
    };
    worker.onerror = () =>
      setState({ error: 'The reader cannot start in this browser. Reload the page, or try a newer browser.' });
    const directoryUrl = model === FAST_PRESET ? '/app/model' : `/api/models/${encodeURIComponent(model)}/files`;
    worker.postMessage({ file, model: SHELL.root + directoryUrl } satisfies WorkerRequest);
    // A busy worker handles no messages, so it is terminated.
    return () => void (idleWorker.current !== worker && worker.terminate());
  }, [file, model]);
  return state;
}
