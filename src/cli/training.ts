// What `learn` and `calibrate` share.
import type { Services } from '../services/index.ts';
import type { ReadingFlags } from './options.ts';
import { ProgressBar } from './progress-bar.ts';
import { exitOnSignal, openServicesFromFlags } from './session.ts';
import { printStatus } from './terminal.ts';

export interface TrainingFlags extends ReadingFlags {
  truth?: string;
  json?: boolean;
}

/** Runs `task` with open services and a progress bar that is labelled `label`. */
export async function runWithProgress<T>(
  flags: TrainingFlags,
  label: string,
  task: (services: Services, onProgress: (fraction: number) => void) => Promise<T>,
): Promise<T> {
  await using services = await openServicesFromFlags(flags);
  using progressBar = new ProgressBar();
  exitOnSignal(services, 1, () => printStatus('\nStopped. Nothing has changed.'));
  return await task(services, (fraction) => progressBar.update(fraction, `${label}: ${Math.round(100 * fraction)}%`));
}
