import { existsSync } from 'node:fs';
import { DEFAULT_READERS, getEnsembleName, type ReaderConfig } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import type { ReadingConfig, Settings } from '../domain/settings.ts';
import { computeModelIdentity } from '../models/model-identity.ts';
import type { ModelEntry, ModelRegistry } from '../models/registry.ts';
import type { Store } from '../store/database.ts';
import { countPendingPagesOfReader } from '../store/queue.ts';

export const areReadersInstalled = (readers: ReaderConfig[]): boolean =>
  readers.every(({ path }) => !path || existsSync(path));

/** Resolves model names to readers. Callers choose by name only, so a request can never name a path or an endpoint. */
export class ModelService {
  readonly #registry: ModelRegistry;
  readonly #store: Store;
  /** They read a page for which neither the request nor the store names a model. */
  readonly defaultReaders: ReaderConfig[];

  constructor({ registry, store }: { registry: ModelRegistry; store: Store }, defaultReaders = DEFAULT_READERS) {
    this.#registry = registry;
    this.#store = store;
    this.defaultReaders = defaultReaders;
  }

  /** The installed models and those of the catalogue. */
  list(): ModelEntry[] {
    return this.#registry.listModels();
  }

  findInstalled(name: string): ReaderConfig | undefined {
    return this.#registry.findModel(name);
  }

  /** The readers of each name that a request may give. The default is first. */
  getReadersByName(): Map<string, ReaderConfig[]> {
    const readersByName = new Map([[getEnsembleName(this.defaultReaders), this.defaultReaders]]);
    for (const reader of [...this.defaultReaders, ...this.#registry.listInstalled()])
      readersByName.getOrInsert(reader.name, [reader]);
    return readersByName;
  }

  listNames(): string[] {
    return [...this.getReadersByName().keys()];
  }

  /** @param model One of `listNames()`, or several joined by `+`. */
  findReaders(model: string): ReaderConfig[] | undefined {
    const readersByName = this.getReadersByName();
    const names = readersByName.has(model) ? [model] : [...new Set(model.split('+'))];
    return names.every((name) => readersByName.has(name))
      ? names.flatMap((name) => readersByName.get(name) ?? [])
      : undefined;
  }

  /** As `findReaders`, with the default readers for no `model`, and a `usage` Fault for an invalid one. */
  resolveReaders(model?: string): ReaderConfig[] {
    if (model === undefined) return this.defaultReaders;
    const readers = this.findReaders(model);
    if (!readers)
      throw new Fault('usage', `model: "${model}" is unknown. Choose one of ${this.listNames().join(', ')}.`);
    if (readers.length > LIMITS.readers)
      throw new Fault('usage', `model: "${model}" has ${readers.length} readers, and the limit is ${LIMITS.readers}.`);
    return readers;
  }

  /** Adds the readers' current calibration and the hash of their current files. */
  buildReadingConfig(readers: ReaderConfig[], settings: Settings): ReadingConfig {
    const ensemble = this.#registry.getEnsembleConfig(readers);
    return { ...ensemble, modelHash: computeModelIdentity(ensemble).hash, settings };
  }

  /** @throws A `conflict` Fault if the model is one of the default readers, or if queued pages need it. */
  remove(name: string): void {
    const path = this.findInstalled(name)?.path;
    if (path && this.defaultReaders.some((reader) => reader.path === path)) {
      const advice = 'Start it without that model, then remove it';
      throw new Fault('conflict', `This server was started with "${name}". ${advice}.`);
    }
    const pendingCount = countPendingPagesOfReader(this.#store, name);
    if (pendingCount > 0) {
      const advice = 'Wait until they are read, or cancel their reading';
      throw new Fault('conflict', `Model "${name}" is in use for ${pendingCount} queued pages. ${advice}.`);
    }
    this.#registry.removeModel(name);
  }
}
