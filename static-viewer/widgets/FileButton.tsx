import type { JSX } from 'preact';

interface Props {
  label: string;
  multiple?: boolean;
  accept?: string;
  onFiles(files: File[]): void;
}

export function FileButton({ label, onFiles, ...input }: Props): JSX.Element {
  return (
    <label class="button">
      {label}
      <input
        type="file"
        class="visually-hidden"
        {...input}
        onChange={({ currentTarget }) => {
          onFiles([...(currentTarget.files ?? [])]);
          currentTarget.value = '';
        }}
      />
    </label>
  );
}
