import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getExpectedText } from '../support/painted-page.ts';
import {
  clickButton,
  expectAccessible,
  expectEventually,
  PAGE_LINES,
  setUpApp,
  writePaintedDocument,
} from './support.ts';

const app = setUpApp(writePaintedDocument);

const listLines = async (page: number) =>
  (await app.server.api(`/iiif/${app.id}/${page}/annotations.json`)).items.filter(
    (item) => item.textGranularity === 'line',
  );

test('an image is read in the browser as on the server, and is sent nowhere', async () => {
  const page = await app.open('/');
  const requests: string[] = [];
  page.context().on('request', (request) => requests.push(request.method()));
  await page.getByRole('link', { name: 'Read an image in this browser' }).click();
  await page.getByLabel('Choose an image').setInputFiles('iiif/demo/1.txt');
  await page.getByRole('alert').filter({ hasText: 'cannot open 1.txt' }).waitFor();
  await page.getByLabel('Choose an image').setInputFiles(join(app.data, 'Gospel', '1.jpg'));
  await page.getByRole('link', { name: 'Save the text' }).waitFor({ timeout: 50_000 });
  await clickButton(page, 'Iohannes.');
  await page.getByText('chance to be right').waitFor();
  await page.getByLabel('Legend').waitFor();
  await expectAccessible(page);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save the text').click()]);
  const server = (await listLines(1)).map((line) => `${line.body.value}\n`).join('');
  expect(readFileSync(await download.path(), 'utf8')).toBe(server);
  expect(new Set(requests)).toEqual(new Set(['GET', 'HEAD']));
});

test('the Learn button makes a model, which reads the pages again and can be removed', async () => {
  const page = await app.open();
  await clickButton(page, 'Learn');
  const learn = page.locator('.learn').getByRole('button', { name: 'Learn' });
  await learn.click();
  await page.getByRole('alert').filter({ hasText: 'Review a page' }).waitFor();
  const truth = PAGE_LINES[0].map((line) => getExpectedText(line).replaceAll('a', 'ɑ'));
  const changes = (await listLines(1)).map(({ id, revision }, row) => ({
    op: 'correct',
    annotation: id,
    revision,
    text: truth[row],
  }));
  await app.server.api(`/api/documents/${app.id}/edits`, { changes });
  await page.getByLabel('The new model’s name').fill('john');
  await Promise.all([page.waitForRequest((request) => request.method() === 'POST'), learn.click()]);
  await expectEventually(async () => (await app.server.api(`/api/documents/${app.id}/learn`)).error).toBeUndefined();
  await page.reload();
  await clickButton(page, 'Learn');
  await page.getByText(/Learned from 12 corrected lines.*New letters: ɑ/).waitFor({ timeout: 90_000 });
  await expectAccessible(page);
  await clickButton(page, 'Read again with dubia');
  await page.getByText('Nothing was queued').waitFor();
  await clickButton(page, 'Read again with john');
  await page.getByText('This document was read with john.').waitFor();
  await expectEventually(async () => (await listLines(3))[0].generator.name).toBe('john');
  page.once('dialog', (dialog) => dialog.accept());
  await clickButton(page, 'Remove john');
  await expectEventually(() => page.locator('.learn li').count()).toBe(2);
}, 150_000);
