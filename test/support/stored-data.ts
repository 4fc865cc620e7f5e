// Packs and unpacks a data directory that an earlier release wrote. `scripts/record-stored-data.ts` records one.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, deflateRawSync, inflateRawSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { applyPatch, createPatch } from './binary-patch.ts';

export const RELEASE_1_0_0 = join(import.meta.dirname, '../fixtures/release-1.0.0');
/** The `--public-url` of the server that was recorded. */
export const RECORDED_URL = 'https://dubia.example';

export interface Recording {
  documentId: string;
  /** The name of the learned model. */
  model: string;
  responses: Record<string, { status: number; location: string | null; body: unknown }>;
}

/** A file of the learned model: the release's bundled file, which is a Git blob, with an optional patch. */
interface ModelFileEntry {
  name: string;
  baseBlob: string;
  isPatched: boolean;
  sha256: string;
}

const COPIED_DIRECTORIES = ['uploads', 'calibrations'];
/** Replaces the absolute path of the data directory wherever the release stored it. */
const RECORDED_PATH = '/srv/dubia';

const runGit = (...args: string[]): Buffer =>
  execFileSync('git', args, { cwd: import.meta.dirname, maxBuffer: 2 ** 28 });

function serializeDatabase(dataDirectory: string): Buffer {
  const database = new Database(join(dataDirectory, 'dubia.sqlite'));
  const replacePath = (text: string | null) => text?.replaceAll(dataDirectory, RECORDED_PATH) ?? null;
  const replaceCompressedPath = (blob: Buffer) =>
    deflateRawSync(replacePath(inflateRawSync(blob).toString()) as string);
  database
    .function('replace_path', replacePath)
    .function('replace_compressed_path', replaceCompressedPath)
    .exec(`
    update documents set location = replace_path(location), source = replace_compressed_path(source);
    update canvases set source = replace_path(source), measured = replace_path(measured), job = replace_path(job);
    vacuum`);
  const bytes = database.serialize();
  database.close();
  return bytes;
}

/** `revision` is the Git revision of the release that wrote `dataDirectory`. */
export function packDataDirectory(dataDirectory: string, revision: string, fixtureDirectory: string): void {
  for (const name of COPIED_DIRECTORIES) {
    cpSync(join(dataDirectory, name), join(fixtureDirectory, name), { recursive: true });
  }
  const recording = readFileSync(join(dataDirectory, 'expected.json'), 'utf8').replaceAll(dataDirectory, RECORDED_PATH);
  writeFileSync(join(fixtureDirectory, 'expected.json.br'), brotliCompressSync(recording));
  writeFileSync(join(fixtureDirectory, 'dubia.sqlite.br'), brotliCompressSync(serializeDatabase(dataDirectory)));
  const modelDirectory = join(dataDirectory, 'models', readRecording(fixtureDirectory).model);
  const entries: ModelFileEntry[] = [];
  mkdirSync(join(fixtureDirectory, 'model'));
  mkdirSync(join(fixtureDirectory, 'model-patches'));
  for (const name of readdirSync(modelDirectory)) {
    const content = readFileSync(join(modelDirectory, name));
    if (name === 'learned.json') {
      writeFileSync(join(fixtureDirectory, 'model', name), content);
      continue;
    }
    const baseBlob = runGit('rev-parse', `${revision}:models/${name}`).toString().trim();
    const base = runGit('cat-file', 'blob', baseBlob);
    const isPatched = !content.equals(base);
    if (isPatched)
      writeFileSync(join(fixtureDirectory, 'model-patches', `${name}.bin`), createPatch(name, base, content));
    entries.push({ name, baseBlob, isPatched, sha256: hash('sha256', content) });
  }
  writeFileSync(join(fixtureDirectory, 'model-files.json'), `${JSON.stringify(entries, null, 2)}\n`);
}

const readCompressedFile = (fixtureDirectory: string, name: string): Buffer =>
  brotliDecompressSync(readFileSync(join(fixtureDirectory, `${name}.br`)));

export const readRecording = (fixtureDirectory: string): Recording =>
  JSON.parse(readCompressedFile(fixtureDirectory, 'expected.json').toString());

/** Writes the database, the uploads and the calibration into `dataDirectory`. */
export function unpackDataDirectory(fixtureDirectory: string, dataDirectory: string): void {
  for (const name of COPIED_DIRECTORIES) {
    cpSync(join(fixtureDirectory, name), join(dataDirectory, name), { recursive: true });
  }
  writeFileSync(join(dataDirectory, 'dubia.sqlite'), readCompressedFile(fixtureDirectory, 'dubia.sqlite'));
}

/** Writes the model that a release bundled, for which its calibration was fitted. It needs the Git history. */
export function unpackBundledModel(fixtureDirectory: string, modelDirectory: string): void {
  mkdirSync(modelDirectory, { recursive: true });
  for (const { name, baseBlob } of readModelFileEntries(fixtureDirectory)) {
    writeFileSync(join(modelDirectory, name), runGit('cat-file', 'blob', baseBlob));
  }
}

const readModelFileEntries = (fixtureDirectory: string): ModelFileEntry[] =>
  JSON.parse(readFileSync(join(fixtureDirectory, 'model-files.json'), 'utf8'));

/** Rebuilds the learned model byte for byte. It needs the repository's Git history. */
export function unpackLearnedModel(fixtureDirectory: string, dataDirectory: string): void {
  const modelDirectory = join(dataDirectory, 'models', readRecording(fixtureDirectory).model);
  cpSync(join(fixtureDirectory, 'model'), modelDirectory, { recursive: true });
  for (const { name, baseBlob, isPatched, sha256 } of readModelFileEntries(fixtureDirectory)) {
    const base = runGit('cat-file', 'blob', baseBlob);
    const patchPath = join(fixtureDirectory, 'model-patches', `${name}.bin`);
    const content = isPatched ? applyPatch(name, base, readFileSync(patchPath)) : base;
    assert.equal(hash('sha256', content), sha256, `${name} was not rebuilt as it was recorded.`);
    writeFileSync(join(modelDirectory, name), content);
  }
}
