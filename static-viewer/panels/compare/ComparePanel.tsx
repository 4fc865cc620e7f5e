import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatPercent } from '../../../src/domain/confidence-bands.ts';
import { DOCUMENT_API } from '../../api/client.ts';
import { useApiQuery } from '../../api/queries.ts';
import type { CharacterStatistics } from '../../api/types.ts';
import { useDocumentContext } from '../../document/document-context.ts';
import { Alert, Button, Select } from '../../widgets/controls.tsx';
import { useDebouncedValue } from '../../widgets/hooks.ts';
import { TextField } from '../../widgets/TextField.tsx';
import { Concordance, type ConcordanceQuery } from './Concordance.tsx';

export function ComparePanel(): JSX.Element {
  const { text, selection } = useDocumentContext();
  const selected = text.findById(selection.shortId);
  const [search, setSearch] = useState<ConcordanceQuery>({
    kind: 'word',
    text: selected?.textGranularity === 'word' ? selected.body.value : '',
  });
  const [replacement, setReplacement] = useState('');
  const debouncedSearch = useDebouncedValue(search, 250);
  const selectConfusion = (letter: string, alternative: string): void => {
    setSearch({ kind: 'letters', text: letter });
    setReplacement(alternative);
  };
  return (
    <>
      <div class="toolbar compare">
        <Select
          label="Every"
          value={search.kind}
          options={[
            ['word', 'word'],
            ['letters', 'word with'],
          ]}
          onChange={(kind) => setSearch({ ...search, kind })}
        />
        <TextField label="As read" value={search.text} onInput={(typed) => setSearch({ ...search, text: typed })} />
        <TextField label="Should be" value={replacement} onInput={setReplacement} />
      </div>
      {debouncedSearch.text.trim() ? (
        <Concordance key={JSON.stringify(debouncedSearch)} search={debouncedSearch} replacement={replacement} />
      ) : (
        <ConfusionTable onSelect={selectConfusion} />
      )}
    </>
  );
}

const formatCharacter = (letter: string): string => ({ '': 'nothing', ' ': 'space' })[letter] ?? letter;

function ConfusionTable({ onSelect }: { onSelect(letter: string, alternative: string): void }): JSX.Element {
  const { data, error } = useApiQuery<CharacterStatistics>(`${DOCUMENT_API}/letters`);
  const disputed = data?.letters.filter(({ rivals }) => rivals.length > 0);
  return (
    <div class="panel">
      <p class="muted">Type a word above to see every image of it, or pick a letter that the runs dispute.</p>
      <Alert text={error?.message} />
      {disputed?.length === 0 && <p class="empty">The runs dispute no letter.</p>}
      {Boolean(disputed?.length) && (
        <table class="letters">
          <thead>
            <tr>
              <th>Letter</th>
              <th>Runs agree</th>
              <th>What they wrote instead</th>
            </tr>
          </thead>
          <tbody>
            {disputed?.map(({ letter, agreement, rivals }) => (
              <tr key={letter}>
                <th scope="row" class="transcript">
                  {formatCharacter(letter)}
                </th>
                <td>{formatPercent(agreement)}</td>
                <td>
                  {rivals.slice(0, 5).map(({ value: alternative, count }) => (
                    <Button
                      key={alternative}
                      aria-label={`${formatCharacter(letter)} for ${formatCharacter(alternative)} ${count} times`}
                      disabled={letter === ' '}
                      onClick={() => onSelect(letter, alternative)}
                    >
                      <span class="transcript">{formatCharacter(alternative)}</span> <small>{count}</small>
                    </Button>
                  ))}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}
