import { describe, expect, test } from 'vitest';
import { buildChange, editText, listCertainWords } from '../support/edits.ts';
import { createTestDocument } from '../support/server.ts';

const PAGE_TEXT = 'beatus uir qui non|nun abiit\nin consilio|consilia impio rum\net in uia peccatorum';

test("a correction reaches the line, the viewer, search and exports, and keeps the machine's readings", async () => {
  const document = createTestDocument([PAGE_TEXT]);
  const { id } = await document.findWord('non');
  await editText(document, 'non', 'correct', { text: ' nu\u0303c ' });
  expect(await document.findWord('nũc')).toMatchObject({
    id,
    confidence: 1,
    reviewState: 'corrected',
    reviewer: 'A. Reader',
    machineText: 'non',
    readings: [{ value: 'non' }, { value: 'nun' }],
  });
  const line = 'beatus uir qui nũc abiit';
  expect(await document.getText()).toContain(line);
  expect(JSON.stringify(await document.get(`/iiif/${document.key}/viewer/1/annotations.json`))).toContain(line);
  expect((await document.send('GET', `${document.api}/export/text`)).text).toContain(line);
  expect((await document.get('/api/search?q=nunc')).total).toBe(1);
  expect((await document.get('/api/search?q=non')).total).toBe(0);
  expect((await document.get(`${document.api}/edits?annotation=${id}`)).items).toMatchObject([
    { author: 'A. Reader', kind: 'correct', before: 'non', after: 'nũc' },
  ]);
});

test('a stale revision rejects the whole batch', async () => {
  const document = createTestDocument([PAGE_TEXT]);
  const non = await document.findWord('non');
  const uir = await document.findWord('uir');
  await editText(document, 'non', 'correct', { text: 'nunc' });
  const { status, json } = await document.applyEdits(
    buildChange(uir, 'delete'),
    buildChange(non, 'correct', { text: 'nec' }),
  );
  expect([status, json.detail]).toEqual([412, expect.stringContaining('"nunc"')]);
  expect(await document.getText()).toContain('uir qui nunc');
});

test('words are joined and split, and a removed id redirects to its successor', async () => {
  const document = createTestDocument([PAGE_TEXT]);
  const rum = await document.findWord('rum');
  await editText(document, 'impio', 'join');
  await editText(document, 'peccatorum', 'correct', { text: 'pecca torum' });
  expect(await document.getText()).toContain('impiorum\net in uia pecca torum');
  expect((await document.findWord('pecca')).target.selector[0].value).toBe('xywh=300,220,100,44');
  expect((await document.send('GET', rum.id)).headers.location).toBe((await document.findWord('impiorum')).id);
});

test('lines are moved, deleted and drawn', async () => {
  const document = createTestDocument(['unum\nduo\ntres']);
  const [first, second, third] = await document.listLines();
  await document.applyEdits(
    buildChange(third, 'move', { side: 'before', to: first.id }),
    buildChange(second, 'delete'),
  );
  const box = { x: 100, y: 900, width: 300, height: 50 };
  await document.send('POST', `${document.api}/canvases/1/lines`, { box, text: 'in margine' });
  expect(await document.getText()).toBe('tres\nunum\nin margine');
  expect((await document.send('GET', second.id)).status).toBe(410);
});

test.each([
  ['beatus uir qui non abiit', 'join', {}, 'annotation is a line'],
  ['abiit', 'join', {}, '"abiit" is the last word'],
  ['uir', 'correct', { text: ' ' }, 'text is empty'],
  ['uir', 'correct', { text: 'a\u0007' }, 'U+0007'],
  ['uir', 'correct', { text: 'a b', expansion: 'c' }, 'text "a b" has 2'],
  ['non', 'pick', { reading: 'nec' }, 'reading "nec" is not among'],
])('%s: %s with %j is refused', async (text, op, fields, message) => {
  const document = createTestDocument([PAGE_TEXT]);
  const target = (await document.listAnnotations()).findLast(({ body }) => body.value === text);
  const { status, json } = await document.applyEdits(buildChange(target, op, fields));
  expect([status, json.detail]).toEqual([400, expect.stringContaining(message)]);
});

