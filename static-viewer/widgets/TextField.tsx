import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { CharacterPalette } from './CharacterPalette.tsx';
import { Button } from './controls.tsx';
import { isCombiningMark } from './special-characters.ts';

export interface TextFieldProps {
  label: string;
  value: string;
  onInput(value: string): void;
  /** Whenever this changes, the field takes the focus. */
  focusKey?: unknown;
  /** Whether taking the focus selects the text, so that typing replaces it. */
  selectsOnFocus?: boolean;
  /** `value` with markup, which is rendered behind it. The field then wraps its text. */
  highlights?: ComponentChildren;
  /** It is not called for the keys of a composition, as with a dead key or an input method. */
  onKeyDown?(event: KeyboardEvent): void;
}

/** A field for manuscript text, with a palette of special characters. */
export function TextField(props: TextFieldProps): JSX.Element {
  const { label, value, onInput, focusKey, selectsOnFocus, highlights, onKeyDown } = props;
  const field = useRef<HTMLInputElement & HTMLTextAreaElement>(null);
  const [isPaletteOpen, setIsPaletteOpen] = useState(false);
  useLayoutEffect(() => {
    if (focusKey === undefined) return;
    field.current?.focus({ preventScroll: true });
    field.current?.setSelectionRange(selectsOnFocus ? 0 : value.length, value.length);
  }, [focusKey]);
  const insertCharacter = (character: string): void => {
    const input = field.current as HTMLInputElement;
    const end = input.selectionEnd ?? 0;
    // A combining mark is appended to the selection, and any other character replaces it.
    input.setRangeText(character, isCombiningMark(character) ? end : (input.selectionStart ?? 0), end, 'end');
    input.focus();
    onInput(input.value);
  };
  const handleFieldKeyDown = (event: KeyboardEvent): void => {
    // Safari ends a composition before its last key event, which has only this key code to show it.
    if (event.isComposing || event.keyCode === 229) return;
    if (event.key === 'Enter' && highlights) {
      event.preventDefault();
      field.current?.form?.requestSubmit();
    } else onKeyDown?.(event);
  };
  const closePaletteOnEscape = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' || !isPaletteOpen) return;
    event.stopPropagation();
    setIsPaletteOpen(false);
    field.current?.focus();
  };
  const fieldProps = {
    ref: field,
    class: 'transcript',
    'aria-label': label,
    placeholder: label,
    value,
    dir: 'auto',
    spellcheck: false,
    autocomplete: 'off',
    autocapitalize: 'off',
    onInput: () => onInput(field.current?.value ?? ''),
    onKeyDown: handleFieldKeyDown,
  } as const;
  return (
    <div class="field" onKeyDownCapture={closePaletteOnEscape}>
      {highlights ? (
        <div class="highlighted-field">
          <div class="transcript" dir="auto" aria-hidden="true">
            {highlights}{' '}
          </div>
          <textarea rows={1} {...fieldProps} />
        </div>
      ) : (
        <input type="text" {...fieldProps} />
      )}
      <Button
        class="transcript"
        aria-label="Special characters"
        title="Special characters"
        aria-expanded={isPaletteOpen}
        onClick={() => setIsPaletteOpen(!isPaletteOpen)}
      >
        ꝑ
      </Button>
      {isPaletteOpen && <CharacterPalette onInsert={insertCharacter} />}
    </div>
  );
}
