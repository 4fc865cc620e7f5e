// Resolves the values of --model to reader configurations, and downloads missing models.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { DEFAULT_READERS, type PromptScope, type ReaderConfig } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { CATALOGUE, type CtcDescriptor, type Hub, REPOSITORY_PATTERN } from './descriptor.ts';
import { installModel } from './install-model.ts';
import { findDescriptor, locateReader } from './locate-reader.ts';
import { getModelFilePath } from './model-directory.ts';
import { computeFileHash, computeModelIdentity, computeSha256 } from './model-identity.ts';
import { SMALL_NETWORK } from './native-layout.ts';
import { FINE_TUNE_METADATA_FILE, type ModelRegistry } from './registry.ts';

export interface ModelOptions {
  model?: string[];
  prompt?: string;
  scope?: PromptScope;
}

export type DownloadProgressCallback = (modelName: string, bytes: number, totalBytes: number) => void;

export async function resolveReaders(
  registry: ModelRegistry,
  { model: specifiers = [], prompt, scope }: ModelOptions,
  onProgress: DownloadProgressCallback,
): Promise<ReaderConfig[]> {
  if (specifiers.length > LIMITS.readers)
    throw new Fault('usage', `--model is given ${specifiers.length} times, and the limit is ${LIMITS.readers}.`);
  const readers: ReaderConfig[] = [];
  for (const specifier of specifiers.map((value) => value.trim())) {
    const [, name, address] = /^(.+?)@(https?:\/\/.*)$/i.exec(specifier) ?? [];
    if (address) {
      const reader = /\.json$/i.test(name) ? createPathReader(name) : { name };
      readers.push({ ...reader, endpoint: parseEndpoint(address), prompt: prompt && resolve(prompt), scope });
    } else readers.push(await resolveLocalReader(specifier, registry, onProgress));
  }
  if ((prompt || scope) && !readers.some((reader) => reader.endpoint))
    throw new Fault('usage', '--prompt and --scope are for a vision-language model. Name one as --model NAME@URL.');
  checkDistinctNetworks(readers);
  return readers.length > 0 ? readers : DEFAULT_READERS;
}

/** Two readers with the same network would confirm each other's errors. The two presets share their small network. */
function checkDistinctNetworks(readers: ReaderConfig[]): void {
  const duplicates = Map.groupBy(readers, computeNetworkHash)
    .values()
    .find((group) => group.length > 1);
  if (!duplicates) return;
  const names = duplicates.map(({ name }) => `"${name}"`).join(' and ');
  throw new Fault('usage', `--model: one network is named twice, as ${names}. Name it once, or raise --runs.`);
}

function computeNetworkHash(config: ReaderConfig): string {
  const reader = locateReader(config);
  return reader.kind === 'native'
    ? computeFileHash(reader.name, getModelFilePath(reader, SMALL_NETWORK.recogniser))
    : computeModelIdentity({ readers: [config] }).hash;
}

const createPathReader = (path: string): ReaderConfig => ({
  name: basename(resolve(path)).replace(/\.json$/i, ''),
  path: resolve(path),
});

/** The endpoint is stored with each queued page, so credentials, queries and fragments are rejected. */
function parseEndpoint(address: string): string {
  const url = /[?#@]/.test(address) ? undefined : URL.parse(address);
  if (url) return url.origin + (url.pathname.replace(/(\/chat\/completions)?\/*$/, '') || '/v1');
  throw new Fault(
    'usage',
    "--model: the URL is invalid, or has credentials, a query or a fragment. Give a model's server as in NAME@http://127.0.0.1:8080/v1, and its key in DUBIA_API_KEY.",
  );
}

/** Precedence: an installed model, a path, a catalogue name, a hub repository. */
async function resolveLocalReader(
  specifier: string,
  registry: ModelRegistry,
  onProgress: DownloadProgressCallback,
): Promise<ReaderConfig> {
  const installed = registry.findModel(specifier);
  if (
    installed?.path &&
    installed.path !== resolve(specifier) &&
    existsSync(join(specifier, FINE_TUNE_METADATA_FILE))
  ) {
    const problem = `--model "${specifier}" is both an installed model and a directory here`;
    throw new Fault('usage', `${problem}. Give ./${specifier} or ${installed.path}.`);
  }
  if (installed) return installed;
  // An installed model is never downloaded again, so its readings stay reproducible.
  const ensureInstalled = async (name: string, hub: Hub, descriptor?: CtcDescriptor): Promise<ReaderConfig> => {
    const path = registry.getModelDirectory(name);
    if (!existsSync(path))
      await installModel(path, hub, descriptor, (bytes, totalBytes) => onProgress(name, bytes, totalBytes));
    return { name, path };
  };
  if (existsSync(specifier)) {
    const reader = createPathReader(specifier);
    const descriptor = statSync(specifier).isFile() ? findDescriptor(reader.name, specifier) : undefined;
    if (descriptor?.kind !== 'ctc' || !descriptor.hub || existsSync(join(dirname(specifier), descriptor.weights)))
      return reader;
    // The hash suffix installs an edited descriptor as a separate model.
    const suffix = computeSha256(JSON.stringify(descriptor)).slice(0, 8);
    return ensureInstalled(`${reader.name.replace(/[^\w.-]+/g, '-')}-${suffix}`, descriptor.hub, descriptor);
  }
  const catalogueName = specifier.toLowerCase();
  const catalogued = CATALOGUE.get(catalogueName);
  if (catalogued?.kind === 'chat') return { name: catalogueName };
  if (catalogued?.hub) return ensureInstalled(catalogueName, catalogued.hub, catalogued);
  const [repository, revision = 'main'] = specifier.split('@');
  if (REPOSITORY_PATTERN.test(repository) && !existsSync(dirname(repository)))
    return ensureInstalled(specifier.replace(/[^\w.-]/g, '--'), { repository, revision, folder: '', sha256: {} });
  const advice = 'Give a name from `dubia models`, a directory, a descriptor file, a hub repository, or NAME@URL';
  throw new Fault('usage', `There is no model "${specifier}". ${advice}.`);
}
