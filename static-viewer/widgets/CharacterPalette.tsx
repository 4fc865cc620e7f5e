import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button } from './controls.tsx';
import { isCombiningMark, SPECIAL_CHARACTERS } from './special-characters.ts';

/** A searchable list of special characters. Enter in its search field inserts the first match. */
export function CharacterPalette({ onInsert }: { onInsert(character: string): void }): JSX.Element {
  const [query, setQuery] = useState('');
  const searchInput = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => searchInput.current?.focus(), []);
  const matches = SPECIAL_CHARACTERS.filter(([, name]) => name.toLowerCase().includes(query.trim().toLowerCase()));
  const handleKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    if (matches.length > 0) onInsert(matches[0][0]);
  };
  return (
    <div class="palette">
      <input
        ref={searchInput}
        type="text"
        aria-label="Find a character"
        placeholder="Find: thorn, per…"
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
        onKeyDown={handleKeyDown}
      />
      {matches.map(([character, name]) => (
        <Button
          key={character}
          class="transcript"
          title={name}
          aria-label={`Insert ${name}`}
          onClick={() => onInsert(character)}
        >
          {isCombiningMark(character) ? `◌${character}` : character}
          {query.trim() && <small>{name}</small>}
        </Button>
      ))}
      {matches.length === 0 && <small>No character has that name.</small>}
    </div>
  );
}
