import type { ComponentChildren, JSX } from 'preact';
import type { PagedList } from '../api/queries.ts';

type ButtonProps = Omit<JSX.IntrinsicElements['button'], 'type'>;

export const Button = (props: ButtonProps): JSX.Element => <button type="button" {...props} />;

export const Alert = ({ text }: { text?: string }): JSX.Element | null => (text ? <p role="alert">{text}</p> : null);

export const Notices = ({ texts }: { texts?: string[] }): JSX.Element => (
  <>
    {texts?.map((text) => (
      <p key={text} class="notice">
        {text}
      </p>
    ))}
  </>
);

/** A form that calls `onSubmit` and does not navigate. */
export function Form({
  onSubmit,
  ...props
}: {
  onSubmit(): void;
  class?: string;
  children: ComponentChildren;
}): JSX.Element {
  const handleSubmit = (event: Event): void => {
    event.preventDefault();
    onSubmit();
  };
  return <form {...props} onSubmit={handleSubmit} />;
}

interface SelectProps<Value> {
  label: string;
  value: Value;
  options: [NoInfer<Value>, string][];
  onChange(value: NoInfer<Value>): void;
}

export function Select<Value extends string | number>({
  label,
  value,
  options,
  onChange,
}: SelectProps<Value>): JSX.Element {
  return (
    <label class="choice">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChange(options[event.currentTarget.selectedIndex][0])}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Shows a list's loading, error or empty state, or a button for its next page. */
export function ListFooter({ list, empty }: { list: PagedList<unknown>; empty: string }): JSX.Element {
  return (
    <>
      <Alert text={list.error} />
      {!list.items && !list.error && <p class="empty">Loading…</p>}
      {list.items?.length === 0 && <p class="empty">{empty}</p>}
      {list.fetchNextPage && <Button onClick={list.fetchNextPage}>Show more</Button>}
    </>
  );
}
