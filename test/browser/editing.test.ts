// Typed text, conflicts, the offline queue and line-by-line mode. Each test edits lines of its own.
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
const getShortId = (item) => item.id.split('/').pop();
const queryAnnotations = async (query: string) => (await app.server.api(`/api/annotations?limit=1000&${query}`)).items;
const fetchCurrent = (item) => app.server.api(`/annotations/${app.id}/${getShortId(item)}`);
const fetchText = async (item) => (await fetchCurrent(item)).body?.value;
const openAt = (item) => app.open(`/view/${app.id}#${item.canvasNumber}/${getShortId(item)}`);
const getWordField = (page: Page) => page.getByLabel('a space splits it');
const getLineField = (page: Page) => page.getByLabel('The line', { exact: true });
const clickAnnotation = (page: Page, item) => page.locator(`[data-id="${getShortId(item)}"]`).click();
const waitUntilSaved = (page: Page) =>
  expectEventually(() => page.locator('header .state').textContent()).not.toBe('Saving…');
const countEdits = async () => (await app.server.api(`/api/documents/${app.id}/edits?limit=1000`)).items.length;
const editElsewhere = (item, op: string, fields = {}) =>
  app.server.api(`/api/documents/${app.id}/edits`, { changes: [{ op, annotation: item.id, ...fields }] });

async function getLine(page: number, index: number) {
  const line = (await queryAnnotations(`canvas=${page}&granularity=line`))[index];
  const words = await queryAnnotations(`containedIn=${getShortId(line)}`);
  return { line, words, texts: words.map((word) => word.body.value) as string[] };
}

test('a retyped line survives a click elsewhere and a reload, and is not saved until the user says so', async () => {
  const { line, words } = await getLine(1, 0);
  const page = await openAt(line);
  await getLineField(page).fill('linea nova');
  await clickAnnotation(page, words[0]);
  await page.reload();
  await page.locator('.draft', { hasText: 'linea nova' }).waitFor();
  await expectAccessible(page);
  expect(await fetchText(line)).toBe(line.body.value);
  await clickButton(page, 'Show');
  await expectEventually(() => getLineField(page).inputValue()).toBe('linea nova');
  await getLineField(page).press('Enter');
  await expectEventually(() => fetchText(line)).toBe('linea nova');
  await page.keyboard.press('Control+z');
  await expectEventually(() => fetchText(line)).toBe(line.body.value);
});

test('quick edits of one word do not conflict, and a typed expansion is saved with them', async () => {
  const { words } = await getLine(1, 1);
  const page = await openAt(words[1]);
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  await page.route('**/edits', (route) => released.then(() => route.continue()));
  await page.locator('.readings button').first().dblclick();
  await getWordField(page).fill('dñs');
  await page.getByLabel('Expansion').fill('dominus');
  await clickButton(page, 'Save');
  await page.getByLabel('Mark').selectOption('supplied');
  const editCount = await countEdits();
  release();
  await waitUntilSaved(page);
  expect(await fetchCurrent(words[1])).toMatchObject({
    body: { value: 'dñs' },
    expansion: 'dominus',
    mark: 'supplied',
  });
  expect(await countEdits()).toBe(editCount + 3);
  expect(await page.getByRole('alert').count()).toBe(0);
});

test.each([
  { name: 'a correction', index: 2, op: 'correct', fields: { text: 'alius' }, message: 'now reads “alius”' },
  {
    name: 'a split',
    index: 3,
    op: 'correct',
    fields: { text: 'ali us' },
    typed: 'me us',
    message: 'now reads “ali us”',
  },
  { name: 'a deletion', index: 4, op: 'delete', typed: 'meus', message: 'has been deleted' },
  { name: 'a join with the next word', index: 5, op: 'join', typed: 'meus', message: 'now reads' },
  { name: 'a join with the previous word', index: 6, op: 'join', wordIndex: 0, typed: 'meus', message: 'now reads' },
])('"Save mine instead" after $name elsewhere gives the line that the user saw', async (testCase) => {
  const { index, op, fields, wordIndex = 1, typed, message } = testCase;
  const { line, words, texts } = await getLine(1, index);
  const page = await openAt(words[1]);
  await getWordField(page).fill(typed ?? texts[1]);
  await editElsewhere(words[wordIndex], op, fields);
  await getWordField(page).press('Enter');
  await page.getByRole('alert').filter({ hasText: message }).waitFor();
  await clickButton(page, 'Save mine instead');
  await expectEventually(() => fetchText(line)).toBe(texts.with(1, typed ?? texts[1]).join(' '));
});

