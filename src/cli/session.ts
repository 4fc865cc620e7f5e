// Opens the services as the flags describe, and closes them when the process is signalled.
import { resolve } from 'node:path';
import { getEnsembleName } from '../domain/ensemble.ts';
import { configureSharp } from '../image/configure-sharp.ts';
import { openServices, type Services } from '../services/index.ts';
import type { ReadingOverrides } from '../services/reading-plan.ts';
import { createLogger } from '../util/logger.ts';
import { resolveModelFlags } from './model-flags.ts';
import type { ReadingFlags } from './options.ts';
import { parseSettingsFlags } from './settings-flags.ts';

/** @param dataDirectory Where readings are stored. The models always come from `flags.data`. */
export async function openServicesFromFlags(flags: ReadingFlags, dataDirectory = flags.data): Promise<Services> {
  configureSharp();
  const defaultSettings = parseSettingsFlags(flags);
  const { readers, runtime } = await resolveModelFlags(flags);
  const services = openServices({
    dataDirectory,
    modelDataDirectory: resolve(flags.data),
    workerCount: flags.workers ?? 1,
    defaultReaders: readers,
    defaultSettings,
    device: runtime.device,
    snapshotDirectory: flags.snapshots,
    network: { allowHosts: flags.allowHost, headers: runtime.headers },
  });
  try {
    if (flags.queue) await services.workers.connectRedis(flags.queue, createLogger(flags));
  } catch (error) {
    await services.close();
    throw error;
  }
  return services;
}

/** What the flags give explicitly, and so what replaces the stored config of the sources on the command line. */
export function getReadingOverrides({ models }: Services, flags: ReadingFlags): ReadingOverrides {
  return {
    settings: parseSettingsFlags(flags),
    model: flags.model && getEnsembleName(models.defaultReaders),
    again: flags.again,
  };
}

/** Exits on Ctrl-C, SIGTERM or SIGHUP. Each page is stored in one transaction, so there is nothing to wait for. */
export function exitOnSignal(services: Services, exitCode: number, beforeExit: () => void): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => {
      services.closeSync();
      beforeExit();
      process.exit(exitCode);
    });
  }
}
