import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { formatPercent } from '../../src/domain/confidence-bands.ts';
import { appendQuery, SHELL } from '../api/client.ts';
import { useApiQuery, usePagedQuery } from '../api/queries.ts';
import { getShortId, type SearchHit, type SimilarWords } from '../api/types.ts';
import { formatPageLabel } from '../document/document-context.ts';
import { Button, ListFooter } from '../widgets/controls.tsx';
import { useDebouncedValue } from '../widgets/hooks.ts';
import { TextField } from '../widgets/TextField.tsx';

/** Searches the open document or, on the home page, all documents. */
export function SearchPanel(): JSX.Element {
  const documentId = SHELL.document || undefined;
  // The query is restored when the user comes back from a hit.
  const storageKey = `dubia-search:${SHELL.document}`;
  const [input, setInput] = useState(() => sessionStorage.getItem(storageKey) ?? '');
  useLayoutEffect(() => sessionStorage.setItem(storageKey, input), [input]);
  const q = useDebouncedValue(input.trim(), 150);
  const list = usePagedQuery<SearchHit>(q ? appendQuery('/api/search', { q, document: documentId }) : undefined);
  const debouncedQuery = useDebouncedValue(q, 300);
  const similar = useApiQuery<SimilarWords>(
    q && debouncedQuery === q ? appendQuery('/api/search/similar', { q, document: documentId }) : undefined,
  );
  const formatMatchKind = ({ found, probability }: SearchHit): string =>
    ({ text: '', abbreviation: ' · abbreviated', reading: ` · another reading, ${formatPercent(probability)} likely` })[
      found
    ];
  return (
    <>
      <div class={documentId ? 'toolbar' : 'search'}>
        <TextField
          label={documentId ? 'Search this document' : 'Search all documents'}
          value={input}
          onInput={setInput}
          focusKey={documentId}
          selectsOnFocus
        />
      </div>
      <div class={documentId ? 'panel' : 'search'}>
        {documentId && !q && (
          <p class="empty">Case, accents, u and v, i and j, and common abbreviations make no difference.</p>
        )}
        {Boolean(similar.data?.words.length) && (
          <div class="row wrap">
            <small>Similar words</small>
            {similar.data?.words.map((word) => (
              <Button key={word} class="transcript" onClick={() => setInput(word)}>
                {word}
              </Button>
            ))}
          </div>
        )}
        {Boolean(list.total) && <p class="muted">{list.total === 1 ? '1 hit' : `${list.total} hits`}</p>}
        <ul class="entries">
          {list.items?.map((hit) => (
            <li key={hit.annotations.join()}>
              <a
                href={`${documentId ? '' : `${SHELL.root}/view/${hit.document.id}`}#${hit.page}/${getShortId(hit.annotations[0])}`}
              >
                <small>
                  {documentId ? '' : `${hit.document.label}, `}
                  {formatPageLabel(hit.label || String(hit.page))}
                  {formatMatchKind(hit)}
                </small>
                <span class="transcript">
                  {hit.before}
                  <mark>{hit.match}</mark>
                  {hit.after}
                </span>
              </a>
            </li>
          ))}
        </ul>
        {q && <ListFooter list={list} empty="Nothing was found." />}
      </div>
    </>
  );
}
