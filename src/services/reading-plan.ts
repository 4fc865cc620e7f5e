// Decides which pages a request queues, and with what. For the model and for each setting, the request takes
// precedence over what the page has stored, and that over the defaults of this process.
import { isDeepStrictEqual } from 'node:util';
import { getEnsembleName, type ReaderConfig } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import {
  applyOverrides,
  DEFAULT_SETTINGS,
  type ReadingConfig,
  type Settings,
  type SettingsOverrides,
} from '../domain/settings.ts';
import type { PageConfig } from '../store/page-configs.ts';
import { areReadersInstalled, type ModelService } from './models.ts';

export interface ReadingOverrides {
  settings?: SettingsOverrides;
  /** One of the names that `ModelService` lists, or several joined by `+`. */
  model?: string;
  /** Read a page even if its model and settings are unchanged. */
  again?: boolean;
}

export interface PlannedPages {
  config: ReadingConfig;
  pageNumbers: number[];
}

/** What a page was last queued or read with. */
interface StoredConfig {
  model: string;
  modelHash: string;
  settings: Settings;
  readers?: ReaderConfig[];
}

function getStoredConfig({ job, reading, status }: PageConfig): StoredConfig | undefined {
  if (!job) return reading ?? undefined;
  // A job's hash dates from when it was queued. The model's files may have changed before the page was read.
  const modelHash = status === 'done' && reading ? reading.modelHash : job.modelHash;
  return { model: getEnsembleName(job.readers), modelHash, settings: job.settings, readers: job.readers };
}

function resolveStoredReaders(stored: StoredConfig, page: PageConfig, models: ModelService): ReaderConfig[] {
  if (stored.readers && areReadersInstalled(stored.readers)) return stored.readers;
  // The paths are unknown, or stale because the data directory has moved.
  const readers = models.findReaders(stored.model);
  if (readers) return readers;
  if (!page.reading) return models.defaultReaders;
  throw new Fault(
    'conflict',
    `model: page ${page.number} has the model "${stored.model}", which is no longer available. ` +
      `To read it again, name one of ${models.listNames().join(', ')}.`,
  );
}

function isSameModel(stored: StoredConfig, { modelHash, readers }: ReadingConfig): boolean {
  if (modelHash !== stored.modelHash || getEnsembleName(readers) !== stored.model) return false;
  // The hash covers neither paths nor endpoints, and a queued page must not be sent to one that has been replaced.
  return (stored.readers ?? []).every(
    ({ path, endpoint }, index) => path === readers[index]?.path && endpoint === readers[index]?.endpoint,
  );
}

/** The config with which to queue a page; undefined if it has been, or is about to be, read as requested. */
function planPage(
  page: PageConfig,
  overrides: ReadingOverrides,
  models: ModelService,
  defaultSettings: Settings,
): ReadingConfig | undefined {
  const stored = getStoredConfig(page);
  // A setting that is newer than the stored ones has its built-in default.
  const currentSettings = stored ? applyOverrides(DEFAULT_SETTINGS, stored.settings) : defaultSettings;
  const settings = applyOverrides(currentSettings, overrides.settings);
  if (!stored) return models.buildReadingConfig(models.resolveReaders(overrides.model), settings);

  const isDue =
    overrides.again ||
    page.status === 'failed' ||
    page.status === 'skipped' ||
    !isDeepStrictEqual(settings, currentSettings);
  if (overrides.model === undefined) {
    // New weights or a new calibration under the stored name are no reason to replace a reading.
    return isDue ? models.buildReadingConfig(resolveStoredReaders(stored, page, models), settings) : undefined;
  }
  const config = models.buildReadingConfig(models.resolveReaders(overrides.model), settings);
  return isDue || !isSameModel(stored, config) ? config : undefined;
}

/** Groups the pages that need reading by the config with which to queue them. */
export function planReading(
  pages: PageConfig[],
  overrides: ReadingOverrides,
  models: ModelService,
  defaultSettings: Settings,
): PlannedPages[] {
  // Resolving a model reads its files, so pages in the same state are planned once.
  const groups = Map.groupBy(pages, ({ number, ...state }) => JSON.stringify(state));
  return [...groups.values()].flatMap((group) => {
    const config = planPage(group[0], overrides, models, defaultSettings);
    return config ? { config, pageNumbers: group.map(({ number }) => number) } : [];
  });
}
