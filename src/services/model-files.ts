import type { ReaderConfig } from '../domain/ensemble.ts';
import { listNativeReadingFiles, locateReader } from '../models/locate-reader.ts';
import { getModelFilePath } from '../models/model-directory.ts';
import { computeModelIdentity } from '../models/model-identity.ts';

/** A file that a browser needs to run a native model's fast preset, with the model's hash; `undefined` for any other. */
export function findModelFile(config: ReaderConfig, fileName: string): { path: string; modelHash: string } | undefined {
  const reader = locateReader(config);
  if (reader.kind !== 'native') return undefined;
  const file = listNativeReadingFiles({ ...reader, isFast: true }).find((name) => name === fileName);
  if (!file) return undefined;
  const path = getModelFilePath({ ...reader, isFast: true }, file);
  return { path, modelHash: computeModelIdentity({ readers: [config] }).hash };
}
