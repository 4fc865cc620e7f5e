import { describe, expect, test } from 'vitest';
import { getCorners } from '../../src/geometry/box.ts';
import { editText, exportXml, listCertainWords } from '../support/edits.ts';
import { CANVAS_SIZE } from '../support/readings.ts';
import { createTestDocument } from '../support/server.ts';
import { buildLineSpec, buildPageXml, buildRegion, type LineSpec } from '../transcripts/support.ts';

const PAGE_TEXT = 'beatvs uir qui non abiit\nin consilio impio rum\net in uia peccatorum';
const BETTER_TEXT = 'beatus uir qui non abiit\nin consilio impiorum\net in uiapeccatorum';
const removeVersion = (xml: string): string => xml.replace(/dubia-version=[\w-]+/, '');

describe.each([
  ['alto', (xml: string) => xml],
  ['page', (xml: string) => xml],
  ['alto', removeVersion],
])('%s, case %#', (format, transform) => {
  async function createExportedDocument() {
    const document = createTestDocument([PAGE_TEXT]);
    const xml = transform(await exportXml(document, format));
    const importFile = async (file: string, query = '') =>
      (await document.send('POST', `${document.api}/canvases/1/import${query}`, file)).json;
    return { document, xml, importFile };
  }

  test('a file corrected elsewhere is imported, but overwrites an edit only on request', async () => {
    const { document, xml, importFile } = await createExportedDocument();
    await editText(document, 'non', 'correct', { text: 'nunc' });
    await editText(document, 'uia', 'correct', { text: 'via' });
    await editText(document, 'qui', 'delete');
    const corrected = xml
      .replaceAll('beatvs', 'Beatus')
      .replace(/\bnon\b/g, 'nec')
      .replace(/\bqui\b/g, 'quis');
    const file = `\ufeff${corrected.replaceAll('\n', '\r\n')}`;
    expect(await importFile(file)).toMatchObject({
      edits: 1,
      conflicts: [
        { here: '', file: 'quis' },
        { here: 'nunc', file: 'nec' },
      ],
    });
    expect(await document.getText()).toBe('Beatus uir nunc abiit\nin consilio impio rum\net in via peccatorum');
    await importFile(file, '?overwrite=true');
    expect(await document.getText()).toBe('Beatus uir quis nec abiit\nin consilio impio rum\net in via peccatorum');
  });

  test("after a new reading, only the file's own changes are imported, and only once", async () => {
    const { document, xml, importFile } = await createExportedDocument();
    document.storeTexts([BETTER_TEXT], 2);
    expect(await importFile(xml)).toMatchObject({ edits: 0, conflicts: [] });
    const file = xml.replace(/\buia\b/g, 'via').replace(/\buir\b/g, 'uir ille');
    expect(await importFile(file)).toMatchObject({ edits: 2, conflicts: [] });
    expect(await document.getText()).toBe('beatus uir ille qui non abiit\nin consilio impiorum\net in via peccatorum');
    expect(await listCertainWords(document)).toEqual(['ille', 'via']);
    expect(await importFile(file)).toMatchObject({ edits: 0, conflicts: [] });
  });

  test('with confirm, the unchanged words are confirmed, except for an illegible one', async () => {
    const { document, xml, importFile } = await createExportedDocument();
    await editText(document, 'non', 'correct', { mark: 'illegible' });
    await importFile(xml, '?confirm=true');
    expect(await listCertainWords(document)).toEqual(PAGE_TEXT.split(/\s/).filter((word) => word !== 'non'));
  });
});

test('a file that reverts a correction made before its export is a conflict', async () => {
  const document = createTestDocument([PAGE_TEXT]);
  await editText(document, 'non', 'correct', { text: 'nunc' });
  const file = (await exportXml(document, 'page')).replaceAll('nunc', 'non');
  const { json } = await document.send('POST', `${document.api}/canvases/1/import`, file);
  expect(json.conflicts).toEqual([{ page: 1, here: 'nunc', file: 'non' }]);
});

test('an expansion is imported if the file added it, and not if Dubia removed it since', async () => {
  const document = createTestDocument(['dixit dñs dño meo']);
  await editText(document, 'dñs', 'correct', { expansion: 'dominus' });
  const xml = await exportXml(document, 'alto');
  await editText(document, 'dñs', 'correct', { expansion: null });
  const file = xml.replace('CONTENT="dño"', 'CONTENT="dño" SUBS_TYPE="Abbreviation" SUBS_CONTENT="domino"');
  await document.send('POST', `${document.api}/canvases/1/import`, file);
  expect((await document.listAnnotations()).flatMap(({ expansion }) => expansion ?? [])).toEqual(['domino']);
});

test("another page's export is refused", async () => {
  const document = createTestDocument([PAGE_TEXT, BETTER_TEXT]);
  const { status, json } = await document.send(
    'POST',
    `${document.api}/canvases/2/import`,
    await exportXml(document, 'alto'),
  );
  expect([status, json.detail]).toEqual([409, expect.stringContaining('exported from page 1')]);
});

describe('a drop capital and the line next to it, which the detector missed', () => {
  const dropCapital: LineSpec = {
    text: 'B',
    baseline: [
      [100, 1100],
      [200, 1100],
    ],
    outline: getCorners({ x: 100, y: 950, width: 100, height: 200 }),
  };
  const textLine = buildLineSpec('eatus uir', 1100, 210, 600);
  const importLines = async ({ send, api }: ReturnType<typeof createTestDocument>, lines: LineSpec[]) =>
    (await send('POST', `${api}/canvases/1/import`, buildPageXml(buildRegion(lines), CANVAS_SIZE))).json;

  test('are both added from one file, once', async () => {
    const document = createTestDocument(['incipit']);
    expect(await importLines(document, [dropCapital, textLine])).toMatchObject({ edits: 2, conflicts: [] });
    expect(await document.getText()).toBe('incipit\nB\neatus uir');
    expect(await importLines(document, [dropCapital, textLine])).toMatchObject({ edits: 0, conflicts: [] });
    document.storeTexts(['incepit'], 2);
    expect(await document.getText()).toBe('incepit\nB\neatus uir');
  });

  test('do not cover a word from an earlier edit', async () => {
    const document = createTestDocument(['incipit']);
    await importLines(document, [dropCapital]);
    const longLine = buildLineSpec('Beatus uir', 1150, 100, 600);
    expect(await importLines(document, [longLine])).toMatchObject({ edits: 0, conflicts: [{ here: 'B' }] });
  });
});
