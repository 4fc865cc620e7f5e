import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createApp } from '../../src/http/app.ts';
import type { AuthOptions } from '../../src/http/auth.ts';
import { openServices } from '../../src/services/index.ts';
import { createLogger } from '../../src/util/logger.ts';
import { buildReadingFromText, buildSource, storeReadings } from './readings.ts';

const BASE_URL = 'http://127.0.0.1:8765';

export function createTempDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'dubia-test-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** The whole app on a real store, answering in this process. */
export function createTestServer(access: Partial<AuthOptions> = {}, dataDirectory = createTempDirectory()) {
  const services = openServices({ dataDirectory, workerCount: 1 });
  onTestFinished(() => services.close());
  const app = createApp(services, { host: '127.0.0.1', tokens: [], ...access }, createLogger({}));
  const send = async (method: string, url: string, body?: unknown, headers: Record<string, string> = {}) => {
    const isRaw = typeof body === 'string' || body instanceof Uint8Array;
    const response = await app.request(new URL(url, BASE_URL).href, {
      method,
      headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers },
      body: isRaw ? body : JSON.stringify(body),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = bytes.length > 0 && /json/.test(response.headers.get('content-type') ?? '');
    const json = isJson ? JSON.parse(bytes.toString()) : undefined;
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      bytes,
      text: bytes.toString(),
      json,
    };
  };
  const get = async (url: string) => (await send('GET', url)).json;
  return { app, services, dataDirectory, send, get };
}

/** A server that holds one document with these pages of text. */
export function createTestDocument(pages: string[], access: Partial<AuthOptions> = {}, name = 'Psalter') {
  const server = createTestServer(access);
  const storeTexts = (texts: string[], shift = 0, leaves: (string | number)[] = texts.map((_, i) => i + 1)) =>
    storeReadings(server.services, buildSource(name, leaves), (page) => buildReadingFromText(texts[page - 1], shift));
  const { key } = storeTexts(pages);
  const api = `/api/documents/${key}`;
  const listAnnotations = async (page = 1) => (await server.get(`/iiif/${key}/${page}/annotations.json`)).items;
  const listLines = async (page = 1) => (await listAnnotations(page)).filter((item) => item.textGranularity === 'line');
  return {
    ...server,
    key,
    api,
    storeTexts,
    listAnnotations,
    listLines,
    getText: async (page = 1) => (await listLines(page)).map((line) => line.body.value).join('\n'),
    findWord: async (text: string, page = 1) =>
      (await listAnnotations(page)).find((item) => item.textGranularity === 'word' && item.body.value === text),
    applyEdits: (...changes: object[]) => server.send('POST', `${api}/edits`, { changes, author: 'A. Reader' }),
    undoBatch: (batch: string) => server.send('POST', `${api}/edits/${batch}/undo`),
  };
}
