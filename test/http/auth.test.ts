import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { serve } from '@hono/node-server';
import { expect, onTestFinished, test } from 'vitest';
import { DEMO_MANIFEST_PATH } from '../../src/util/assets.ts';
import { createTestDocument, createTestServer } from '../support/server.ts';

const PUBLIC = { publicUrl: 'https://library.example/htr', tokens: [{ name: 'Editor A', secret: 'a-long-secret' }] };
const BEARER = { authorization: 'Bearer a-long-secret' };

test('on loopback, a foreign Host and cross-origin writes are rejected, and /api has no CORS', async () => {
  const { send, api, key } = createTestDocument(['a']);
  const crossOrigin = { origin: 'https://elsewhere.example' };
  expect((await send('GET', 'http://elsewhere.example/api/documents')).status).toBe(403);
  expect((await send('DELETE', api, undefined, crossOrigin)).status).toBe(403);
  expect((await send('POST', `/annotations/${key}/`, {}, crossOrigin)).status).toBe(403);
  expect(
    (await send('GET', '/api/documents', undefined, crossOrigin)).headers['access-control-allow-origin'],
  ).toBeUndefined();
  expect(
    (await send('GET', `/iiif/${key}/manifest.json`, undefined, crossOrigin)).headers['access-control-allow-origin'],
  ).toBe('*');
});

test.each(['', '/htr'])(
  'behind a proxy that forwards "%s", reading is open and all else needs the token',
  async (prefix) => {
    const { send, api, key, findWord } = createTestDocument(['a'], PUBLIC);
    expect((await send('GET', `${prefix}/iiif/${key}/manifest.json`)).json.id).toBe(
      `https://library.example/htr/iiif/${key}/manifest.json`,
    );
    expect((await send('GET', `${prefix}/view/${key}`)).text).toMatch(/src="\/htr\/app\/main.js".*data-access="read"/s);
    expect((await send('GET', `${prefix}/app/main.js`)).status).toBe(200);
    for (const path of [api, '/api/search?q=a', '/%61pi/documents'])
      expect((await send('GET', prefix + path)).status).toBe(401);
    const { id } = await findWord('a');
    expect((await send('DELETE', id)).status).toBe(401);
    const { json } = await send(
      'POST',
      `${prefix}${api}/edits`,
      { author: 'Editor B', changes: [{ op: 'confirm', annotation: id }] },
      BEARER,
    );
    expect(json.items.at(-1).reviewer).toBe('Editor A');
  },
);

test.each(['x-forwarded-for', 'x-real-ip', 'forwarded', 'via'])(
  'without a public URL, a request with the proxy header %s is rejected',
  async (name) => {
    const { send, api } = createTestDocument(['a'], { tokens: PUBLIC.tokens });
    const headers = { [name]: '203.0.113.7' };
    const { status, json } = await send('GET', '/api/documents', undefined, headers);
    expect([status, json.detail]).toEqual([403, expect.stringContaining('--public-url')]);
    expect((await send('DELETE', api, undefined, headers)).status).toBe(403);
    expect((await send('GET', '/healthz', undefined, headers)).status).toBe(200);
    expect((await send('GET', api, undefined, { ...headers, ...BEARER })).status).toBe(200);
  },
);

