import { expect, test } from 'vitest';
import { buildChange, editText } from '../support/edits.ts';
import { createTestDocument } from '../support/server.ts';

async function createDocumentWithLongLog() {
  const document = createTestDocument(['unum duo tres']);
  const firstBatch = await editText(document, 'unum', 'correct', { text: 'primum' });
  const { id } = await document.findWord('duo');
  await document.applyEdits(
    ...Array.from({ length: 100 }, (_, index) => ({ op: 'correct', annotation: id, text: `d${index}` })),
  );
  await editText(document, 'tres', 'confirm');
  return { document, firstBatch };
}

test('an edit does not read the log before the newest checkpoint', async () => {
  const { document } = await createDocumentWithLongLog();
  // Reading any of these rows would now throw.
  const database = document.services.resources.store.$client;
  database.exec("drop trigger edits_stay; update edits set change = 'not JSON' where id <= 101");
  await document.applyEdits(buildChange(await document.findWord('tres'), 'correct', { text: 'tria' }));
  expect(await document.getText()).toBe('primum d99 tria');
});

test('undoing and redoing an edit that precedes the checkpoints takes effect', async () => {
  const { document, firstBatch } = await createDocumentWithLongLog();
  const undo = await document.undoBatch(firstBatch);
  expect(await document.getText()).toBe('unum d99 tres');
  await document.undoBatch(undo.json.batch);
  expect(await document.getText()).toBe('primum d99 tres');
});
