import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { LIMITS } from '../../src/domain/limits.ts';
import { fetchJson, postJson, SHELL } from '../api/client.ts';
import { useAction, useApiQuery } from '../api/queries.ts';
import type { AddedCollection, ServerSettings, Upload } from '../api/types.ts';
import { Alert, Button, Form, Select } from '../widgets/controls.tsx';
import { FileButton } from '../widgets/FileButton.tsx';
import { useWindowListener } from '../widgets/hooks.ts';

interface Options {
  pages?: string;
  runs?: number;
  temperature?: number;
  model?: string;
}

/** Adds the scheme that a browser's address bar omits. */
function completeUrl(input: string): string {
  const text = input.trim();
  if (!text) throw new Error('The address is blank. Paste that of a IIIF manifest, or choose files.');
  return /^[\p{L}\d-]+(\.[\p{L}\d-]+)+(:\d+)?\//u.test(text) ? `https://${text}` : text;
}

export function AddDocumentForm(): JSX.Element {
  const settings = useApiQuery<ServerSettings>('/api/settings').data;
  const [source, setSource] = useState('');
  const [options, setOptions] = useState<Options>({});
  const [uploadStatus, setUploadStatus] = useState('');
  const { runAction, isPending, error } = useAction();
  const updateOptions = (update: Options): void => setOptions((current) => ({ ...current, ...update }));

  const addDocument = async (request: object): Promise<void> => {
    const body = { ...request, ...options, pages: options.pages?.trim() || undefined };
    const { failures = [] } = await postJson<Partial<AddedCollection>>('/api/documents', body);
    // A page range belongs to one document.
    updateOptions({ pages: undefined });
    if (failures.length > 0)
      throw new Error(`${failures.length} of the collection's members could not be added. ${failures[0].error}`);
    setSource('');
  };
  const uploadFiles = async (files: File[]): Promise<void> => {
    const label = files[0].name.replace(/\.\w+$/, '') + (files.length > 1 ? ` and ${files.length - 1} more` : '');
    const { id } = await postJson<Upload>('/api/uploads', { label: label.slice(-200) });
    for (const [i, file] of files.entries()) {
      setUploadStatus(`Copying ${i + 1} of ${files.length}…`);
      await fetchJson(`/api/uploads/${id}/${encodeURIComponent(file.name)}`, { method: 'PUT', body: file });
    }
    await addDocument({ upload: id });
  };
  const handleFiles = (files: File[]): void =>
    void (files.length > 0 && runAction(() => uploadFiles(files).finally(() => setUploadStatus(''))));
  const openDemo = async (): Promise<void> => {
    location.href = `${SHELL.root}/view/${(await postJson<{ id: string }>('/api/documents', { demo: true })).id}`;
  };

  useWindowListener('dragover', (event) => event.preventDefault());
  useWindowListener('drop', (event) => {
    event.preventDefault();
    const link = event.dataTransfer?.getData('text/uri-list');
    // A dragged IIIF logo has both a link and an image file. The link takes precedence.
    if (link && /^https?:/.test(link)) setSource(link);
    else handleFiles([...(event.dataTransfer?.files ?? [])]);
  });

  const renderNumberInput = (name: 'runs' | 'temperature', label: string, min: number, step: number): JSX.Element => (
    <label class="choice">
      <span>{label}</span>
      <input
        type="number"
        {...{ min, step, max: LIMITS[name] }}
        placeholder={String(settings?.[name] ?? '')}
        onInput={({ currentTarget: { value } }) => updateOptions({ [name]: value ? Number(value) : undefined })}
      />
    </label>
  );
  return (
    <Form class="box" onSubmit={() => runAction(() => addDocument({ source: completeUrl(source) }))}>
      <label for="source">The address of a IIIF manifest, or of a viewer that shows one</label>
      <div class="row">
        <input
          id="source"
          type="text"
          required
          spellcheck={false}
          placeholder="https://…/manifest.json"
          value={source}
          onInput={(event) => setSource(event.currentTarget.value)}
        />
        <button type="submit" class="primary" disabled={isPending}>
          {isPending ? 'One moment…' : 'Read'}
        </button>
      </div>
      <div class="row options">
        <label class="choice">
          <span>Pages</span>
          <input
            type="text"
            placeholder="all, or 1-10, 13r-15v"
            value={options.pages ?? ''}
            onInput={(event) => updateOptions({ pages: event.currentTarget.value })}
          />
        </label>
        {settings && (
          <Select
            label="Model"
            value={options.model ?? settings.models[0]}
            options={settings.models.map((name) => [name, name])}
            onChange={(model) => updateOptions({ model })}
          />
        )}
      </div>
      <details>
        <summary class="muted">Advanced settings</summary>
        <p class="muted">
          Each line is read several times, and each of these readings is a run. More runs take longer. A higher
          temperature makes them differ more.
        </p>
        <div class="row options">
          {renderNumberInput('runs', 'Runs', 1, 1)}
          {renderNumberInput('temperature', 'Temperature', 0, 0.05)}
        </div>
      </details>
      <div class="drop">
        <span role="status">{uploadStatus || 'Or drop images or a PDF on this page.'}</span>
        <FileButton label="Choose files" multiple onFiles={handleFiles} />
        <Button onClick={() => runAction(openDemo)}>Open the demo</Button>
      </div>
      <Alert text={error} />
    </Form>
  );
}