describe('undo', () => {
  test('restores the word, is refused while later edits depend on it, and can be redone', async () => {
    const document = createTestDocument([PAGE_TEXT]);
    const firstBatch = await editText(document, 'non', 'correct', { text: 'nunc' });
    const secondBatch = await editText(document, 'nunc', 'correct', { text: 'nec' });
    expect((await document.undoBatch(firstBatch)).json.detail).toContain(`in batch ${secondBatch}`);
    const secondUndo = await document.undoBatch(secondBatch);
    const firstUndo = await document.undoBatch(firstBatch);
    expect(await document.findWord('non')).toMatchObject({ confidence: 0.4, reviewState: 'unreviewed' });
    expect((await document.undoBatch(firstBatch)).json.detail).toContain('already been undone');
    expect((await document.undoBatch(secondUndo.json.batch)).json.detail).toContain(`depends on batch ${firstBatch}`);
    await document.undoBatch(firstUndo.json.batch);
    expect(await document.findWord('nunc')).toMatchObject({ reviewState: 'corrected' });
  });

  test('of a deletion is refused after its line has been confirmed without the word', async () => {
    const document = createTestDocument(['a b c']);
    const batch = await editText(document, 'b', 'delete');
    await editText(document, 'a c', 'confirm');
    expect((await document.undoBatch(batch)).status).toBe(409);
  });
});

describe('marks and expansions', () => {
  test.each([
    ['retyping the word', 'dñs', 'correct', { text: 'dñus' }, 'dñus', 'dominus'],
    ['inserting before it', 'dñs', 'correct', { text: 'et dñs' }, 'dñs', 'dominus'],
    ['retyping its line', 'dixit dñs que meo', 'correct', { text: 'dicit et dñus meo' }, 'dñus', 'dominus'],
    ['reordering its line', 'dixit dñs que meo', 'correct', { text: 'dixit que meo dñs' }, 'dñs', 'dominus'],
    ['joining it to the next word', 'dñs', 'join', {}, 'dñsque', 'dominusque'],
    ['joining the previous word to it', 'dixit', 'join', {}, 'dixitdñs', 'dixitdominus'],
  ])('survive %s', async (_, target, op, fields, text, expansion) => {
    const document = createTestDocument(['dixit dñs que meo']);
    await editText(document, 'dñs', 'correct', { mark: 'deleted', expansion: 'dominus' });
    await editText(document, target, op, fields);
    const annotatedWords = (await document.listAnnotations()).filter((item) => item.mark ?? item.expansion);
    expect(annotatedWords).toMatchObject([{ body: { value: text }, mark: 'deleted', expansion }]);
  });

  test('have their own kinds in the history, as does a redo', async () => {
    const document = createTestDocument(['dixit dñs']);
    await editText(document, 'dñs', 'correct', { expansion: 'dominus' });
    await editText(document, 'dñs', 'confirm');
    const undo = await document.undoBatch(await editText(document, 'dixit', 'correct', { mark: 'supplied' }));
    const redo = await document.undoBatch(undo.json.batch);
    await document.undoBatch(redo.json.batch);
    expect((await document.get(`${document.api}/edits`)).items.toReversed()).toMatchObject([
      { kind: 'expand', expansion: 'dominus' },
      { kind: 'confirm' },
      { kind: 'mark', mark: 'supplied', undone: true },
      { kind: 'undo', undone: false },
      { kind: 'redo', undone: true },
      { kind: 'undo', undone: false },
    ]);
  });
});

describe('an illegible word', () => {
  async function createMarkedDocument() {
    const document = createTestDocument(['qui non|nun abiit']);
    await editText(document, 'non', 'correct', { mark: 'illegible' });
    return document;
  }

  test('leaves the queue, but has no confidence and is not found, even in a confirmed line', async () => {
    const document = await createMarkedDocument();
    await editText(document, 'qui non abiit', 'confirm');
    expect(await document.findWord('non')).toMatchObject({
      reviewState: 'illegible',
      mark: 'illegible',
      confidence: 0,
    });
    expect(await document.listLines()).toMatchObject([{ confidence: 0.667, reviewState: 'corrected' }]);
    for (const query of ['non', 'nun', 'qui abiit'])
      expect((await document.get(`/api/search?q=${query}`)).total).toBe(0);
    expect(await document.get(`${document.api}/statistics`)).toMatchObject({
      review: { unreviewed: 0, confirmed: 2, corrected: 0, illegible: 1 },
      remainingErrors: 0,
    });
  });

  test.each([
    ['non', 'correct', { text: 'nunc' }, { reviewState: 'corrected', confidence: 1 }],
    ['non', 'correct', { text: 'non' }, { reviewState: 'confirmed', confidence: 1 }],
    ['non', 'pick', { reading: 'nun' }, { reviewState: 'corrected', confidence: 1 }],
    ['qui non abiit', 'correct', { text: 'qui nunc abiit' }, { reviewState: 'corrected', confidence: 1 }],
    ['non', 'correct', { mark: null }, { reviewState: 'unreviewed', confidence: 0.4 }],
  ])('loses its mark when "%s" gets %s with %j', async (target, op, fields, expected) => {
    const document = await createMarkedDocument();
    await editText(document, target, op, fields);
    const word = (await document.listAnnotations())[3];
    expect(word).toMatchObject(expected);
    expect(word.mark).toBeUndefined();
  });

  test('keeps its mark when a client sends it back unchanged, and loses it with a new text', async () => {
    const document = await createMarkedDocument();
    const { id } = await document.findWord('non');
    const { json } = await document.send('PUT', id, await document.get(id));
    expect(json).toMatchObject({ mark: 'illegible', confidence: 0 });
    const retyped = await document.send('PUT', id, { ...json, body: { value: 'nunc' } });
    expect([retyped.json.mark, retyped.json.confidence]).toEqual([undefined, 1]);
  });
});

