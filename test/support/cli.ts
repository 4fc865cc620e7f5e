import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { getAssetPath } from '../../src/util/assets.ts';

/** Starts the built command. */
export function spawnCli(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [getAssetPath('dist/cli/main.js'), ...args], {
    env: { ...process.env, ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  // Workers share its stderr, so "close" comes only once they have all gone too.
  const ended = once(child, 'close').then(([status]) => ({ status, ...output }));
  return { child, output, ended };
}

export const runCli = (...args: string[]) => spawnCli(args).ended;

export async function waitUntil<T>(check: () => T | Promise<T>, timeoutSeconds = 100): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 1000 * timeoutSeconds; Date.now() < deadline; await sleep(25)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Timed out after ${timeoutSeconds} s waiting for ${check}`);
}

export async function startServer(dataDirectory: string, ...args: string[]) {
  const server = spawnCli(['serve', '--port', '0', '--data', dataDirectory, ...args]);
  const [base] = await waitUntil(() => /http:\/\/127\.0\.0\.1:\d+/.exec(server.output.stdout));
  const api = async (path: string, body?: object) => {
    const init = body && {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    };
    return (await fetch(base + path, init)).json();
  };
  const finished = (id: string, timeoutSeconds?: number) =>
    waitUntil(async () => {
      const document = await api(`/api/documents/${id}`);
      return ['done', 'failed'].includes(document.status) && document;
    }, timeoutSeconds);
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    server.child.kill(signal);
    return server.ended;
  };
  return { ...server, base, api, finished, stop };
}

export const readDemoPage = (page: number): Buffer => readFileSync(getAssetPath(`iiif/demo/${page}.jpg`));
