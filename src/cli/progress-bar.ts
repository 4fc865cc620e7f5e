import { SingleBar } from 'cli-progress';
import { printStatus } from './terminal.ts';

/** The minimum time between two progress lines when stderr is not a terminal. */
const LINE_INTERVAL_MS = 2000;

const BAR_OPTIONS = {
  format: '{bar} {text}',
  barsize: 28,
  barCompleteChar: '█',
  barIncompleteChar: '░',
  clearOnComplete: true,
};

/** Shows progress as a bar in a terminal, and as plain lines in a pipe. Disposing of it removes the bar. */
export class ProgressBar implements Disposable {
  #bar?: SingleBar;
  #lastLineTime = -Infinity;

  /** @param fraction From 0 to 1. */
  update(fraction: number, text: string): void {
    if (process.stderr.isTTY) {
      if (!this.#bar) {
        this.#bar = new SingleBar(BAR_OPTIONS);
        this.#bar.start(1, fraction, { text });
      }
      this.#bar.update(fraction, { text });
    } else if (performance.now() - this.#lastLineTime >= LINE_INTERVAL_MS) {
      printStatus(text);
      this.#lastLineTime = performance.now();
    }
  }

  [Symbol.dispose](): void {
    this.#bar?.stop();
    this.#bar = undefined;
  }
}
