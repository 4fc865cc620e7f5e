import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../support/cli.ts';
import { MockIiifServer, respondWith, stallResponse } from '../support/mock-iiif-server.ts';
import { paintSamplePage } from '../support/painted-page.ts';
import { clickButton, expectAccessible, expectEventually, setUpApp, writePaintedDocument } from './support.ts';

const home = setUpApp(writePaintedDocument);
const iiifServer = await MockIiifServer.start();
afterAll(() => iiifServer.close());

test('a pasted manifest is read with the chosen settings, and can be cancelled, retried and deleted', async () => {
  const source = await iiifServer.addManifest(
    'Letters',
    await Promise.all([0, 1, 2, 3].map((i) => paintSamplePage(i))),
  );
  iiifServer.injectFault('/2.jpg', respondWith(404));
  iiifServer.injectFault('/3.jpg', stallResponse);
  const page = await home.open('/');
  await page.getByLabel('The address of').fill(iiifServer.getUrl('/nothing.json'));
  await clickButton(page, 'Read');
  await page.getByRole('alert').filter({ hasText: '404' }).waitFor();
  await page.getByLabel('The address of').fill(source);
  await page.getByLabel('Pages').fill('1-3');
  await page.getByText('Advanced settings').click();
  await page.getByLabel('Runs').fill('3');
  await clickButton(page, 'Read');
  const card = page.locator('.documents > li', { hasText: 'Letters' });
  await expectEventually(() => card.locator('.latest').textContent()).toMatch(/\w+ \w+ \w+/);
  await card.getByRole('alert').waitFor();
  await expectAccessible(page);
  await clickButton(page, 'Cancel');
  await card.locator('progress').waitFor({ state: 'detached' });
  iiifServer.clearFaults();
  await clickButton(page, 'Resume');
  await expectEventually(() => card.textContent()).toMatch(/3 of 4 pages read.*about \d+% of them wrong/);
  expect(await page.getByLabel('Pages').inputValue()).toBe('');
  await expectEventually(() => card.locator('img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(50);
  const [{ id }] = (await home.server.api('/api/documents')).documents;
  expect(
    (await home.server.api(`/api/annotations?document=${id}&granularity=line&detail=true`)).items[0].runs,
  ).toHaveLength(3);

  await card.getByRole('link').click();
  await clickButton(page, 'Share');
  await page.getByText('missing from an export: 1 of 4').waitFor();
  await page.getByText('this computer only').waitFor();
  await page.getByRole('link', { name: 'Ground truth' }).click();
  await page.getByRole('alert').filter({ hasText: 'has been reviewed yet' }).waitFor();
  await page.getByRole('link', { name: 'Static site' }).click();
  await page.getByRole('alert').filter({ hasText: 'Give the address' }).waitFor();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Plain text' }).click(),
  ]);
  expect(download.suggestedFilename()).toBe('Letters-partial.txt');

  await page.getByRole('link', { name: 'Dubia' }).click();
  await clickButton(page, 'Read more pages');
  await expectEventually(() => card.textContent()).toContain('4 of 4 pages read');
  page.once('dialog', (dialog) => dialog.accept());
  await card.getByRole('button', { name: 'Delete' }).click();
  await card.waitFor({ state: 'detached' });
  const response = await page.goto(`${home.server.base}/view/${id}`);
  expect(response.status()).toBe(404);
  await page.getByRole('alert').filter({ hasText: 'leads to no document' }).waitFor();
});

test('a blank address is explained, and one without a scheme gets https', async () => {
  const page = await home.open('/');
  await page.getByLabel('The address of').fill('  ');
  await clickButton(page, 'Read');
  await page.getByRole('alert').filter({ hasText: 'The address is blank' }).waitFor();
  await page.route('**/api/documents', (route) => route.fulfill({ json: {} }));
  await page.getByLabel('The address of').fill('library.example/manifest.json');
  const [request] = await Promise.all([page.waitForRequest('**/api/documents'), clickButton(page, 'Read')]);
  expect(request.postDataJSON().source).toBe('https://library.example/manifest.json');
});

test('every uploaded file that cannot be read is named, without a path on the server', async () => {
  const page = await home.open('/');
  const toFile = (name: string, content: string | Buffer) => ({
    name,
    mimeType: 'application/octet-stream',
    buffer: Buffer.from(content),
  });
  await page.getByLabel('Choose files').setInputFiles(toFile('notes.txt', 'text'));
  await page.getByRole('alert').filter({ hasText: 'no file is an image or a PDF (notes.txt)' }).waitFor();
  await page
    .getByLabel('Choose files')
    .setInputFiles([
      toFile('leaf.jpg', await paintSamplePage(1)),
      toFile('leaf2.docx', 'text'),
      toFile('torn.pdf', '%PDF-1.4 torn'),
    ]);
  const card = page.locator('.documents > li', { hasText: 'leaf and 2 more' });
  await card.getByText('not among the pages: leaf2.docx').waitFor();
  await card.getByRole('alert').filter({ hasText: 'torn failed' }).waitFor();
  expect(await card.textContent()).not.toContain('uploads');
});

test('dropped images become a document whose text appears as it is read', async () => {
  const page = await home.open('/');
  await page.getByLabel('Model').waitFor();
  await page.evaluate(
    (bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(bytes)], 'Feuillet é.JPG'));
      dispatchEvent(new DragEvent('drop', { dataTransfer }));
    },
    [...(await paintSamplePage())],
  );
  await page.getByRole('link', { name: 'Feuillet é' }).click();
  await expectEventually(() => page.locator('.word').count()).toBeGreaterThan(10);
});

test("the demo is one click away, all documents can be searched, and the API's page works offline", async () => {
  const page = await home.open('/');
  await page.getByLabel('Search all documents').fill('et');
  await expectEventually(() => page.locator('.entries').textContent()).toContain('Gospel');
  await page.locator('.entries a').first().click();
  await page.waitForURL(/view/);
  await page.goBack();
  await expectEventually(() => page.getByLabel('Search all documents').inputValue()).toBe('et');
  await clickButton(page, 'Open the demo');
  await page.waitForURL('**/view/*');
  expect(await page.title()).toContain('(demo)');
  await page.goto(`${home.server.base}/docs`);
  await page.getByText('GET /api/annotations').click();
  await page.getByText('maxConfidence').waitFor();
  await page.getByText('POST /api/documents/{doc}/cancel').click();
  await page.getByRole('heading', { name: 'Path' }).waitFor();
  await expectAccessible(page);
});

test('on a public server the app is read-only until the token is given', async () => {
  const server = await startServer(
    home.data,
    '--token',
    'Editor A:a-long-secret',
    '--public-url',
    'http://127.0.0.1:1',
  );
  onTestFinished(() => server.stop());
  const [, base] = /listens on (\S+)\//.exec(server.output.stdout);
  const page = await home.open(`${base}/`);
  await page.route('**/mirador.min.js', (route) => route.abort());
  await page.goto(`${base}/view/${home.id}`);
  await page.locator('.word').first().click();
  await page.locator('.readings').waitFor();
  expect(await page.getByRole('button', { name: /Review|Confirm/ }).count()).toBe(0);
  await page.getByRole('link', { name: 'Sign in to edit' }).click();
  await page.getByLabel('Your token').fill('a-long-secret');
  await clickButton(page, 'Sign in');
  await page.getByRole('link', { name: 'Gospel' }).click();
  await page.locator('.word').first().click();
  await clickButton(page, 'Confirm');
  await page.getByText('confirmed by Editor A').waitFor();
});
