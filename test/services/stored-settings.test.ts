// What a request omits keeps the value that a page has stored.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/domain/settings.ts';
import { openServices, type Services, type ServicesOptions } from '../../src/services/index.ts';
import { storePage } from '../../src/services/page-publishing.ts';
import type { QueueRequest } from '../../src/services/reading.ts';
import { listPageConfigs } from '../../src/store/page-configs.ts';
import { claimNextPage, failClaim } from '../../src/store/queue.ts';
import { buildFakeModelFiles } from '../support/fake-model.ts';
import { buildReadingFromText, buildSource, CANVAS_SIZE } from '../support/readings.ts';
import { createTempDirectory, createTestServer } from '../support/server.ts';

const SOURCE = buildSource('Psalter', [1, 2]);
const RECTANGLE = { x: 0, y: 0, width: 500, height: 400 };

function openTestServices(dataDirectory = createTempDirectory(), options: Partial<ServicesOptions> = {}): Services {
  const services = openServices({ dataDirectory, workerCount: 1, ...options });
  onTestFinished(() => services.close());
  return services;
}

function installModel(dataDirectory: string, name: string): void {
  const directory = join(dataDirectory, 'models', name);
  mkdirSync(directory, { recursive: true });
  for (const [file, content] of Object.entries(buildFakeModelFiles())) writeFileSync(join(directory, file), content);
}

/** Makes the request, and returns the config of each page that is then queued. */
function queuePages(services: Services, request: QueueRequest = {}) {
  const document = services.reading.queueDocument(SOURCE, request);
  return listPageConfigs(services.resources.store, document.id).flatMap(({ number, status, job }) =>
    status === 'queued' && job ? { page: number, model: job.readers[0].name, ...job.settings } : [],
  );
}

const claimPage = ({ resources }: Services) => claimNextPage(resources.store, 'test', { except: [] });

/** Stores a reading of every queued page, as a worker would. `modelHash` simulates other weights. */
function finishPages(services: Services, modelHash?: string): void {
  for (let claim = claimPage(services); claim; claim = claimPage(services)) {
    const model = { name: claim.job.readers[0].name, hash: modelHash ?? claim.job.modelHash };
    const page = {
      reading: buildReadingFromText('amen'),
      model,
      canvas: claim.canvas,
      image: CANVAS_SIZE,
      warnings: [],
    };
    storePage(services.resources.store, claim, page);
  }
}

function readPages(services: Services, request: QueueRequest, modelHash?: string): void {
  queuePages(services, request);
  finishPages(services, modelHash);
}

test('a request with no settings leaves read pages alone, and reads the others with the defaults', () => {
  const services = openTestServices();
  readPages(services, { pages: '1', settings: { runs: 20 } });
  expect(queuePages(services, { settings: { runs: undefined } })).toEqual([
    { page: 2, model: 'dubia', ...DEFAULT_SETTINGS },
  ]);
});

test('a request with no settings leaves queued pages with the settings that they have', () => {
  const services = openTestServices();
  const queued = queuePages(services, { settings: { runs: 20 } });
  expect(queued.map(({ runs }) => runs)).toEqual([20, 20]);
  expect(queuePages(services)).toEqual(queued);
});

test('a changed setting reads each page again with its own other settings', () => {
  const services = openTestServices();
  readPages(services, { pages: '1', settings: { runs: 20, rectangle: RECTANGLE } });
  readPages(services, { pages: '2', settings: { temperature: 0 } });
  expect(queuePages(services, { settings: { seed: 7 } })).toEqual([
    { page: 1, model: 'dubia', ...DEFAULT_SETTINGS, seed: 7, runs: 20, rectangle: RECTANGLE },
    { page: 2, model: 'dubia', ...DEFAULT_SETTINGS, seed: 7, temperature: 0 },
  ]);
});

test('a setting that is given with its stored value changes nothing, and one given with its default value does', () => {
  const services = openTestServices();
  readPages(services, { settings: { runs: 20, rectangle: RECTANGLE } });
  expect(queuePages(services, { settings: { runs: 20, rectangle: { height: 400, width: 500, y: 0, x: 0 } } })).toEqual(
    [],
  );
  expect(queuePages(services, { pages: '1', settings: { runs: 5, rectangle: null } })).toEqual([
    { page: 1, model: 'dubia', ...DEFAULT_SETTINGS },
  ]);
});

