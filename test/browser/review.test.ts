// An editor's work on three painted pages.
import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import {
  clickButton,
  expectAccessible,
  expectEventually,
  getBox,
  setUpApp,
  waitForImage,
  writePaintedDocument,
} from './support.ts';

const app = setUpApp(writePaintedDocument);
const queryAnnotations = async (query: string) => (await app.server.api(`/api/annotations?limit=1000&${query}`)).items;
const getShortId = (item) => item.id.split('/').pop();
const fetchAnnotation = (name: string) => app.server.api(`/annotations/${app.id}/${name}`);
const getLineTexts = (page: Page) =>
  page
    .locator('.transcription p > span')
    .allTextContents()
    .then((all) => all.map((text) => text.trim()));
const getCard = (page: Page) => page.locator('section.card');
const clickAnnotation = (page: Page, item) => page.locator(`[data-id="${getShortId(item)}"]`).click();
const openAt = (number: number, item?) => app.open(`/view/${app.id}#${number}${item ? `/${getShortId(item)}` : ''}`);

test('a letter after which a run adds text is marked', async () => {
  const page = await openAt(2);
  await expectEventually(() => page.locator('.word .inserted').count()).toBeGreaterThan(0);
});

test('a page shows its doubt by word, character and run', async () => {
  const page = await openAt(3);
  for (const [measure, filter] of [
    ['confidence', 'maxConfidence'],
    ['agreement', 'maxAgreement'],
  ]) {
    await page.getByLabel('Colour by').selectOption(measure);
    await expectEventually(() => page.locator('.word.red').count()).toBe(
      (await queryAnnotations(`canvas=3&${filter}=0.499`)).length,
    );
  }
  const [word] = await queryAnnotations('canvas=3&sort=confidence');
  await clickAnnotation(page, word);
  expect(await getCard(page).locator('.readings small:last-child').allTextContents()).toEqual(
    word.readings.map(({ count }) => (count === 0 ? 'no run' : `${count} run${count === 1 ? '' : 's'}`)),
  );
  await expectEventually(() =>
    getCard(page)
      .locator('img')
      .evaluate((image) => image.naturalWidth),
  ).toBeGreaterThan(10);
  await expectAccessible(page);
  await page.getByLabel('Show').selectOption('characters');
  await expectEventually(() => page.locator('.word > span.red').count()).toBeGreaterThan(0);
  await page.getByLabel('Show').selectOption('Run 2');
  await expectEventually(() => getLineTexts(page)).toEqual(
    (await queryAnnotations('canvas=3&granularity=line&detail=true')).map((line) => line.runs[1]),
  );
  expect(await page.locator('.panel .matrix td').count()).toBe(25);
  await page.locator('.strip button').first().click();
  expect(await page.locator('header select option:checked').textContent()).toBe(
    (await app.server.api(`/api/documents/${app.id}`)).canvases[0].label,
  );
});

test('the queue is worked from the keyboard alone', async () => {
  const page = await app.open();
  const words = await queryAnnotations('sort=confidence');
  const getCurrentWordId = () => page.locator('.reviewer').getAttribute('data-word');
  const getRemainingErrors = async () => Number(await page.locator('.statistics dd').first().textContent());
  await clickButton(page, 'Review');
  await page.getByLabel('Order').selectOption('doubt');
  await expectEventually(getCurrentWordId).toBe(getShortId(words[0]));
  const before = await getRemainingErrors();
  await page.locator('.line-image img').waitFor();
  await expectAccessible(page);
  const readingIndex = words[1].readings.findIndex(
    ({ value }) => value && !value.includes(' ') && value !== words[1].body.value,
  );
  await page.keyboard.press('Enter');
  await page.keyboard.press(String(readingIndex + 1));
  await page.keyboard.type('þing2\n');
  await expectEventually(() =>
    Promise.all(words.slice(0, 3).map((word) => fetchAnnotation(getShortId(word)))),
  ).toMatchObject([
    { reviewState: 'confirmed' },
    { body: { value: words[1].readings[readingIndex].value } },
    { body: { value: 'þing2' } },
  ]);
  await expectEventually(getRemainingErrors).toBeLessThan(before - 1);
  await page.keyboard.press('Control+z');
  await expectEventually(getCurrentWordId).toBe(getShortId(words[2]));
  await expectEventually(async () => (await fetchAnnotation(getShortId(words[2]))).reviewState).toBe('unreviewed');

  await page.getByLabel('Order').selectOption('reading');
  await expectEventually(getCurrentWordId).toBe(getShortId((await queryAnnotations('maxConfidence=0.799'))[0]));
  await page.getByLabel('Order').selectOption('audit');
  await expectEventually(
    async () => (await fetchAnnotation(await getCurrentWordId())).confidence,
  ).toBeGreaterThanOrEqual(0.8);
  await page.keyboard.type('\n\n\nx\n');
  await expectEventually(() => page.locator('.statistics').textContent()).toMatch(
    /1 of 4\. 95% interval 4\.6% to 69\.9%/,
  );
});

