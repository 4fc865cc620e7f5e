import type { EditLogEntry } from '../log-entries.ts';
import type { PageState } from '../page-elements.ts';
import type { EditContext } from '../text-replacement.ts';

/** Text that a person edited in Dubia, and the different text that the file has for it. */
export interface MergeConflict {
  here: string;
  file: string;
}

export interface MergeOptions {
  /** Resolves conflicts in favor of the file. */
  overwrite?: boolean;
  /** The whole file has been checked, so the words that it leaves unchanged are confirmed. */
  confirm?: boolean;
}

export interface EditablePage extends EditContext {
  state: PageState;
  /** Appends the entry to the log and applies it to `state`. */
  recordEntry(entry: EditLogEntry): void;
}
