import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { appendQuery, CAN_EDIT, DOCUMENT_IIIF, SHELL } from '../api/client.ts';
import { useDocumentContext } from '../document/document-context.ts';
import { Button } from '../widgets/controls.tsx';
import { ExportList } from './ExportList.tsx';

const IS_LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

export function SharePanel(): JSX.Element {
  const { selection } = useDocumentContext();
  const iiif = location.origin + SHELL.root + DOCUMENT_IIIF;
  return (
    <div class="panel share">
      <h2>Links</h2>
      {IS_LOOPBACK && CAN_EDIT && (
        <p class="notice">
          These links work on this computer only, while Dubia runs. To share with others, export the static site.
        </p>
      )}
      <Link
        name={selection.shortId ? 'This word or line' : 'This page'}
        url={`${location.href.split('#')[0]}#${selection.page}${selection.shortId ? `/${selection.shortId}` : ''}`}
      />
      <p class="muted">For Mirador or another IIIF viewer, take the first manifest.</p>
      <Link name="Manifest with the heatmap" url={`${iiif}/viewer/manifest.json`} manifest />
      <Link name="Manifest with clean lines" url={`${iiif}/viewer/lines/manifest.json`} manifest />
      <Link name="Manifest with clean lines on the library’s canvases" url={`${iiif}/lines/manifest.json`} manifest />
      <Link name="Manifest with every word, for programs" url={`${iiif}/manifest.json`} manifest />
      {CAN_EDIT && <ExportList />}
    </div>
  );
}

function Link({ name, url, manifest }: { name: string; url: string; manifest?: boolean }): JSX.Element {
  const [copied, setCopied] = useState<string>();
  return (
    <div>
      <small>{name}</small>
      <div class="row">
        <input type="text" readOnly aria-label={name} value={url} onFocus={(event) => event.currentTarget.select()} />
        <Button
          disabled={!navigator.clipboard}
          onClick={() => navigator.clipboard.writeText(url).then(() => setCopied(url))}
        >
          {copied === url ? 'Copied' : 'Copy'}
        </Button>
        {manifest && (
          // Viewers take the manifest from this parameter of a link that is dropped on them.
          <a class="button" href={appendQuery(url, { manifest: url })} title="Drag this into another IIIF viewer">
            Drag
          </a>
        )}
      </div>
    </div>
  );
}
