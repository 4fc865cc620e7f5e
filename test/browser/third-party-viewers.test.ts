// Published manifests in other people's viewers, loaded from another origin. docs/viewers.md states these results.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import type { Page } from 'playwright-core';
import sharp from 'sharp';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../../scripts/browser.ts';
import { parseManifest } from '../../src/iiif/parse/manifest.ts';
import { buildCanvas3, buildManifest3, MockIiifServer } from '../support/mock-iiif-server.ts';
import { buildReadingFromText, storeReadings } from '../support/readings.ts';
import { createTestServer } from '../support/server.ts';
import { getViewerDirectories } from './viewer-packages.ts';

const LINES = ['In principio erat uerbum', 'et uerbum erat apud deum', 'omnia per ipsum d<i>c& facta'];
/** The same lines, in which "apud" is doubtful. */
const READING = LINES.join('\n').replace('apud', 'apud|aput');
const CANVAS_SIZE = { width: 800, height: 400 };
const POLL_OPTIONS = { timeout: 40_000 };

const viewerDirectories = await getViewerDirectories();
const browser = await launchBrowser();
const library = await MockIiifServer.start();
afterAll(() => Promise.all([browser.close(), library.close()]));

const blankPage = sharp({ create: { ...CANVAS_SIZE, channels: 3, background: '#eee' } });
const image = await library.addImageService('/image', await blankPage.jpeg().toBuffer());
const buildCanvas = (page: number) => buildCanvas3(library.getUrl(`/canvas/${page}`), CANVAS_SIZE, image);

