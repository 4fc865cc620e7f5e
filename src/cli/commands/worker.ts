import { createLogger, type LoggerOptions } from '../../util/logger.ts';
import { runRemoteWorker } from '../../workers/redis/remote-worker.ts';
import { resolveModelFlags } from '../model-flags.ts';
import type { ModelFlags } from '../options.ts';

interface WorkerFlags extends ModelFlags, LoggerOptions {
  queue: string;
  workers: number;
}

/** After the first signal it finishes its current pages. After a second it exits at once, and other workers take them. */
export async function runWorker(flags: WorkerFlags): Promise<void> {
  const log = createLogger(flags);
  const shutdown = new AbortController();
  const { readers, runtime } = await resolveModelFlags(flags);
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.on(signal, () => (shutdown.signal.aborted ? process.exit(1) : shutdown.abort()));
  await runRemoteWorker({
    url: flags.queue,
    readers,
    runtime,
    workers: flags.workers,
    log,
    signal: shutdown.signal,
  });
  log.info({}, 'Stopped.');
}
