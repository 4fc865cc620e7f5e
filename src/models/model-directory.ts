// Maps a model's file names to paths on this machine.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FAST_PRESET } from '../domain/ensemble.ts';
import { getErrorMessage } from '../domain/errors.ts';
import { decodeText } from '../domain/text-decoding.ts';
import { getAssetPath } from '../util/assets.ts';
import { createUnusableModelError } from './model-files.ts';
import { CALIBRATION_FILE, FAST_CALIBRATION_FILE, LARGE_NETWORK, requiresLargeNetwork } from './native-layout.ts';

export interface ModelDirectory {
  /** The model name, for error messages. */
  name: string;
  directory: string;
  /** Uses a native model without its large network, as `dubia-fast` and the browser do. */
  isFast?: boolean;
}

export const BUNDLED_DIRECTORY = getAssetPath('models');

/** The presets share one directory: models/, unless the operator sets `DUBIA_PRESET_DIRECTORY`. */
export const getPresetDirectory = (name: string): ModelDirectory => ({
  name,
  directory: resolve(process.env.DUBIA_PRESET_DIRECTORY || BUNDLED_DIRECTORY),
  isFast: name === FAST_PRESET,
});

export function hasModelFile({ directory, isFast }: ModelDirectory, file: string): boolean {
  return !(isFast && requiresLargeNetwork(file)) && existsSync(join(directory, file));
}

export function getModelFilePath(model: ModelDirectory, file: string): string {
  const fastCalibrationPath = join(model.directory, FAST_CALIBRATION_FILE);
  const usesFastCalibration =
    file === CALIBRATION_FILE && !hasModelFile(model, LARGE_NETWORK.recogniser) && existsSync(fastCalibrationPath);
  return usesFastCalibration ? fastCalibrationPath : join(model.directory, file);
}

export function readModelFile(modelName: string, path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw createUnusableModelError(modelName, path, `expected this file, but it cannot be read (${code})`);
  }
}

export function readModelJson(modelName: string, path: string): unknown {
  const text = decodeText(readModelFile(modelName, path), path);
  try {
    return JSON.parse(text);
  } catch (error) {
    const reason = `expected JSON, but found something else (${getErrorMessage(error)})`;
    throw createUnusableModelError(modelName, path, reason);
  }
}
