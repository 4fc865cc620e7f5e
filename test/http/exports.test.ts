import { DOMParser, onErrorStopParsing } from '@xmldom/xmldom';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { exportDocument } from '../../src/services/export/export-document.ts';
import { findDocument } from '../../src/store/documents.ts';
import { buildLineReading, buildPageReading, buildSource, storeReadings } from '../support/readings.ts';
import { createTestDocument, createTestServer } from '../support/server.ts';

async function createMarkedDocument() {
  const fixture = createTestDocument(['cum|eum dñs xx yy zz\n=1+1 <a>&"', 'finis'], {}, 'Ps. "1"\r\n<b>\x07');
  const wordUpdates = {
    dñs: { expansion: 'dominus' },
    xx: { mark: 'illegible' },
    yy: { mark: 'deleted' },
    zz: { mark: 'supplied' },
  };
  for (const [text, update] of Object.entries(wordUpdates))
    await fixture.applyEdits({ op: 'correct', annotation: (await fixture.findWord(text)).id, ...update });
  return { ...fixture, requestExport: (format) => fixture.send('GET', `${fixture.api}/export/${format}`) };
}

test("TEI carries doubt, zones and the editor's marks", async () => {
  const { text, headers } = await (await createMarkedDocument()).requestExport('tei');
  const tei = new DOMParser({ onError: onErrorStopParsing }).parseFromString(text, 'text/xml');
  const getTexts = (name) => [...tei.getElementsByTagName(name)].map((element) => element.textContent);
  expect(tei.getElementsByTagName('graphic')[0].getAttribute('url')).toBe('https://library.example/1.jpg');
  const credited = [...tei.getElementsByTagName('w')].flatMap((word) => word.getAttribute('resp') ?? []);
  expect([getTexts('name'), credited]).toEqual([['A. Reader'], Array(3).fill('#editor-1')]);
  expect(['unclear', 'abbr', 'expan', 'del', 'supplied', 'gap'].map(getTexts)).toEqual([
    ['cum', 'eum'],
    ['dñs'],
    ['dominus'],
    ['yy'],
    ['zz'],
    [''],
  ]);
  expect(getTexts('w')).toContain('<a>&"');
  for (const [, zone] of text.matchAll(/facs="#([^"]+)"/g)) expect(text).toContain(`xml:id="${zone}"`);
  expect(headers['content-disposition']).toBe("attachment; filename*=UTF-8''Ps-1-b.xml");
});

test('plain text, CSV and JSON hold what is published', async () => {
  const { requestExport } = await createMarkedDocument();
  expect((await requestExport('text')).text).toBe('cum dñs [...] ⟦yy⟧ [zz]\n=1+1 <a>&"\n\ffinis\n\f');
  expect((await requestExport('text?pages=2r')).text).toBe('finis\n\f');
  const rows = parse((await requestExport('csv')).text, { columns: true, bom: true });
  expect([rows[0].alternatives, rows[1].expansion, rows[5].text, rows[6].text]).toEqual([
    'eum',
    'dominus',
    "'=1+1",
    '<a>&"',
  ]);
  const { pages, edits } = (await requestExport('json')).json;
  expect([pages[0].annotations[1].runs.length, edits.length]).toEqual([5, 4]);
});

test('ALTO and PAGE carry confidence', async () => {
  const { requestExport } = await createMarkedDocument();
  expect((await requestExport('alto')).text).toMatch(/page-0001\.xml.*CONTENT="cum" WC="0.4"><ALTERNATIVE>eum</s);
  expect((await requestExport('transkribus')).text).toMatch(
    /page\/page-0001\.xml.*2013-07-15.*<TextEquiv conf="0.4"><Unicode>cum</s,
  );
});

test('an export is a snapshot, whatever is corrected while it runs', async () => {
  const fixture = createTestDocument(['prima', 'secunda']);
  const document = findDocument(fixture.services.resources.store, fixture.key);
  let text = '';
  for await (const chunk of exportDocument(fixture.services.resources, { document, base: 'http://x', format: 'text' })
    .chunks) {
    if (!text)
      await fixture.applyEdits({
        op: 'correct',
        annotation: (await fixture.findWord('secunda', 2)).id,
        text: 'altera',
      });
    text += chunk;
  }
  expect([text, await fixture.getText(2)]).toEqual(['prima\n\fsecunda\n\f', 'altera']);
});

test.each(['alto', 'page', 'tei'])('%s says so if its confidences are uncalibrated', async (format) => {
  const { services, send } = createTestServer();
  const requestExport = async (name, flags) => {
    const { key } = storeReadings(services, buildSource(name, [1]), () =>
      buildPageReading([{ ...buildLineReading('in principio', 0), flags }]),
    );
    return (await send('GET', `/api/documents/${key}/export/${format}`)).text;
  };
  expect(await requestExport('Guessed', ['uncalibrated'])).toContain('no calibration');
  expect(await requestExport('Fitted', [])).not.toContain('no calibration');
});

test.each(['https://example.org/?a=1', 'https://example.org/#a', 'https://user@example.org'])(
  'baseUrl refuses %s',
  async (baseUrl) => {
    const { send, api } = createTestDocument(['finis']);
    const { status, json } = await send('GET', `${api}/export/text?${new URLSearchParams({ baseUrl })}`);
    expect([status, json.detail]).toEqual([400, expect.stringMatching(/baseUrl.*no query, fragment or credentials/)]);
  },
);