test('without a public URL, the HTTP/1.0 request of a bare nginx proxy_pass is rejected', async () => {
  const server = serve({ fetch: createTestServer().app.fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const getStatus = async (version: string) => {
    const socket = connect(port, '127.0.0.1');
    socket.write(`GET /api/documents HTTP/${version}\r\nHost: 127.0.0.1:${port}\r\nConnection: close\r\n\r\n`);
    return (await readText(socket)).split(' ')[1];
  };
  expect([await getStatus('1.0'), await getStatus('1.1')]).toEqual(['403', '200']);
});

test('the session cookie authenticates same-origin requests only', async () => {
  const { send, api } = createTestDocument(['a'], PUBLIC);
  const setCookie = (await send('POST', '/api/session', undefined, BEARER)).headers['set-cookie'];
  expect(setCookie).toMatch(/Path=\/htr; HttpOnly; Secure; SameSite=Strict/);
  const cookie = setCookie.split(';')[0];
  expect((await send('GET', api, undefined, { cookie })).status).toBe(200);
  expect((await send('DELETE', api, undefined, { cookie, origin: 'https://elsewhere.example' })).status).toBe(403);
});

test('stored data holds no host name', async () => {
  const { send, key, findWord, dataDirectory, services } = createTestDocument(['a'], {
    ...PUBLIC,
    publicUrl: 'https://first.example',
  });
  const note = { type: 'Annotation', bodyValue: 'x', target: (await findWord('a')).id };
  const { json } = await send('POST', `/annotations/${key}/`, note, BEARER);
  services.resources.store.$client.pragma('wal_checkpoint(truncate)');
  expect(readFileSync(join(dataDirectory, 'dubia.sqlite'), 'latin1')).not.toContain('first.example');
  const moved = await createTestServer({ publicUrl: 'https://second.example' }, dataDirectory).get(
    new URL(json.id).pathname,
  );
  expect(moved.target).toBe(note.target.replace('first', 'second'));
});

test('an HTTP caller cannot name a local file or a model directory', async () => {
  const { send, get } = createTestServer();
  for (const body of [
    { source: DEMO_MANIFEST_PATH },
    { source: `file://${DEMO_MANIFEST_PATH}` },
    { upload: '../..' },
    { demo: true, model: '/tmp' },
  ]) {
    expect([400, 403, 404, 422]).toContain((await send('POST', '/api/documents', body)).status);
  }
  expect((await get('/api/documents')).documents).toEqual([]);
});

test("a library's label stays text in the page, under a strict policy", async () => {
  const { send, key } = createTestDocument(['a'], {}, '</title><script>alert(1)</script>');
  const { text, headers } = await send('GET', `/view/${key}`);
  expect(text).not.toContain('<script>alert');
  expect(headers['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self';.*img-src 'self' https:\/\/library.example/,
  );
});

test('metrics need the token, count requests by route, and name no document', async () => {
  const secret = 'a-token-for-this-test';
  const { send, key } = createTestDocument(['in principio'], {
    publicUrl: 'http://127.0.0.1:8765',
    tokens: [{ secret }],
  });
  await send('GET', `/iiif/${key}/1/annotations.json`);
  expect((await send('GET', '/metrics')).status).toBe(401);
  const { text } = await send('GET', '/metrics', undefined, { authorization: `Bearer ${secret}` });
  expect(text).toMatch(
    /dubia_http_request_seconds_count\{method="GET",route="\/iiif\/:doc[^"]*annotations.json",status="200"\} 1/,
  );
  expect(text).toContain('dubia_queue_pages{status="queued"} 0');
  expect(text).not.toContain(key);
});

test('the collection of all documents needs a token, and leads to manifests that need none', async () => {
  const { send, key } = createTestDocument(['ave'], {
    publicUrl: 'https://example.org/htr',
    tokens: [{ secret: 'a-long-secret' }],
  });
  expect((await send('GET', '/api/collection')).status).toBe(401);
  const authorization = 'Bearer a-long-secret';
  const { json } = await send('GET', '/api/collection?face=data&id=https://example.org/all.json', undefined, {
    authorization,
  });
  const manifest = {
    id: `https://example.org/htr/iiif/${key}/manifest.json`,
    type: 'Manifest',
    label: { none: ['Psalter'] },
  };
  expect(json).toMatchObject({ id: 'https://example.org/all.json', type: 'Collection', items: [manifest] });
  expect((await send('GET', manifest.id)).json).toMatchObject(manifest);
});

test('a body that is not marked as JSON is told how to mark it', async () => {
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const { status, json } = await createTestDocument(['ave']).send('POST', '/api/documents', '{"demo": true}', headers);
  expect([status, json.detail]).toEqual([415, expect.stringContaining('Content-Type: application/json')]);
});
