import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildChange, editText, listCertainWords } from '../support/edits.ts';
import { createTestDocument } from '../support/server.ts';

const PAGE_TEXT = 'beatus uir qui non|nun abiit\nin consilio|consilia impio rum\net in uia peccatorum';

// A shift of 2 makes the new reading differ from the old one in every box.
test.each([0, 2])('inserted words displace no neighbor and keep their order (shift %d)', async (shift) => {
  const text = 'si hoc cogitassem.\nin uerbo seu opere';
  const document = createTestDocument([text]);
  await editText(document, 'cogitassem.', 'correct', { text: 'et non cogitassem.' });
  await editText(document, 'uerbo', 'correct', { text: 'uerbo et non' });
  await editText(document, 'seu', 'correct', { text: 'SEU' });
  document.storeTexts([text], shift);
  expect(await document.getText()).toBe('si hoc et non cogitassem.\nin uerbo et non SEU opere');
  expect((await listCertainWords(document)).join(' ')).toBe('et non cogitassem. uerbo et non SEU');
});

test('an inserted word is not doubled when the new reading finds it', async () => {
  const document = createTestDocument(['in principio']);
  await editText(document, 'principio', 'correct', { text: 'principio erat' });
  document.storeTexts(['in principio erot uerbum']);
  expect(await document.getText()).toBe('in principio erat uerbum');
});

test('a reading with other boxes and words keeps corrections, deletions, notes and ids', async () => {
  const document = createTestDocument([PAGE_TEXT]);
  const uir = await document.findWord('uir');
  const non = await document.findWord('non');
  await editText(document, 'non', 'correct', { text: 'nunc' });
  await editText(document, 'uia', 'confirm');
  await editText(document, 'abiit', 'delete');
  const note = await document.send('POST', `/annotations/${document.key}/`, {
    type: 'Annotation',
    bodyValue: 'Ps. 1',
    target: uir.id,
  });
  document.storeTexts(['beatus uir qui nan abiit\nin consilio impiorum\net in uiapeccatorum'], 4);
  expect(await document.getText()).toBe('beatus uir qui nunc\nin consilio impiorum\net in uia peccatorum');
  expect([(await document.findWord('uir')).id, (await document.findWord('nunc')).id]).toEqual([uir.id, non.id]);
  expect((await document.findWord('nunc')).machineText).toBe('nan');
  expect((await document.listAnnotations()).at(-1).id).toBe(note.json.id);
});

test('undoing an edit keeps a later edit of the machine word that it had split', async () => {
  const document = createTestDocument(['et in uia peccatorum non']);
  const batch = await editText(document, 'uia', 'correct', { text: 'via' });
  document.storeTexts(['et in uiapeccatorum non']);
  await editText(document, 'peccatorum', 'correct', { text: 'peccatorvm' });
  await document.undoBatch(batch);
  expect(await document.getText()).toBe('et in uia peccatorvm non');
  expect(await listCertainWords(document)).toEqual(['peccatorvm']);
});

test('whatever a new reading finds, every reviewed word is still there, with a unique id', async () => {
  const document = createTestDocument([PAGE_TEXT]);
  await editText(document, 'non', 'correct', { text: 'X Y' });
  await editText(document, 'et in uia peccatorum', 'correct', { text: 'P Q R' });
  await editText(document, 'impio', 'join', { text: 'Z' });
  const pageLines = fc.array(fc.stringMatching(/^([a-c]{1,12}( [a-c]{1,12}){0,5})?$/), { maxLength: 4 });
  await fc.assert(
    fc.property(pageLines, fc.integer({ min: -40, max: 40 }), async (lines, shift) => {
      document.storeTexts([lines.join('\n')], shift);
      expect((await listCertainWords(document)).join('')).toBe('XYZPQR');
    }),
    { numRuns: 40 },
  );
});

test('a correction with no line under it is flagged until a reading has the line again', async () => {
  const document = createTestDocument([PAGE_TEXT]);
  await editText(document, 'uia', 'correct', { text: 'via' });
  document.storeTexts(['beatus uir']);
  expect((await document.findWord('via')).flags).toEqual(['unplaced']);
  expect((await document.get(document.api)).canvases[0].warnings[0]).toContain('"unplaced"');
  document.storeTexts([PAGE_TEXT], 2);
  expect(await document.getText()).toContain('et in via peccatorum');
  expect((await document.findWord('via')).flags).toBeUndefined();
});

test('a moved line keeps its position, and gets the text of the new reading', async () => {
  const document = createTestDocument(['unum\nduo\ntres']);
  const [first, , third] = await document.listLines();
  await document.applyEdits(buildChange(third, 'move', { side: 'before', to: first.id }));
  document.storeTexts(['unus\nduo\ntria\nquattuor']);
  expect(await document.getText()).toBe('tria\nunus\nduo\nquattuor');
});

test('a leaf that the library inserts or removes moves no correction', async () => {
  const document = createTestDocument(['prima', 'secunda']);
  await document.applyEdits(buildChange(await document.findWord('secunda', 2), 'correct', { text: 'altera' }));
  document.storeTexts(['prima'], 0, [1]);
  expect((await document.get(document.api)).warnings[0]).toMatch(/1 edit/);
  document.storeTexts(['noua', 'prima', 'secunda'], 0, ['i', 1, 2]);
  expect([await document.getText(2), await document.getText(3)]).toEqual(['prima', 'altera']);
});