test('a confusion is corrected in many words at once, with one undo', async () => {
  const page = await app.open();
  await clickButton(page, 'Compare');
  await page.locator('.letters button').first().waitFor();
  await expectAccessible(page);
  await page.getByLabel('Every').selectOption('letters');
  await page.getByLabel('As read').fill('p');
  await page.getByLabel('Special characters').last().click();
  await clickButton(page, 'Insert thorn');
  for (const tile of [0, 1, 2]) await page.locator('.concordance input').nth(tile).check();
  await expectAccessible(page);
  await clickButton(page, 'Correct 3');
  await expectEventually(() => queryAnnotations('contains=þ')).toHaveLength(3);
  await clickButton(page, 'Undo');
  await expectEventually(() => queryAnnotations('contains=þ')).toHaveLength(0);
});

test('lines are edited, split, joined, moved, deleted and drawn', async () => {
  const page = await openAt(1);
  const [, , , third, fourth, fifth] = await queryAnnotations('canvas=1&granularity=line');
  await clickAnnotation(page, third);
  await page.getByLabel('The line', { exact: true }).fill('unum duotres');
  await clickButton(page, 'Save');
  await clickButton(page, /^duotres/);
  await page.getByLabel('a space splits it').fill('duo tres');
  await page.keyboard.press('Enter');
  await expectEventually(() => getLineTexts(page)).toContain('unum duo tres');
  await page
    .locator('.word', { hasText: /^unum$/ })
    .first()
    .click();
  await clickButton(page, 'Join with next');
  await expectEventually(() => getLineTexts(page)).toContain('unumduo tres');
  await clickAnnotation(page, fourth);
  await expectAccessible(page);
  await clickButton(page, 'Move line up');
  await expectEventually(async () => (await getLineTexts(page)).slice(3, 5)).toEqual([
    fourth.body.value,
    'unumduo tres',
  ]);

  await clickAnnotation(page, fifth);
  await clickButton(page, 'Delete line');
  await expectEventually(() => getLineTexts(page)).not.toContain(fifth.body.value);
  const { width } = (await app.server.api(`/api/documents/${app.id}`)).canvases[0];
  const toWindowPoint = await waitForImage(page);
  const box = getBox(fifth);
  await clickButton(page, 'Draw a line');
  await page.mouse.move(...toWindowPoint((box.x - 10) / width, (box.y - 5) / width));
  await page.mouse.down();
  await page.mouse.move(...toWindowPoint((box.x + box.width + 10) / width, (box.y + box.height + 5) / width), {
    steps: 3,
  });
  await page.mouse.up();
  await getCard(page).getByText('A person drew this line.').waitFor();
  const shared = (await getLineTexts(page))[5].split(' ').filter((word) => fifth.body.value.includes(word));
  expect(shared.length).toBeGreaterThan(2);
});

test('regions change places', async () => {
  const page = await openAt(2);
  const listRegionIds = async () => (await queryAnnotations('canvas=2&granularity=block')).map(getShortId);
  const [first, second] = await listRegionIds();
  await page.locator('.number').first().click();
  await clickButton(page, 'Move region down');
  await expectEventually(async () => (await listRegionIds()).slice(0, 2)).toEqual([second, first]);
});

test('a link leads to a word, which is marked, expanded, found and exported', async () => {
  const word = (await queryAnnotations('canvas=2&review=unreviewed'))[20];
  const page = await openAt(2, word);
  await waitForImage(page);
  expect((await page.locator('.marker').boundingBox()).height).toBeGreaterThan(30);
  await page.getByLabel('Mark').selectOption('supplied');
  await page.locator('.word.supplied').waitFor();
  await page.getByLabel('Expansion').fill('archiepiscopus');
  await page.keyboard.press('Enter');
  await expectEventually(() => fetchAnnotation(getShortId(word))).toMatchObject({
    mark: 'supplied',
    expansion: 'archiepiscopus',
  });
  await clickButton(page, 'Next page');
  await clickButton(page, 'Search');
  await page.keyboard.type('Archiepiscopvs');
  await page.locator('.entries a').click();
  await expectAccessible(page);
  await clickButton(page, 'Share');
  expect(await page.getByLabel('This word or line').inputValue()).toBe(
    `${app.server.base}/view/${app.id}#2/${getShortId(word)}`,
  );
  await expectAccessible(page);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'TEI' }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toContain('<expan>archiepiscopus</expan>');
  await clickButton(page, 'History');
  await clickButton(page, 'Revert');
  await expectEventually(async () => (await fetchAnnotation(getShortId(word))).expansion).toBeUndefined();
  await expectAccessible(page);
});

test.each([
  [768, 1024],
  [1024, 768],
  [390, 844],
])('every tab fits %i by %i pixels in the dark theme', async (width, height) => {
  const page = await app.open(`/view/${app.id}#3`, {
    viewport: { width, height },
    colorScheme: 'dark',
    hasTouch: true,
  });
  await page.locator('.word.red').first().tap();
  await getCard(page).waitFor();
  await expectAccessible(page);
  for (const tab of await page.locator('.tabs button').all()) {
    await tab.click();
    const { scrollWidth, scrollHeight } = await page
      .locator('html')
      .evaluate(({ scrollWidth, scrollHeight }) => ({ scrollWidth, scrollHeight }));
    expect([scrollWidth, scrollHeight], await tab.textContent()).toEqual([width, height]);
  }
});