/** Listens on loopback until the test ends, and returns the origin. */
async function listen({ fetch }: { fetch: Parameters<typeof serve>[0]['fetch'] }): Promise<string> {
  const server = serve({ fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Starts a server that has read the manifest. Returns its origin and the document's id. */
async function publish(manifest: object): Promise<{ origin: string; key: string }> {
  const { app, services } = createTestServer();
  const location = library.getUrl('/manifest.json');
  const source = { location, label: 'Gospels', manifest: JSON.stringify(manifest) };
  const parsed = parseManifest({ ...manifest }, location);
  const { key } = storeReadings(services, { ...source, ...parsed }, () => buildReadingFromText(READING));
  return { origin: await listen(app), key };
}

/** Opens a page, on another origin than Dubia's, that embeds a viewer. */
async function openViewer(manifestPath: string, buildHtml: (manifestUrl: string) => string): Promise<Page> {
  const { origin, key } = await publish(buildManifest3([buildCanvas(1)]));
  const manifestUrl = `${origin}/iiif/${key}/${manifestPath}`;
  const site = new Hono().get('/', (c) => c.html(`<!doctype html><meta charset="utf-8">${buildHtml(manifestUrl)}`));
  for (const [name, root] of Object.entries(viewerDirectories)) {
    site.use(`/${name}/*`, serveStatic({ root, rewriteRequestPath: (path) => path.slice(name.length + 1) }));
  }
  return openPage(await listen(site));
}

/** The test fails if the page throws. */
async function openPage(url: string): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  await context.route(/^https?:\/\/(?!127\.0\.0\.1)/, (route) => route.abort());
  const page = await context.newPage();
  const errors: string[] = [];
  page.setDefaultTimeout(POLL_OPTIONS.timeout);
  page.on('pageerror', (error) => errors.push(String(error.stack)));
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return page;
}

const expectTexts = (page: Page, selector: string, expected: string[]) =>
  expect
    .poll(async () => (await page.locator(selector).allTextContents()).map((text) => text.trim()), POLL_OPTIONS)
    .toEqual(expected);

async function submitSearch(page: Page, selector: string, query: string): Promise<void> {
  await page.locator(selector).fill(query);
  await page.locator(selector).press('Enter');
}

/** Each manifest for viewers, and the texts that a viewer lists for it. */
const MANIFESTS: [path: string, texts: string[]][] = [
  ['lines/manifest.json', LINES],
  ['viewer/lines/manifest.json', LINES],
  ['viewer/manifest.json', [...LINES, 'apud (40%)']],
];

describe('Mirador 4 with default settings', () => {
  const buildHtml = (manifestId: string) => `<div id="viewer"></div><script src="/mirador/dist/mirador.min.js"></script>
    <script>Mirador.viewer(${JSON.stringify({ id: 'viewer', windows: [{ manifestId }] })})</script>`;

  test.each(MANIFESTS)('lists the text of %s and finds a word', async (path, texts) => {
    const page = await openViewer(path, buildHtml);
    await page.getByRole('button', { name: /sidebar/i }).click();
    await page.getByRole('tab', { name: 'Annotations' }).click();
    await expectTexts(page, '[role=menuitem][annotationid]', texts);
    await page.getByRole('tab', { name: 'Search' }).click();
    await submitSearch(page, 'aside [role=combobox]', 'principio');
    await expectTexts(page, 'li strong', ['principio']);
  });
});

test("the app's Mirador opens the linked page instead of the manifest's start, and overlays the heatmap", async () => {
  const start = { id: library.getUrl('/canvas/2'), type: 'Canvas' };
  const { origin, key } = await publish(buildManifest3([1, 2, 3].map(buildCanvas), { start }));
  const page = await openPage(`${origin}/view/${key}#3`);
  const highlight = page.locator('.heatmap path');
  await highlight.waitFor();
  expect(await page.getByRole('button', { name: 'Next item' }).isDisabled()).toBe(true);
  const word = await highlight.boundingBox();
  const canvas = await page.locator('.heatmap').boundingBox();
  // "apud" starts at x = 400.
  expect(word && canvas && (word.x - canvas.x) / canvas.width).toBeCloseTo(400 / CANVAS_SIZE.width, 1);
  await page.getByRole('button', { name: 'Previous item' }).click();
  await page.waitForURL(/#2$/);
  await highlight.waitFor();
});

describe('mirador-textoverlay', () => {
  // The plugin's bundle needs Mirador's copy of React as a global. This captures it when React exports `useState`.
  const exposeReact = `Object.defineProperty(Object.prototype, 'useState', { configurable: true, set(useState) {
    delete Object.prototype.useState;
    window.React = Object.assign(this, { useState });
  } })`;
  // Only the overlay is loaded. The plugin's toolbar needs Mirador's theme, which separate bundles cannot share.
  const buildHtml = (manifestId: string) => `<div id="viewer"></div>
    <script>${exposeReact}</script><script src="/mirador3/dist/mirador.min.js"></script>
    <script src="/textoverlay/umd/mirador-textoverlay.min.js"></script>
    <script>
      function adaptForTextOverlay(url, action) {
        for (const canvas of action.manifestJson?.items ?? []) {
          for (const link of canvas.seeAlso ?? []) link['@id'] = link.id;
        }
        if (action.annotationJson) action.annotationJson.resources = [];
      }
      Mirador.viewer({
        id: 'viewer',
        windows: [{ manifestId: '${manifestId}' }],
        window: { textOverlay: { enabled: true, visible: true, selectable: true } },
        requests: { postprocessors: [adaptForTextOverlay] },
      }, (MiradorTextOverlay.default ?? MiradorTextOverlay).slice(0, 1));
    </script>`;

  test.each(['manifest.json', 'viewer/lines/manifest.json'])('overlays the ALTO of %s', async (path) => {
    const page = await openViewer(path, buildHtml);
    await expectTexts(page, '.openseadragon-canvas svg text', LINES);
    const firstWord = page.locator('.openseadragon-canvas svg tspan').first();
    expect(await firstWord.getAttribute('x')).toBe('100');
  });
});

describe('Clover', () => {
  const buildHtml = (manifestUrl: string) => `<div id="clover"></div>
    <script type="module">
      import { renderClover } from '/clover/dist/clover.js';
      renderClover(document.getElementById('clover'), { iiifContent: '${manifestUrl}' });
    </script>`;
  const ITEM = '.clover-iiif-annotation-item';

  test.each(MANIFESTS)('lists the text of %s and finds a word', async (path, texts) => {
    const page = await openViewer(path, buildHtml);
    await page.getByRole('tab', { name: /annotations/i }).click();
    await expectTexts(page, ITEM, texts);
    await page.getByRole('tab', { name: /search/i }).click();
    await submitSearch(page, 'input[name=searchTerms]', 'principio');
    await expectTexts(page, ITEM, ['principio']);
  });

  test('opens the manifest for programs', async () => {
    const page = await openViewer('manifest.json', buildHtml);
    await page.getByRole('tab', { name: /annotations/i }).click();
    await page.locator(ITEM).getByText(LINES[0], { exact: true }).waitFor();
  });
});

describe('TIFY', () => {
  const buildHtml = (manifestUrl: string) => `<link rel="stylesheet" href="/tify/dist/tify.css">
    <div id="tify" style="height: 780px"></div>
    <script type="module">
      import Tify from '/tify/dist/tify.js';
      new Tify(${JSON.stringify({ container: '#tify', view: 'text', manifestUrl })});
    </script>`;

  test.each(MANIFESTS)('lists the text of %s with a box for each item', async (path, texts) => {
    const page = await openViewer(path, buildHtml);
    await expectTexts(page, '.tify-text-item', texts);
    await expect.poll(() => page.locator('.tify-media-overlay').count(), POLL_OPTIONS).toBe(texts.length);
  });
});

describe('Universal Viewer', () => {
  const buildHtml = (manifest: string) => `<link rel="stylesheet" href="/universalviewer/dist/uv.css">
    <div id="uv" class="uv" style="width: 1260px; height: 780px"></div>
    <script src="/universalviewer/dist/umd/UV.js"></script>
    <script>UV.init('uv', ${JSON.stringify({ manifest })})</script>`;

  test.each(['manifest.json', 'viewer/lines/manifest.json'])('marks a hit and offers the text of %s', async (path) => {
    const page = await openViewer(path, buildHtml);
    await submitSearch(page, '#searchWithinInput', 'principio');
    await expect.poll(() => page.locator('.annotationRect').count(), POLL_OPTIONS).toBe(1);
    await page.getByRole('button', { name: 'Download' }).click();
    await page.getByText(/Transcription \(text\)/).waitFor();
  });
});