test('an expansion never overwrites one that the user has not seen', async () => {
  const [word] = (await getLine(1, 7)).words;
  const page = await openAt(word);
  await page.getByLabel('Expansion').fill('meus');
  await editElsewhere(word, 'correct', { expansion: 'primus' });
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await page.getByText('confirmed by').waitFor();
  await page.keyboard.press('Enter');
  await page
    .getByRole('alert')
    .filter({ hasText: /meus.*expansion is now “primus”/ })
    .waitFor();
  await editElsewhere(word, 'correct', { expansion: 'secundus' });
  await clickButton(page, 'Save mine instead');
  await page.getByRole('alert').filter({ hasText: 'secundus' }).waitFor();
  await clickButton(page, 'Save mine instead');
  await expectEventually(() => fetchCurrent(word)).toMatchObject({ expansion: 'meus' });
});

test('a conflict that is discarded in another tab of the browser disappears from both', async () => {
  const [word] = (await getLine(2, 0)).words;
  const page = await openAt(word);
  await getWordField(page).fill('meus');
  await editElsewhere(word, 'correct', { text: 'alienus' });
  await getWordField(page).press('Enter');
  await page.getByRole('alert').waitFor();
  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  await clickButton(otherTab, 'Discard');
  await page.getByRole('alert').waitFor({ state: 'detached' });
  await expectEventually(() => getWordField(page).inputValue()).toBe('alienus');
});

test('a picked reading replaces the typed text, and keeps the typed expansion', async () => {
  const word = (await queryAnnotations('canvas=2&sort=confidence'))[0];
  const index = word.readings.findIndex(({ value }) => value !== word.body.value);
  const page = await openAt(word);
  await getWordField(page).fill('scriptum');
  await page.getByLabel('Expansion').fill('plenum');
  await page.locator('.readings button').nth(index).click();
  await expectEventually(() => fetchCurrent(word)).toMatchObject({
    body: { value: word.readings[index].value },
    expansion: 'plenum',
  });
  await page.keyboard.press('F2');
  await expectEventually(() => page.locator('.heatmap').evaluate((element) => getComputedStyle(element).opacity)).toBe(
    '0',
  );
});

test('a line that was deleted elsewhere is added again with the typed text', async () => {
  const { line } = await getLine(1, 11);
  const page = await openAt(line);
  await getLineField(page).fill('linea servata');
  await editElsewhere(line, 'delete');
  await getLineField(page).press('Enter');
  await clickButton(page, 'Save mine instead');
  await expectEventually(() => queryAnnotations('granularity=line&contains=linea servata')).toHaveLength(1);
});

test('offline edits have one notice, can be undone, survive a reload and are saved without the user', async () => {
  const { line, words, texts } = await getLine(1, 8);
  const page = await openAt(words[0]);
  await page.route('**/edits**', (route) => route.abort());
  for (const [index, text] of ['unus', 'duo', 'tres'].entries()) {
    await clickAnnotation(page, words[index]);
    await getWordField(page).fill(text);
    await page.keyboard.press('Enter');
  }
  await clickButton(page, 'Undo');
  const expectedText = ['unus', 'duo', ...texts.slice(2)].join(' ');
  page.once('dialog', (dialog) => dialog.accept());
  await page.reload();
  await page.getByText('kept in this browser').waitFor();
  await page.locator('.transcription p', { hasText: expectedText }).waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
  await page.unroute('**/edits**');
  await waitUntilSaved(page);
  expect(await fetchText(line)).toBe(expectedText);
});

