import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from '../../scripts/browser.ts';
import { startServer, waitUntil } from '../support/cli.ts';
import { writeFiles } from '../support/external-models.ts';
import { FAINT_GLYPH, paintPage, SAMPLE_LINES } from '../support/painted-page.ts';

/** Starts a browser and the built server, and waits until `source` has been read. */
export function setUpApp(source: (tempDirectory: string) => string | Promise<string>, ...flags: string[]) {
  const data = mkdtempSync(join(tmpdir(), 'dubia-browser-'));
  const state = { data } as {
    data: string;
    browser: Browser;
    server: Awaited<ReturnType<typeof startServer>>;
    id: string;
  };
  beforeAll(async () => {
    state.server = await startServer(data, await source(data), ...flags);
    [, state.id] = await waitUntil(() => /view\/(\w+)/.exec(state.server.output.stdout));
    await state.server.finished(state.id);
    state.browser = await launchBrowser();
  });
  afterAll(async () => {
    await state.browser?.close();
    await state.server?.stop();
    rmSync(data, { recursive: true });
  });

  /** The test fails if the page throws, breaks its policy or reaches beyond this machine. */
  async function open(path = `/view/${state.id}`, options: BrowserContextOptions = {}): Promise<Page> {
    const context = await state.browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
    const page = await context.newPage();
    const errors: string[] = [];
    page.setDefaultTimeout(20_000);
    page.on('pageerror', (error) => errors.push(String(error.stack)));
    page.on('console', (message) => /Content.Security.Policy/.test(message.text()) && errors.push(message.text()));
    page.on('request', (request) => /^https?:\/\/(?!127\.0\.0\.1)/.test(request.url()) && errors.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(errors).toEqual([]);
    });
    await page.goto(new URL(path, state.server.base).href);
    return page;
  }
  return Object.assign(state, { open });
}

/** The lines of three painted pages. The second has two regions, and each has doubtful words. */
export const PAGE_LINES = [
  SAMPLE_LINES,
  [
    ...SAMPLE_LINES.slice(0, 5),
    '',
    '',
    '',
    '',
    ...SAMPLE_LINES.slice(5).map((line) => line.replaceAll('t ', `t${FAINT_GLYPH} `)),
  ],
  SAMPLE_LINES.toReversed(),
];

/** Writes those pages as a directory of images named "Gospel" in `root`. */
export async function writePaintedDocument(root: string): Promise<string> {
  const images = await Promise.all(PAGE_LINES.map((lines) => paintPage(lines.join('\n'))));
  return writeFiles(join(root, 'Gospel'), Object.fromEntries(images.map((image, i) => [`${i + 1}.jpg`, image])));
}

export const expectEventually = <T>(getValue: () => T) => expect.poll(getValue, { timeout: 20_000 });

export const clickButton = (page: Page, name: string | RegExp) =>
  page.getByRole('button', { name, exact: true }).first().click();

export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).exclude('#viewer').analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
}

export const getBox = (item) => {
  const [x, y, width, height] = item.target.selector[0].value.slice(5).split(',').map(Number);
  return { x, y, width, height };
};

/** Waits until Mirador's image has stopped moving. Returns a function from fractions of the page width to window coordinates. */
export async function waitForImage(page: Page): Promise<(x: number, y: number) => [number, number]> {
  const measureImage = async () => {
    await page.waitForTimeout(400);
    return page.evaluate(() => {
      const osdViewer = window.Mirador?.OSDReferences.get('main')?.current;
      const image = osdViewer?.world.getItemAt(0);
      if (!image?.getFullyLoaded()) return undefined;
      const [view, screen] = [osdViewer.viewport.getBounds(true), osdViewer.element.getBoundingClientRect()];
      const scale = screen.width / view.width;
      return [screen.x - view.x * scale, screen.y - view.y * scale, image.getBounds().width * scale].join();
    });
  };
  const frame = await waitUntil(async () => {
    const first = await measureImage();
    return first === (await measureImage()) && first;
  }, 30);
  const [left, top, width] = String(frame).split(',').map(Number);
  return (x, y) => [left + x * width, top + y * width];
}
