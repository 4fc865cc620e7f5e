// Runs shell commands concurrently, and measures their resource usage. Linux only, on a machine that does nothing else.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { sum } from '../../src/util/numbers.ts';
import { getMemoryMegabytes, listChildPids, measureMilliseconds } from '../support.ts';

export interface ResourceUsage {
  seconds: number;
  cpuSeconds: number;
  /** Of the largest process. */
  megabytes: number;
}

export type Command = [program: string, ...args: string[]];

/** User, nice and system time of the whole machine, so that children count however they end. */
const readBusySeconds = (): number =>
  sum(readFileSync('/proc/stat', 'utf8').split(/\s+/).slice(1, 4).map(Number)) / 100;

function getPeakMemoryOfTree(pid: number | undefined): number {
  try {
    return Math.max(getMemoryMegabytes(pid, 'VmHWM') || 0, ...listChildPids(pid).map(getPeakMemoryOfTree));
  } catch {
    return 0;
  }
}

/** Runs `concurrency` commands at a time, on the first `cores` cores. */
export async function measureCommand(
  commands: Command[],
  concurrency: number,
  cores: number,
  env: Record<string, string> = {},
): Promise<ResourceUsage> {
  const pending = [...commands];
  const running = new Set<number | undefined>();
  let megabytes = 0;
  const memoryTimer = setInterval(
    () => (megabytes = Math.max(megabytes, ...[...running].map(getPeakMemoryOfTree))),
    200,
  );
  const runQueue = async (): Promise<void> => {
    for (let command = pending.shift(); command; command = pending.shift()) {
      const done = promisify(execFile)('taskset', ['-c', `0-${cores - 1}`, ...command], {
        env: { ...process.env, ...env },
        maxBuffer: 2 ** 28,
      });
      running.add(done.child.pid);
      await done.finally(() => running.delete(done.child.pid));
    }
  };
  const before = readBusySeconds();
  const milliseconds = await measureMilliseconds(() =>
    Promise.all(Array.from({ length: concurrency }, runQueue)),
  ).finally(() => clearInterval(memoryTimer));
  return { seconds: milliseconds / 1000, cpuSeconds: readBusySeconds() - before, megabytes };
}