test('an edit whose response is lost is applied once', async () => {
  const { words } = await getLine(1, 9);
  const page = await openAt(words[0]);
  const editCount = await countEdits();
  await page.route('**/edits', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await getWordField(page).fill('bis ter');
  await page.keyboard.press('Enter');
  await expectEventually(countEdits).toBe(editCount + 1);
  await waitUntilSaved(page);
  expect(await countEdits()).toBe(editCount + 1);
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('a page that was turned offline loads on reconnection, and an undo returns to its page', async () => {
  const [word] = (await getLine(1, 10)).words;
  const page = await openAt(word);
  await waitForImage(page);
  await clickButton(page, 'Confirm');
  await waitUntilSaved(page);
  await page.context().setOffline(true);
  await clickButton(page, 'Next page');
  await page.getByText('Dubia does not answer').waitFor();
  await page.context().setOffline(false);
  await page.locator('.word').first().waitFor();
  await waitForImage(page);
  await page.locator('.heatmap').waitFor();
  await clickButton(page, 'Undo');
  await page.getByText(/Undid the confirmation/).waitFor();
  await expectEventually(() => page.locator('.word[aria-current]').getAttribute('data-id')).toBe(getShortId(word));
});

test('a box with nothing readable has a field for its text', async () => {
  const [{ line }, { line: nextLine }] = [await getLine(2, 4), await getLine(2, 5)];
  const page = await app.open(`/view/${app.id}#2`);
  const toWindowPoint = await waitForImage(page);
  const { width } = (await app.server.api(`/api/documents/${app.id}`)).canvases[1];
  const { x, y, height } = getBox(line);
  const top = (y + getBox(nextLine).y) / 2;
  await clickButton(page, 'Draw a line');
  await page.mouse.move(...toWindowPoint(x / width, top / width));
  await page.mouse.down();
  await page.mouse.move(...toWindowPoint(0.5, (top + height) / width), { steps: 3 });
  await page.mouse.up();
  await page.getByLabel('The text of the new line').fill('scriptura pallida');
  await page.keyboard.press('Enter');
  await page.getByText('A person drew this line.').waitFor();
  expect(await queryAnnotations('canvas=2&contains=pallida')).toHaveLength(1);
});

test('the queue passes over a deleted word, and its end leads back to the skipped words', async () => {
  const page = await app.open();
  await clickButton(page, 'Review');
  await page.getByLabel('Order').selectOption('reading');
  await page.getByLabel('Below').selectOption('50%');
  const ids = (await queryAnnotations('review=unreviewed&maxConfidence=0.499')).map(getShortId);
  const getCurrentId = () => page.locator('.reviewer').getAttribute('data-word');
  await expectEventually(getCurrentId).toBe(ids[0]);
  await page.keyboard.press('ArrowDown');
  await clickButton(page, 'Not a word');
  await page.keyboard.press('ArrowUp');
  expect(await getCurrentId()).toBe(ids[0]);
  for (const _ of ids.slice(1)) await page.keyboard.press('ArrowDown');
  await page.getByText(`You skipped ${ids.length - 1}`).waitFor();
  await page.keyboard.press('ArrowUp');
  await expectEventually(getCurrentId).toBe(ids.at(-1));
});

test('the keys of an input method do not move the queue, and the palette is searched by name', async () => {
  const page = await app.open();
  await clickButton(page, 'Review');
  const field = page.getByLabel('The word', { exact: true });
  const id = await page.locator('.reviewer').getAttribute('data-word');
  const session = await page.context().newCDPSession(page);
  await session.send('Input.imeSetComposition', { text: '~', selectionStart: 1, selectionEnd: 1 });
  await field.dispatchEvent('keydown', { key: 'ArrowDown', isComposing: true });
  await session.send('Input.insertText', { text: 'õ' });
  await clickButton(page, 'Special characters');
  await page.keyboard.type('tironian\n');
  await page.keyboard.press('Escape');
  expect(await page.locator('.palette').count()).toBe(0);
  expect(await field.inputValue()).toBe('õ⁊');
  expect(await page.locator('.reviewer').getAttribute('data-word')).toBe(id);
});

test('a page is finished line by line from the keyboard', async () => {
  const lines = await queryAnnotations('canvas=3&granularity=line');
  const words = await queryAnnotations('canvas=3&review=unreviewed');
  const doubtfulWord = words.find(({ confidence }) => confidence < 0.8);
  const page = await app.open(`/view/${app.id}#3`);
  await clickButton(page, 'Lines');
  await page.getByText(`Words left on this page: ${words.length}`).waitFor();
  await expectAccessible(page);
  await getLineField(page).focus();
  for (const line of lines) {
    expect(await getLineField(page).inputValue()).toBe(line.body.value);
    if (line.id === doubtfulWord.containedIn) {
      expect(await page.locator('.highlighted-field span').first().textContent()).toBe(doubtfulWord.body.value);
      await page.keyboard.press('Tab');
      await page.keyboard.type('emendatum');
    }
    await page.keyboard.press('Enter');
  }
  await page.getByText('This page is finished').waitFor();
  await waitUntilSaved(page);
  expect(await queryAnnotations('canvas=3&review=unreviewed')).toEqual([]);
  expect((await queryAnnotations('canvas=3&review=corrected')).map((word) => word.body.value)).toEqual(['emendatum']);
});
