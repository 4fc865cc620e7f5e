// Identifies models by the content of their files, so that the identity is the same on every machine.
import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { type EnsembleConfig, FAST_PRESET, getEnsembleName } from '../domain/ensemble.ts';
import type { ModelIdentity } from '../recognition/networks/model.ts';
import { type CtcDescriptor, listDescriptorFiles } from './descriptor.ts';
import { type LocatedReader, listReaderFiles, locateReader } from './locate-reader.ts';
import { readModelFile } from './model-directory.ts';
import { createUnusableModelError } from './model-files.ts';

export const computeSha256 = (content: string | Uint8Array): string => hash('sha256', content);

const fileHashCache = new Map<string, { version: string; sha256: string }>();

export function computeFileHash(modelName: string, path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  const version = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  const cached = fileHashCache.get(path);
  const sha256 = cached?.version === version ? cached.sha256 : computeSha256(readModelFile(modelName, path));
  fileHashCache.set(path, { version, sha256 });
  return sha256;
}

export function computeModelIdentity({ readers, fit }: EnsembleConfig): ModelIdentity {
  const fingerprints = readers.map((config) => computeFingerprint(locateReader(config)));
  return { name: getEnsembleName(readers), hash: computeSha256(JSON.stringify([fingerprints, fit])) };
}

/** The JSON form of the result is hashed into stored names, so its structure must not change. */
function computeFingerprint(reader: LocatedReader): unknown[] {
  const fileHashes = listReaderFiles(reader).map((path) => computeFileHash(reader.name, path));
  if (reader.kind === 'native') return fileHashes;
  if (reader.kind === 'ctc') checkPinnedHashes(reader.name, reader.descriptor, fileHashes);
  const { about, licence, scripts, megabytes, ...parameters } = reader.descriptor;
  // An external reader depends on the bundled detector and language data.
  const baseModel = computeFingerprint(locateReader({ name: FAST_PRESET }));
  return [fileHashes, { ...parameters, hub: undefined, seconds: undefined }, baseModel];
}

function checkPinnedHashes(modelName: string, descriptor: CtcDescriptor, actualHashes: string[]): void {
  for (const [i, file] of listDescriptorFiles(descriptor).entries()) {
    const pinned = descriptor.hub?.sha256[file] ?? actualHashes[i];
    if (pinned !== actualHashes[i])
      throw createUnusableModelError(modelName, file, `expected the SHA-256 ${pinned}, but found ${actualHashes[i]}`);
  }
}
