import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { LIMITS } from '../../../src/domain/limits.ts';
import {
  correctSearchHit,
  findOccurrences,
  replaceCharacters,
  type WordCorrection,
} from '../../../src/text/bulk-correction.ts';
import { buildAnnotationsPath } from '../../api/client.ts';
import { usePagedQuery } from '../../api/queries.ts';
import { type Annotation, getShortId } from '../../api/types.ts';
import { getPageLabel, useDocumentContext } from '../../document/document-context.ts';
import { type Change, createChange, toChangeBase } from '../../editing/change.ts';
import { CropImage, getCropRegion } from '../../widgets/CropImage.tsx';
import { Button, ListFooter } from '../../widgets/controls.tsx';

export interface ConcordanceQuery {
  kind: 'word' | 'letters';
  text: string;
}

/** One checkbox: a word or, in a search for letters, one occurrence of them in a word. */
interface Occurrence {
  key: string;
  word: Annotation;
  offset?: number;
}

export function Concordance({ search, replacement }: { search: ConcordanceQuery; replacement: string }): JSX.Element {
  const { editor, canvases, select } = useDocumentContext();
  const query = search.text.trim().normalize();
  const filter = search.kind === 'word' ? { q: query } : { contains: query };
  const list = usePagedQuery<Annotation>(
    buildAnnotationsPath({ ...filter, sort: 'confidence', limit: LIMITS.queryItems }),
  );
  const [checkedKeys, setCheckedKeys] = useState(new Set<string>());
  const words = (list.items ?? []).flatMap((word) => editor.overlay(word) ?? []);
  const occurrences = words.flatMap((word): Occurrence[] =>
    search.kind === 'word'
      ? [{ key: word.id, word }]
      : findOccurrences(word.body.value, query).map((offset) => ({
          key: `${word.id} ${word.revision} ${offset}`,
          word,
          offset,
        })),
  );
  const checked = occurrences.filter(({ key }) => checkedKeys.has(key));
  const checkedByWord = Map.groupBy(checked, ({ word }) => word);

  const correctWord = (word: Annotation, wordOccurrences: Occurrence[]): WordCorrection | undefined => {
    if (search.kind === 'word')
      return replacement.trim() ? correctSearchHit(word.body.value, query, replacement.trim()) : undefined;
    // From right to left, so that the remaining offsets stay valid.
    return wordOccurrences.reduceRight<WordCorrection>(
      ({ text }, { offset = 0 }) => replaceCharacters(text, offset, query.length, replacement),
      { text: word.body.value, isPartial: true },
    );
  };
  const corrections = [...checkedByWord].flatMap(([word, wordOccurrences]): Change | [] => {
    const correction = correctWord(word, wordOccurrences);
    if (!correction || (correction.isPartial && correction.text === word.body.value)) return [];
    const { text, isPartial } = correction;
    return text.trim()
      ? createChange(toChangeBase(word), 'correct', { text, partial: isPartial })
      : createChange(toChangeBase(word), 'delete');
  });
  const saveChanges = (changes: Change[]): void => {
    for (let start = 0; start < changes.length; start += LIMITS.changesPerBatch)
      editor.saveChanges(changes.slice(start, start + LIMITS.changesPerBatch));
    setCheckedKeys(new Set());
  };
  const renderPreview = (word: Annotation): string => {
    const correction = correctWord(word, checkedByWord.get(word) ?? []);
    return correction ? ` → ${correction.text}` : replacement.trim() && ' (spelled otherwise; not changed)';
  };
  const areAllChecked = checked.length > 0 && checked.length === occurrences.length;
  return (
    <>
      <div class="panel">
        <ul class="concordance">
          {occurrences.map(({ key, word, offset }) => (
            <li key={key}>
              <label>
                <CropImage region={getCropRegion([word])} alt="" lazy />
                <input
                  type="checkbox"
                  checked={checkedKeys.has(key)}
                  onChange={() => setCheckedKeys(checkedKeys.symmetricDifference(new Set([key])))}
                />
                <span class={`transcript ${word.reviewState === 'unreviewed' ? '' : 'reviewed'}`}>
                  <MarkedText text={word.body.value} offset={offset} length={query.length} />
                  {checkedKeys.has(key) && renderPreview(word)}
                </span>
              </label>
              <Button
                class="flat"
                onClick={() => select({ page: word.canvasNumber, shortId: getShortId(word.id), zoom: true })}
              >
                {getPageLabel(canvases, word.canvasNumber)}
              </Button>
            </li>
          ))}
        </ul>
        <ListFooter list={list} empty="No word matches." />
      </div>
      <div class="card row wrap">
        <span class="muted match-count" role="status">
          {checked.length} of {occurrences.length} ticked
          {list.fetchNextPage &&
            `. These are the ${words.length} most doubtful words; “Show more” at the end of the list adds the others.`}
        </span>
        <Button
          disabled={occurrences.length === 0}
          onClick={() => setCheckedKeys(new Set(areAllChecked ? [] : occurrences.map(({ key }) => key)))}
        >
          {areAllChecked ? 'Tick none' : 'Tick all'}
        </Button>
        <Button
          disabled={checked.length === 0}
          onClick={() =>
            saveChanges([...checkedByWord.keys()].map((word) => createChange(toChangeBase(word), 'confirm')))
          }
        >
          Confirm {checkedByWord.size}
        </Button>
        <Button class="primary" disabled={corrections.length === 0} onClick={() => saveChanges(corrections)}>
          Correct {corrections.length}
        </Button>
      </div>
    </>
  );
}

function MarkedText({ text, offset, length }: { text: string; offset?: number; length: number }): JSX.Element {
  if (offset === undefined) return <>{text}</>;
  return (
    <>
      {text.slice(0, offset)}
      <mark>{text.slice(offset, offset + length)}</mark>
      {text.slice(offset + length)}
    </>
  );
}
