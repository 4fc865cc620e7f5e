import type { JSX } from 'preact';
import type { Annotation, Reading } from '../api/types.ts';
import { Button } from './controls.tsx';

interface Props {
  word: Annotation;
  readings: Reading[];
  numbered?: boolean;
  onPick?(reading: Reading): void;
}

export function ReadingList({ word, readings, numbered, onPick }: Props): JSX.Element {
  return (
    <ul class="readings" aria-label="Readings">
      {readings.map(({ value, count, span }, i) => (
        <li key={value}>
          <Button
            aria-current={value === word.body.value}
            disabled={!onPick}
            title={
              count > 0
                ? `${count} of the runs, which each read the line anew, wrote this`
                : 'No run wrote this, but the model finds it possible'
            }
            // The second click of a double click would apply to the next word of the queue.
            onClick={({ detail }) => detail <= 1 && onPick?.(readings[i])}
          >
            {numbered && <kbd>{i + 1}</kbd>}
            <span class="transcript">{value || <i>nothing</i>}</span>
            {span && value !== word.body.value && <small>for “{span.text}”</small>}
            <small>{['no run', '1 run'][count] ?? `${count} runs`}</small>
          </Button>
        </li>
      ))}
    </ul>
  );
}
