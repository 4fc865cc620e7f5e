import type { WorkerService } from '../services/workers.ts';
import { ProgressBar } from './progress-bar.ts';
import { printStatus } from './terminal.ts';

function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function formatProgress(finishedCount: number, pendingCount: number, elapsedMs: number): string {
  const counts = `${finishedCount} of ${finishedCount + pendingCount} pages`;
  if (finishedCount === 0) return counts;
  const pagesPerMinute = (60_000 * finishedCount) / elapsedMs;
  const remainingTime = formatDuration((60 * pendingCount) / pagesPerMinute);
  return `${counts}, ${pagesPerMinute.toFixed(0)} pages a minute, ${remainingTime} left`;
}

/**
 * Reads the queued pages of these documents, with a progress bar.
 * @param documentIds May grow until `adding` settles.
 */
export async function readWithProgress(
  workers: WorkerService,
  documentIds: number[],
  adding?: Promise<unknown>,
): Promise<void> {
  const { isTTY } = process.stderr;
  let finishedCount = 0;
  let shownCount = -1;
  workers.events.on('page', () => finishedCount++);
  workers.events.on('outage', (notice) => printStatus(isTTY ? `\n${notice}` : notice));
  using progressBar = new ProgressBar();
  if (isTTY) progressBar.update(0, 'Opening…');
  const startTime = performance.now();
  const finished = workers.waitUntilRead(documentIds, adding, (pendingCount) => {
    if (!isTTY && finishedCount === shownCount) return;
    const text = formatProgress(finishedCount, pendingCount, performance.now() - startTime);
    progressBar.update(finishedCount / (finishedCount + pendingCount), text);
    shownCount = finishedCount;
  });
  workers.start({ documentIds });
  await finished;
}
