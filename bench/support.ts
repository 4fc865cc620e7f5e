import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { PageReading } from '../src/domain/reading.ts';
import { DEFAULT_SETTINGS } from '../src/domain/settings.ts';
import { loadModel } from '../src/models/node-runtime.ts';
import { createSingleModelEnsemble } from '../src/recognition/ensemble/ensemble.ts';
import { readPage } from '../src/recognition/read-page.ts';
import { openServices, type Services } from '../src/services/index.ts';
import { quantile } from '../src/util/numbers.ts';
import { spawnCli } from '../test/support/cli.ts';
import { CANVAS_SIZE } from '../test/support/readings.ts';
import { SHARED_DIRECTORY } from '../test/support/shared.ts';
import { listLabeledPages, loadPageImage } from '../training/calibration/labeled-pages.ts';

export const SAMPLE_PAGES = listLabeledPages(join(SHARED_DIRECTORY, 'pages'));

const TEMP_ROOT = mkdtempSync(join(tmpdir(), 'dubia-bench-'));
process.on('exit', () => rmSync(TEMP_ROOT, { recursive: true, force: true }));

export const createTempDirectory = (): string => mkdtempSync(join(TEMP_ROOT, 'part-'));

/** Runs the built command, and returns its stdout. */
export async function runCliOrThrow(...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await spawnCli(args).ended;
  if (status !== 0) throw new Error(`dubia ${args.join(' ')}\n${stderr}`);
  return stdout;
}

export const openDataDirectory = (dataDirectory: string): Services =>
  openServices({ dataDirectory: dataDirectory, workerCount: 1 });

/** Reads every `step`th sample page with the default preset. */
export async function readSamplePages(step = 1): Promise<PageReading[]> {
  const ensemble = createSingleModelEnsemble(await loadModel());
  const readings: PageReading[] = [];
  for (const page of SAMPLE_PAGES.filter((_, i) => i % step === 0)) {
    readings.push(
      await readPage(
        { image: await loadPageImage(page), canvas: { id: page.document, ...CANVAS_SIZE }, settings: DEFAULT_SETTINGS },
        ensemble,
      ),
    );
  }
  return readings;
}

export async function measureMilliseconds(task: () => unknown): Promise<number> {
  const startTime = performance.now();
  await task();
  return performance.now() - startTime;
}

export const computeP95 = (times: number[]): number => quantile(times, 0.95);

/** A process's memory in MB, now or at its peak. Linux only. */
export function getMemoryMegabytes(pid: number | undefined, field: 'VmRSS' | 'VmHWM' | 'RssAnon' = 'VmRSS'): number {
  return Math.round(
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024,
  );
}

export const listChildPids = (pid?: number): number[] =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
