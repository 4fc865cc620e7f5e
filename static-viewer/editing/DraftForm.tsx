import type { JSX } from 'preact';
import { Alert, Form } from '../widgets/controls.tsx';
import { TextField, type TextFieldProps } from '../widgets/TextField.tsx';
import type { DraftControls } from './use-draft.ts';

interface Props extends Omit<TextFieldProps, 'value' | 'onInput'> {
  draft: DraftControls;
  onSubmit?(): void;
}

/** The text field of an annotation, with its submit button. */
export function DraftForm({ draft, onSubmit = draft.submit, onKeyDown, ...fieldProps }: Props): JSX.Element {
  const handleKeyDown = (event: KeyboardEvent): void => {
    onKeyDown?.(event);
    draft.handleKeyDown(event);
  };
  return (
    <>
      <Form class="row" onSubmit={onSubmit}>
        <TextField
          {...fieldProps}
          value={draft.text}
          onInput={(text) => draft.update({ text })}
          onKeyDown={handleKeyDown}
        />
        <button type="submit" class="primary">
          {draft.submitLabel}
        </button>
      </Form>
      <Alert text={draft.error} />
    </>
  );
}
