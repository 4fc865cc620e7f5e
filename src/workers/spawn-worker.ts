// Starts worker processes. It imports little, so that a command can start one before it has loaded its own code.

import { type ChildProcess, fork } from 'node:child_process';
import { DEFAULT_READERS } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import { getAssetPath } from '../util/assets.ts';
import type { PreloadRequest } from './worker-process.ts';

/** The built file, even when this module runs from source, as in the tests. */
const WORKER_ENTRY_PATH = getAssetPath('dist/workers/worker-process.js');

let prespawnedWorker: ChildProcess | undefined;

export function spawnWorker(): ChildProcess {
  if (process.platform === 'darwin' && process.arch === 'x64') {
    throw new Fault(
      'system',
      'ONNX Runtime has no build for Intel Macs. Use Docker, or on Apple silicon the arm64 build of Node.',
    );
  }
  // Every core has a worker, so parallel garbage collection would only slow another worker.
  // V8 would grow its young generation to 64 MB, which reads no faster.
  const execArgv = ['--single-threaded-gc', '--max-semi-space-size=16'];
  const worker =
    prespawnedWorker ??
    fork(WORKER_ENTRY_PATH, { serialization: 'advanced', execArgv, stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  prespawnedWorker = undefined;
  worker.ref();
  worker.channel?.ref();
  return worker;
}

/** Starts the next worker now, on the bundled model. It keeps this process alive only once `spawnWorker` returns it. */
export function prespawnWorker(): void {
  prespawnedWorker = spawnWorker().on('error', () => {});
  prespawnedWorker.send({ ensemble: { readers: DEFAULT_READERS }, runtime: {} } satisfies PreloadRequest);
  prespawnedWorker.unref();
  prespawnedWorker.channel?.unref();
}
