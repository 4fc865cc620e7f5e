// A real server, real workers and a real Redis. DUBIA_REDIS names another program, such as valkey-server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { getQueueName } from '../../src/workers/redis/peer-registry.ts';
import { runCli, spawnCli, startServer, waitUntil } from '../support/cli.ts';
import { writeFiles } from '../support/external-models.ts';
import { buildFakeModelFiles } from '../support/fake-model.ts';
import { MockIiifServer } from '../support/mock-iiif-server.ts';
import { paintSamplePage } from '../support/painted-page.ts';
import { createTempDirectory } from '../support/server.ts';

const PAGES = await Promise.all([...Array(12).keys()].map((i) => paintSamplePage(i)));

async function startRedis() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const startRedisProcess = async () => {
    const flags = ['--port', port, '--bind', '127.0.0.1', '--save', '', '--requirepass', 'hunter2'];
    const child = spawn(process.env.DUBIA_REDIS ?? 'redis-server', flags, { cwd: createTempDirectory() });
    let output = '';
    child.stdout.on('data', (text) => (output += text));
    await once(child, 'spawn');
    onTestFinished(() => void child.kill('SIGKILL'));
    await waitUntil(() => output.includes('Ready to accept'), 10);
    return child;
  };
  let child = await startRedisProcess();
  /** It keeps nothing on disk, so every job is lost. */
  const restartRedis = async () => {
    child.kill('SIGKILL');
    await once(child, 'exit');
    child = await startRedisProcess();
  };
  return { url: `redis://:hunter2@127.0.0.1:${port}`, restart: restartRedis };
}

function startWorker(url: string, ...flags: string[]) {
  const worker = spawnCli([
    'worker',
    '--queue',
    url,
    '--workers',
    '1',
    '--data',
    createTempDirectory(),
    '--log-format',
    'json',
    '--log-level',
    'debug',
    ...flags,
  ]);
  onTestFinished(() => void worker.child.kill('SIGKILL'));
  return { ...worker, countPages: () => worker.output.stderr.split('A page is read').length - 1 };
}

async function startQueueServer(url: string, source: string) {
  const data = createTempDirectory();
  const server = await startServer(data, source, '--queue', url);
  onTestFinished(() => server.stop('SIGKILL'));
  const [, id] = await waitUntil(() => /view\/(\w+)/.exec(server.output.stdout));
  return { ...server, id, data, countDonePages: async () => (await server.api(`/api/documents/${id}`)).progress.done };
}

const exportCsv = async (id: string, data: string) =>
  (await runCli('export', id, '--format', 'csv', '--data', data)).stdout.replaceAll(id, '');

test('a killed worker and a restarted Redis lose nothing: the result is that of a local run', async () => {
  const redis = await startRedis();
  const library = await MockIiifServer.start();
  onTestFinished(() => library.close());
  const source = await library.addManifest('Gospel', PAGES);
  const server = await startQueueServer(redis.url, source);
  await waitUntil(() => server.output.stderr.includes('waiting for a worker'));
  const first = startWorker(redis.url);
  await waitUntil(() => first.countPages() >= 2);
  first.child.kill('SIGKILL');
  const others = [startWorker(redis.url), startWorker(redis.url)];
  // By now only the pages that the first held are left.
  await waitUntil(async () => (await server.countDonePages()) >= 10);
  await server.finished(server.id);
  const metrics = await (await fetch(`${server.base}/metrics`)).text();
  expect(metrics).toContain('dubia_pages_total{outcome="read"} 12');
  expect(library.maxConcurrentRequests).toBeLessThanOrEqual(2);

  await server.api('/api/documents', { source, again: true });
  await waitUntil(async () => (await server.countDonePages()) >= 2);
  await redis.restart();
  expect(await server.countDonePages()).toBeLessThan(12);
  expect((await server.finished(server.id)).progress).toMatchObject({ done: 12, failed: 0 });

  const local = createTempDirectory();
  const id = (await runCli('read', source, '--data', local)).stdout.trim();
  expect(await exportCsv(server.id, server.data)).toBe(await exportCsv(id, local));
  for (const worker of others) {
    worker.child.kill('SIGTERM');
    const { status, stderr } = await worker.ended;
    expect(status).toBe(0);
    expect(
      stderr
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
        .at(-1),
    ).toMatchObject({ level: 'info', msg: 'Stopped.' });
    expect(stderr + server.output.stderr).not.toContain('hunter2');
  }
}, 180_000);

test('a result that is delivered twice is stored once', async () => {
  const redis = await startRedis();
  const directory = writeFiles(createTempDirectory(), { '1.jpg': PAGES[0] });
  const server = await startQueueServer(redis.url, directory);
  const connection = new Redis(redis.url).on('error', () => {});
  const queue = new Queue(getQueueName([{ name: 'dubia' }]), { connection, prefix: 'dubia' }).on('error', () => {});
  onTestFinished(() => connection.disconnect());
  const job = await waitUntil(async () => (await queue.getWaiting())[0]);
  const pixels = await connection.getBuffer(`dubia:pixels:${job.id}`);
  const worker = startWorker(redis.url);
  await server.finished(server.id);
  const before = await server.api(`/iiif/${server.id}/1/annotations.json`);

  await waitUntil(async () => !(await queue.getJob(job.id)) && !(await connection.exists(`dubia:pixels:${job.id}`)));
  await connection.set(`dubia:pixels:${job.id}`, pixels);
  await queue.add('page', job.data, { jobId: job.id });
  await waitUntil(async () => worker.countPages() === 2 && (await queue.getCompletedCount()) === 1);
  expect(await server.api(`/iiif/${server.id}/1/annotations.json`)).toEqual(before);
  expect(await (await fetch(`${server.base}/metrics`)).text()).toContain('dubia_pages_total{outcome="read"} 1\n');
});

test('a worker with other weights is refused, and reads nothing', async () => {
  const redis = await startRedis();
  const server = await startQueueServer(redis.url, writeFiles(createTempDirectory(), { '1.jpg': PAGES[0] }));
  const model = writeFiles(createTempDirectory(), buildFakeModelFiles());
  writeFiles(model, { 'calibration.json': '{"signals": [], "hidden": [], "output": [0]}' });
  const { status, stderr } = await startWorker(redis.url, '--model', model).ended;
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/refused: the server reads with dubia \(\w{16}\).*and this is dubia-test/),
  ]);
  expect(await server.countDonePages()).toBe(0);
});

test('`read` ends by itself, and a wrong password is named without being shown', async () => {
  const redis = await startRedis();
  const page = join(writeFiles(createTempDirectory(), { '1.jpg': PAGES[0] }), '1.jpg');
  const worker = startWorker(redis.url);
  expect((await runCli('read', page, '--queue', redis.url, '--data', createTempDirectory())).status).toBe(0);
  expect(worker.countPages()).toBe(1);
  const refused = await runCli(
    'read',
    page,
    '--queue',
    redis.url.replace('hunter2', 'guess9'),
    '--data',
    createTempDirectory(),
  );
  expect(refused).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Redis at 127.0.0.1:\d+ cannot be used \(WRONGPASS/),
  });
  expect(refused.stderr).not.toContain('guess9');
});
