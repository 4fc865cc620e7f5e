// Records the fixture of the upgrade tests: a data directory that a release wrote, and that release's responses.
//
//   node scripts/record-stored-data.ts RELEASE_DIRECTORY DATA_DIRECTORY
//
// RELEASE_DIRECTORY is a built checkout of the release. DATA_DIRECTORY is an absolute path that does not exist yet.
// `pack-stored-data.ts` then turns it into a fixture.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import sharp from 'sharp';

const PUBLIC_URL = 'https://dubia.example';

const [releaseDirectory, dataDirectory] = process.argv.slice(2);
assert(releaseDirectory && dataDirectory, 'Usage: record-stored-data.ts RELEASE_DIRECTORY DATA_DIRECTORY');
assert(!existsSync(dataDirectory), `DATA_DIRECTORY ${dataDirectory} already exists.`);
const cliPath = join(releaseDirectory, 'dist/cli/main.js');

const serveArguments = ['serve', '--port', '0', '--workers', '1', '--data', dataDirectory, '--public-url', PUBLIC_URL];
const server = spawn(process.execPath, [cliPath, ...serveArguments], { stdio: ['ignore', 'pipe', 'inherit'] });

async function readServerUrl(): Promise<string> {
  for await (const line of createInterface(server.stdout)) {
    const match = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
    if (match) return match[0];
  }
  throw new Error('The server exited before it printed its URL.');
}

const serverUrl = await readServerUrl();
const token = readFileSync(join(dataDirectory, 'token'), 'utf8').trim();

function sendRequest(method: string, url: string, body?: object): Promise<Response> {
  return fetch(serverUrl + url.replace(PUBLIC_URL, ''), {
    method,
    redirect: 'manual',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', connection: 'close' },
    body: Buffer.isBuffer(body) ? new Uint8Array(body) : JSON.stringify(body),
  });
}

/** The fields of the responses that this script reads. */
interface ResponseBody {
  id: string;
  batch: string;
  name: string;
  items: { id: string; textGranularity: string }[];
}

async function requestJson(method: string, url: string, body?: object): Promise<ResponseBody> {
  const response = await sendRequest(method, url, body);
  const text = await response.text();
  assert(response.ok, `${method} ${url} returned ${response.status}: ${text}`);
  return JSON.parse(text || '{}');
}

/** The event stream ends when no page of the document is pending. */
async function waitUntilRead(documentId: string): Promise<void> {
  await (await sendRequest('GET', `/api/documents/${documentId}/events`)).text();
}

/** Four pages: one upright, one rotated, one truncated so that it fails, and one that is never read. */
async function uploadPages(): Promise<string> {
  const openDemoImage = (page: number) => sharp(join(releaseDirectory, `iiif/demo/${page}.jpg`)).greyscale();
  const thumbnail = await openDemoImage(2).resize(200).jpeg().toBuffer();
  const images = [
    await openDemoImage(1).jpeg({ quality: 40 }).toBuffer(),
    await openDemoImage(3).rotate(90).jpeg({ quality: 40 }).toBuffer(),
    thumbnail.subarray(0, 2000),
    thumbnail,
  ];
  const { id } = await requestJson('POST', '/api/uploads', { label: 'Évangile' });
  for (const [index, image] of images.entries()) await requestJson('PUT', `/api/uploads/${id}/${index + 1}.jpg`, image);
  return id;
}

