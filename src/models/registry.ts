import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  BUNDLED_MODEL,
  type EnsembleCalibration,
  type EnsembleConfig,
  FAST_PRESET,
  PRESETS,
  type ReaderConfig,
} from '../domain/ensemble.ts';
import { Fault, getErrorMessage } from '../domain/errors.ts';
import type { FineTuneMetadata } from '../domain/fine-tuning.ts';
import { toPortableFileName } from '../text/file-name.ts';
import { writeFileAtomicallySync } from '../util/atomic-write.ts';
import { round, sum } from '../util/numbers.ts';
import { CATALOGUE, type Descriptor } from './descriptor.ts';
import { findDescriptor, listReaderFiles, locateReader } from './locate-reader.ts';
import { readModelJson } from './model-directory.ts';
import { computeModelIdentity } from './model-identity.ts';

export const FINE_TUNE_METADATA_FILE = 'learned.json';

const NATIVE_MODEL_LICENCE = 'CC BY-SA 4.0';
const PRESET_DESCRIPTIONS = new Map([
  [BUNDLED_MODEL, 'Medieval and modern handwriting, and print. The default and the most accurate'],
  [FAST_PRESET, 'The same writing with one small network: faster and less accurate'],
]);

export interface ModelEntry {
  name: string;
  about: string;
  licence: string;
  scripts: string[];
  megabytes?: number;
  state: 'bundled' | 'learned' | 'installed' | 'to download' | 'on a server' | 'damaged';
  calibrated: boolean;
}

const isValidModelName = (name: string): boolean =>
  /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,99}$/u.test(name) && toPortableFileName(name) === name.normalize();

/** Returns undefined unless the model is the output of `dubia learn`. */
export function readFineTuneMetadata({ name, path }: ReaderConfig): FineTuneMetadata | undefined {
  const file = path && join(path, FINE_TUNE_METADATA_FILE);
  return file && existsSync(file) ? (readModelJson(name, file) as FineTuneMetadata) : undefined;
}

/** The models and calibrations in a data directory. */
export class ModelRegistry {
  private readonly dataDirectory: string;

  constructor(dataDirectory: string) {
    this.dataDirectory = dataDirectory;
  }

  getModelDirectory(name: string): string {
    if (isValidModelName(name)) return resolve(this.dataDirectory, 'models', name);
    throw new Fault('usage', `"${name}" cannot name a model. Use up to 100 letters, digits, dots and hyphens.`);
  }

  /** The models that need no download, with the presets first. */
  listInstalled(): ReaderConfig[] {
    const modelsDirectory = join(this.dataDirectory, 'models');
    const names = existsSync(modelsDirectory) ? readdirSync(modelsDirectory).filter(isValidModelName) : [];
    return [
      ...PRESETS.map((name) => ({ name })),
      ...names.map((name) => ({ name, path: this.getModelDirectory(name) })),
    ];
  }

  /** Ignores letter case, as some file systems do. */
  findModel(name: string): ReaderConfig | undefined {
    return this.listInstalled().find((model) => model.name.toLowerCase() === name.normalize().toLowerCase());
  }

  /** The installed models, then the rest of the catalogue. */
  listModels(): ModelEntry[] {
    const uninstalled = [...CATALOGUE].filter(([name]) => !this.findModel(name));
    return [
      ...this.listInstalled().map((model) => this.describeInstalledModel(model)),
      ...uninstalled.map(([name, descriptor]) =>
        describeExternalModel(name, descriptor, descriptor.kind === 'chat' ? 'on a server' : 'to download'),
      ),
    ];
  }

  removeModel(name: string): void {
    const model = this.findModel(name);
    if (!model)
      throw new Fault('missing', `There is no model "${name}" in this data directory. \`dubia models\` lists them.`);
    if (!model.path) throw new Fault('usage', `"${name}" is part of Dubia, and cannot be removed.`);
    rmSync(model.path, { recursive: true });
  }

  /** Adds the calibration that was fitted for exactly these files in this order, if there is one. */
  getEnsembleConfig(readers: ReaderConfig[]): EnsembleConfig {
    const path = this.getCalibrationPath(readers);
    return existsSync(path) ? { readers, fit: readModelJson('calibration', path) as EnsembleCalibration } : { readers };
  }

  deleteCalibration(readers: ReaderConfig[]): void {
    rmSync(this.getCalibrationPath(readers), { force: true });
  }

  saveCalibration(readers: ReaderConfig[], fit: EnsembleCalibration): void {
    writeFileAtomicallySync(this.getCalibrationPath(readers), `${JSON.stringify(fit)}\n`);
  }

  private getCalibrationPath(readers: ReaderConfig[]): string {
    return join(this.dataDirectory, 'calibrations', `${computeModelIdentity({ readers }).hash}.json`);
  }

  private describeInstalledModel(model: ReaderConfig): ModelEntry {
    const { name, path } = model;
    try {
      const megabytes = round(sum(listReaderFiles(locateReader(model)).map((file) => statSync(file).size)) / 1e6, 1);
      const descriptor = path && findDescriptor(name, path);
      const calibrated = this.getEnsembleConfig([model]).fit?.confidence !== undefined;
      if (descriptor) return { ...describeExternalModel(name, descriptor, 'installed'), megabytes, calibrated };
      const { about, state } = describeNativeModel(model);
      return { name, about, licence: NATIVE_MODEL_LICENCE, scripts: ['Latin'], megabytes, state, calibrated: true };
    } catch (error) {
      return { name, about: getErrorMessage(error), licence: '', scripts: [], state: 'damaged', calibrated: false };
    }
  }
}

function describeNativeModel(model: ReaderConfig): Pick<ModelEntry, 'about' | 'state'> {
  const metadata = readFineTuneMetadata(model);
  if (metadata) return { about: `Learned from ${metadata.label}`, state: 'learned' };
  if (model.path) return { about: "A model of Dubia's own kind", state: 'installed' };
  return { about: PRESET_DESCRIPTIONS.get(model.name) ?? '', state: 'bundled' };
}

function describeExternalModel(name: string, descriptor: Descriptor, state: ModelEntry['state']): ModelEntry {
  const { about, licence, scripts, megabytes } = descriptor;
  return { name, about, licence, scripts, megabytes, calibrated: false, state };
}
