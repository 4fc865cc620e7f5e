import { expect, test } from 'vitest';
import { LIMITS } from '../../src/domain/limits.ts';
import { buildChange, editText, exportXml } from '../support/edits.ts';
import { buildLineReading, buildPageReading, buildSource, storeReadings } from '../support/readings.ts';
import { createTestDocument } from '../support/server.ts';

const LONG_WORD = 'x'.repeat(2100);

test('a line cannot pass its character limit word by word, by import or by undo', async () => {
  const document = createTestDocument(['unum duo tres']);
  const xml = await exportXml(document, 'alto');
  await editText(document, 'unum', 'correct', { text: LONG_WORD });
  const responses = [
    await document.applyEdits(buildChange(await document.findWord('duo'), 'correct', { text: LONG_WORD })),
    await document.send('POST', `${document.api}/canvases/1/import`, xml.replace('"duo"', `"${LONG_WORD}"`)),
  ];
  const batch = await editText(document, LONG_WORD, 'correct', { text: 'unum' });
  await editText(document, 'duo', 'correct', { text: LONG_WORD });
  responses.push(await document.undoBatch(batch));
  expect(responses.map(({ json }) => json.detail)).toEqual(
    Array(3).fill('Page 1 would have 4206 characters in one line; the limit is 4000.'),
  );
  expect(await document.getText()).toBe(`unum ${LONG_WORD} tres`);
});

test('a page cannot pass its line limit by drawing or by import', async () => {
  const document = createTestDocument(['a']);
  const xml = await exportXml(document, 'alto');
  const lines = Array.from({ length: LIMITS.linesPerPage }, (_, index) => buildLineReading('a', index + 100));
  storeReadings(document.services, buildSource('Psalter', [1]), () => buildPageReading(lines));
  const box = { x: 1000, y: 100, width: 300, height: 50 };
  const drawn = await document.send('POST', `${document.api}/canvases/1/lines`, { box, text: 'b' });
  expect(drawn.json.detail).toBe('Page 1 would have 2001 lines; the limit is 2000.');
  const file = xml.replace(/<TextLine.*<\/TextLine>/s, (line) => line.repeat(LIMITS.linesPerPage + 1));
  const imported = await document.send('POST', `${document.api}/canvases/1/import`, file);
  expect(imported.json.detail).toMatch(/2,?001 lines.*2,?000/);
});