/** Makes edits of every kind, and notes. Returns the URLs of the notes and of two removed words. */
async function editDocument(documentId: string): Promise<string[]> {
  const api = `/api/documents/${documentId}`;
  const listIds = async (page: number, granularity: string): Promise<string[]> => {
    const { items } = await requestJson('GET', `/iiif/${documentId}/${page}/annotations.json`);
    return items.filter((item) => item.textGranularity === granularity).map((item) => item.id);
  };
  const applyEdits = (changes: object[], audit = false) =>
    requestJson('POST', `${api}/edits`, { changes, audit, author: 'Editor' });

  // The bundled alphabet lacks the round d, so fine-tuning improves on the bundled model.
  const texts = [1, 3].flatMap((page) =>
    readFileSync(join(releaseDirectory, `iiif/demo/${page}.txt`), 'utf8')
      .replaceAll('d', 'ꝺ')
      .trim()
      .split('\n'),
  );
  const lines = [...(await listIds(1, 'line')), ...(await listIds(2, 'line'))];
  await applyEdits(lines.slice(0, -1).map((annotation, index) => ({ op: 'correct', annotation, text: texts[index] })));
  const words = await listIds(2, 'word');
  await applyEdits([{ op: 'correct', annotation: words[0], text: 'dñs', expansion: 'dominus', mark: 'deleted' }]);
  await applyEdits([{ op: 'confirm', annotation: words.at(-1) }], true);
  await applyEdits([{ op: 'join', annotation: words[2] }]);
  await applyEdits([{ op: 'delete', annotation: words[8] }]);
  await applyEdits([{ op: 'correct', annotation: words[12], text: 'duo uerba' }]);
  await applyEdits([{ op: 'correct', annotation: words[16], mark: 'supplied' }]);
  await applyEdits([{ op: 'move', annotation: lines[15], side: 'before', to: lines[14] }]);
  const undone = await applyEdits([{ op: 'correct', annotation: words[20], text: 'undone' }]);
  await requestJson('POST', `${api}/edits/${undone.batch}/undo`);
  const redone = await applyEdits([{ op: 'correct', annotation: words[24], text: 'redone' }]);
  const undo = await requestJson('POST', `${api}/edits/${redone.batch}/undo`);
  await requestJson('POST', `${api}/edits/${undo.batch}/undo`);
  const box = { x: 200, y: 1500, width: 500, height: 60 };
  await requestJson('POST', `${api}/canvases/1/lines`, { box, text: 'nota bene' });

  const note = { '@context': 'http://www.w3.org/ns/anno.jsonld', type: 'Annotation', target: lines[0] };
  const container = `/annotations/${documentId}/`;
  const storedNote = await requestJson('POST', container, { ...note, body: { value: 'A rubric' } });
  const deletedNote = await requestJson('POST', container, { ...note, body: { value: 'A mistake' } });
  await requestJson('DELETE', deletedNote.id);
  return [storedNote.id, deletedNote.id, words[3], words[8]];
}

async function recordResponse(url: string): Promise<[string, object]> {
  const response = await sendRequest('GET', url);
  const body = response.ok ? await response.json() : null;
  return [url, { status: response.status, location: response.headers.get('location'), body }];
}

try {
  const upload = await uploadPages();
  const { id } = await requestJson('POST', '/api/documents', { upload, pages: '1-3' });
  await waitUntilRead(id);
  const editedUrls = await editDocument(id);
  const { name: model } = await requestJson('POST', `/api/documents/${id}/learn`, {});
  assert(model, 'Fine-tuning did not improve on the bundled model.');
  await requestJson('POST', '/api/documents', { upload, pages: '1-2', model, runs: 3 });
  await waitUntilRead(id);
  execFileSync(process.execPath, [cliPath, 'calibrate', id, '--data', dataDirectory]);
  assert(existsSync(join(dataDirectory, 'calibrations')), 'No calibration was stored.');

  const urls = [
    ...[1, 2].map((page) => `/iiif/${id}/${page}/annotations.json?detail=true`),
    ...['', '/edits', '/statistics', '/letters'].map((path) => `/api/documents/${id}${path}`),
    '/api/search?q=dominus',
    ...editedUrls,
  ];
  const responses = Object.fromEntries(await Promise.all(urls.map(recordResponse)));
  writeFileSync(join(dataDirectory, 'expected.json'), JSON.stringify({ documentId: id, model, responses }));
} finally {
  server.kill();
  await once(server, 'exit');
}