describe('a reading that spans two words', () => {
  const LINE_TEXT = 'et ho|hodie|ha die|hodie uenit';

  test('carries its span', async () => {
    const document = createTestDocument([LINE_TEXT]);
    const spans = (await document.findWord('ho')).readings.map(({ span }) => span);
    expect(spans).toEqual([undefined, { before: 0, after: 1, text: 'ho die' }, undefined]);
  });

  test.each(['ho', 'die'])('replaces both when it is picked for "%s"', async (text) => {
    const document = createTestDocument([LINE_TEXT]);
    await editText(document, text, 'pick', { reading: 'hodie' });
    expect(await document.getText()).toBe('et hodie uenit');
    expect(await listCertainWords(document)).toEqual(['hodie']);
  });

  test('does not replace a word that a person has edited', async () => {
    const document = createTestDocument([LINE_TEXT]);
    await editText(document, 'die', 'correct', { text: 'dies' });
    const { status } = await document.applyEdits(
      buildChange(await document.findWord('ho'), 'pick', { reading: 'hodie' }),
    );
    expect([status, await document.getText()]).toEqual([409, 'et ho dies uenit']);
  });
});

test('a partial correction leaves its word unreviewed, and survives a new reading', async () => {
  const document = createTestDocument(['se pæt|pet wæs']);
  await editText(document, 'pæt', 'correct', { text: 'þæt', partial: true });
  document.storeTexts(['sa pat wæs']);
  expect(await document.getText()).toBe('sa þæt wæs');
  const { reviewState, confidence, reviewer } = await document.findWord('þæt');
  expect([reviewState, confidence, reviewer]).toEqual(['unreviewed', 0.4, undefined]);
  await editText(document, 'þæt', 'confirm');
  expect((await document.findWord('þæt')).reviewState).toBe('corrected');
});

test('the audit counts each word once, as right only while its sampled text stands', async () => {
  const document = createTestDocument([PAGE_TEXT]);
  const auditWord = async (text: string, op: string, fields?: object) =>
    document.send('POST', `${document.api}/edits`, {
      changes: [buildChange(await document.findWord(text), op, fields)],
      audit: true,
    });
  const getAudit = async () => (await document.get(`${document.api}/statistics`)).audit;
  await auditWord('uir', 'confirm');
  await auditWord('qui', 'correct', { text: 'quis' });
  expect(await getAudit()).toEqual({ checked: 2, wrong: 1, interval: [0.0945, 0.9055] });

  await auditWord('quis', 'correct', { text: 'quid' });
  await auditWord('abiit', 'correct', { mark: 'illegible' });
  await document.undoBatch((await auditWord('uia', 'delete')).json.batch);
  expect(await getAudit()).toMatchObject({ checked: 3, wrong: 2 });

  const batch = await editText(document, 'uir', 'correct', { text: 'vir' });
  expect(await getAudit()).toMatchObject({ checked: 3, wrong: 3 });
  await document.undoBatch(batch);
  expect(await getAudit()).toMatchObject({ checked: 3, wrong: 2 });
});

test('the database refuses to delete from the edit log', async () => {
  const document = createTestDocument([PAGE_TEXT]);
  await editText(document, 'impio', 'join');
  expect(() => document.services.resources.store.$client.exec('delete from edits')).toThrow(/only grows/);
});