test.each([
  ['again', { again: true }],
  ['naming the model', { model: 'dubia' }],
])('pages that an earlier release of the default model read are read again only by %s', (_, request) => {
  const services = openTestServices();
  readPages(services, { settings: { runs: 20 } }, 'hash of the earlier weights');
  expect(queuePages(services)).toEqual([]);
  expect(queuePages(services, { settings: { runs: 20 } })).toEqual([]);
  expect(queuePages(services, request).map(({ runs }) => runs)).toEqual([20, 20]);
  finishPages(services);
  expect(queuePages(services, { model: 'dubia' })).toEqual([]);
});

test("a server's default settings and model apply to new pages only", () => {
  const dataDirectory = createTempDirectory();
  installModel(dataDirectory, 'hand');
  readPages(openTestServices(dataDirectory), { pages: '1', settings: { runs: 20 } });
  const defaultReaders = [{ name: 'hand', path: join(dataDirectory, 'models', 'hand') }];
  const server = openTestServices(dataDirectory, { defaultReaders, defaultSettings: { runs: 3 } });
  expect(queuePages(server, { again: true })).toMatchObject([
    { page: 1, model: 'dubia', runs: 20 },
    { page: 2, model: 'hand', runs: 3 },
  ]);
});

test('a page keeps its model and settings after a failure, and after a cancelled repeat reading', () => {
  const dataDirectory = createTempDirectory();
  installModel(dataDirectory, 'hand');
  const services = openTestServices(dataDirectory);
  readPages(services, { pages: '1', model: 'hand', settings: { runs: 20 } });
  services.reading.cancel(
    services.reading.queueDocument(SOURCE, { pages: '1', model: 'dubia', settings: { runs: 2 } }),
  );
  queuePages(services, { pages: '2', model: 'hand', settings: { runs: 9 } });
  const claim = claimPage(services);
  if (claim) failClaim(services.resources.store, claim, 'The image is damaged.');
  expect(queuePages(services)).toMatchObject([{ page: 2, model: 'hand', runs: 9 }]);
  expect(queuePages(services, { again: true })[0]).toMatchObject({ page: 1, model: 'hand', runs: 20 });
});

test('a page finds its model in a data directory that has moved, and does not fall back if the model is gone', async () => {
  const root = createTempDirectory();
  installModel(join(root, 'old'), 'hand');
  {
    await using original = openServices({ dataDirectory: join(root, 'old'), workerCount: 1 });
    readPages(original, { model: 'hand' });
  }
  renameSync(join(root, 'old'), join(root, 'new'));
  const services = openTestServices(join(root, 'new'));
  expect(queuePages(services, { pages: '1', again: true })).toMatchObject([{ page: 1, model: 'hand' }]);
  finishPages(services);
  rmSync(join(root, 'new', 'models'), { recursive: true });
  expect(queuePages(services)).toEqual([]);
  expect(() => queuePages(services, { settings: { runs: 2 } })).toThrow(
    /page 1 has the model "hand".*name one of dubia/,
  );
});

test('naming a model with another endpoint redirects the pages that are still queued', () => {
  const dataDirectory = createTempDirectory();
  const queueAt = (endpoint: string) => {
    const services = openTestServices(dataDirectory, { defaultReaders: [{ name: 'vlm', endpoint }] });
    const document = services.reading.queueDocument(SOURCE, { model: 'vlm' });
    return listPageConfigs(services.resources.store, document.id).map(({ job }) => job?.readers[0].endpoint);
  };
  queueAt('https://old.example/v1');
  expect(queueAt('https://new.example/v1')).toEqual(['https://new.example/v1', 'https://new.example/v1']);
});

test('POST /api/documents keeps the settings that its body omits, and null removes a rectangle', async () => {
  const { services, send } = createTestServer();
  const postDemo = async (body: object) =>
    (await send('POST', '/api/documents', { demo: true, pages: '1', ...body })).json;
  await postDemo({ runs: 20, model: 'dubia-fast', rectangle: RECTANGLE });
  finishPages(services, 'hash of the earlier weights');
  expect((await postDemo({})).status).toBe('done');
  expect((await postDemo({ rectangle: null })).status).toBe('queued');
  const job = claimPage(services)?.job;
  expect(job?.readers).toEqual([{ name: 'dubia-fast' }]);
  expect(job?.settings).toEqual({ ...DEFAULT_SETTINGS, runs: 20 });
});
