import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ExportFormat } from '../../src/domain/settings.ts';
import { isPageUnread } from '../../src/domain/status.ts';
import { appendQuery, DOCUMENT_API, fetchResponse, SHELL } from '../api/client.ts';
import { useAction } from '../api/queries.ts';
import { useDocumentContext } from '../document/document-context.ts';
import { Alert, Notices } from '../widgets/controls.tsx';

const EXPORTS: Record<ExportFormat, [name: string, description: string]> = {
  text: ['Plain text', 'line by line'],
  tei: ['TEI', 'with doubt, marks and zones'],
  csv: ['CSV', 'a row for each word'],
  alto: ['ALTO', 'for eScriptorium'],
  page: ['PAGE', 'the 2019 version'],
  transkribus: ['PAGE 2013', 'for Transkribus'],
  json: ['JSON', 'every run and every edit'],
  truth: ['Ground truth', 'checked lines and their images, for training'],
  site: ['Static site', 'for any file host, at the address below'],
};

/** A browser shows nothing when a download is refused, so the request is checked first. */
async function downloadFile(path: string): Promise<void> {
  // A HEAD response has no body, so GET is needed for the reason.
  await fetchResponse(path, { method: 'HEAD' }).catch(() => fetchResponse(path));
  Object.assign(document.createElement('a'), { href: SHELL.root + path, download: '' }).click();
}

export function ExportList(): JSX.Element {
  const { canvases, editor } = useDocumentContext();
  const [baseUrl, setBaseUrl] = useState('');
  const [images, setImages] = useState(true);
  const { runAction, error } = useAction();
  const buildPath = (format: string): string =>
    appendQuery(`${DOCUMENT_API}/export/${format}`, format === 'site' ? { baseUrl: baseUrl.trim() } : { images });
  const handleClick = (event: MouseEvent, format: string): void => {
    event.preventDefault();
    runAction(async () => {
      if (format === 'site' && !baseUrl.trim())
        throw new Error('Give the address at which the static site will be served. Its images are found through it.');
      await downloadFile(buildPath(format));
    });
  };
  const unreadCount = canvases.filter(isPageUnread).length;
  const unsavedCount = editor.outbox.listValues().length;
  const warnings = [
    unreadCount > 0 && `Pages not read, and so missing from an export: ${unreadCount} of ${canvases.length}.`,
    unsavedCount > 0 && `Edits not saved, and so missing from an export: ${unsavedCount}.`,
  ];
  return (
    <>
      <h2>Exports</h2>
      <Notices texts={warnings.filter((warning) => warning !== false)} />
      <label>
        <input type="checkbox" checked={images} onChange={() => setImages(!images)} /> Include the images with ALTO and
        PAGE
      </label>
      <ul>
        {Object.entries(EXPORTS).map(([format, [name, description]]) => (
          <li key={format}>
            <a href={SHELL.root + buildPath(format)} download onClick={(event) => handleClick(event, format)}>
              {name}
            </a>{' '}
            <small>{description}</small>
          </li>
        ))}
      </ul>
      <input
        type="text"
        aria-label="The address of the static site"
        placeholder="https://example.org/edition"
        value={baseUrl}
        onInput={(event) => setBaseUrl(event.currentTarget.value)}
      />
      <div class="export-error">
        <Alert text={error} />
      </div>
    </>
  );
}
