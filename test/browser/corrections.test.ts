// The edits whose effect depends on the exact reading, which is therefore stored by hand.
import { expect, test } from 'vitest';
import { openServices } from '../../src/services/index.ts';
import { DEMO_MANIFEST_PATH } from '../../src/util/assets.ts';
import { buildReadingFromText, storeReadings } from '../support/readings.ts';
import { clickButton, expectEventually, setUpApp } from './support.ts';

const PAGE_TEXTS = ['et ho|hodie die|hodie uenit', "le duc d'Orleaus et Or-\nleaus aussi", 'popul'];
const demo = setUpApp(async (dataDirectory) => {
  await using services = openServices({ dataDirectory, workerCount: 1 });
  const { documents } = await services.reading.addSource({ source: DEMO_MANIFEST_PATH, allowFiles: true });
  const source = services.documents.getSource(documents[0]);
  storeReadings(services, source, (page) => buildReadingFromText(PAGE_TEXTS[page - 1]));
  return DEMO_MANIFEST_PATH;
});

/** The words of a page, with `*` after each reviewed one. */
async function getWords(page: number): Promise<string> {
  const { items } = await demo.server.api(`/api/annotations?document=${demo.id}&canvas=${page}`);
  return items.map(({ body, reviewState }) => body.value + (reviewState === 'unreviewed' ? '' : '*')).join(' ');
}

test('picking a reading that spans two words replaces both, and the history names each action', async () => {
  const page = await demo.open();
  await clickButton(page, 'Review');
  await page.getByLabel('Order').selectOption('doubt');
  await page.getByRole('button', { name: /hodie.*for “ho die”/ }).click();
  await expectEventually(() => getWords(1)).toBe('et hodie* uenit');
  await expectEventually(() => page.getByLabel('The word', { exact: true }).inputValue()).toBe('et');
  await clickButton(page, 'Illegible');
  await clickButton(page, 'Undo');
  await clickButton(page, 'Redo');
  await clickButton(page, 'History');
  await expectEventually(() => page.locator('.entries small').allTextContents()).toEqual(
    ['redid an edit', 'undid an edit', 'marked as illegible', 'corrected'].map((text) => expect.stringContaining(text)),
  );
});

test('a bulk correction changes only the matched part of each word', async () => {
  const page = await demo.open();
  await clickButton(page, 'Compare');
  await page.getByLabel('As read').fill('Orleaus');
  await page.getByLabel('Should be').fill('Orleans');
  await page.locator('.concordance input').nth(2).waitFor();
  await clickButton(page, 'Tick all');
  await clickButton(page, 'Correct 3');
  await expectEventually(() => getWords(2)).toBe("le duc d'Orleans et Or-* leans* aussi");

  await page.getByLabel('Every').selectOption('letters');
  await page.getByLabel('As read').fill('p');
  await page.getByLabel('Should be').fill('þ');
  await expectEventually(() => page.locator('.concordance mark').count()).toBe(2);
  await page.locator('.concordance input').nth(1).check();
  await clickButton(page, 'Correct 1');
  await expectEventually(() => getWords(3)).toBe('poþul');
});
