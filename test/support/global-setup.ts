import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { buildFakeModelFiles } from './fake-model.ts';

/** Writes the fake model once, and makes it the bundled model of the project's tests and their child processes. */
export default function setUpFakeModel(project: TestProject): () => void {
  const directory = mkdtempSync(join(tmpdir(), 'dubia-fake-model-'));
  for (const [name, content] of Object.entries(buildFakeModelFiles())) writeFileSync(join(directory, name), content);
  project.config.env = { ...project.config.env, DUBIA_PRESET_DIRECTORY: directory };
  return () => rmSync(directory, { recursive: true });
}
