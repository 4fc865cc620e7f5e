// Faulty and real ALTO and PAGE files, with the trained model.
import { spawnSync } from 'node:child_process';
import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { ExportFormat, SettingsOverrides } from '../../src/domain/settings.ts';
import { writeOutputFiles } from '../../src/services/export/write-files.ts';
import { createTempDirectory, createTestServer } from '../support/server.ts';
import { SHARED_DIRECTORY } from '../support/shared.ts';

const FAULTS = join(SHARED_DIRECTORY, 'faults');
const CASES = [
  ...readdirSync(join(FAULTS, 'transcripts'))
    .filter((name) => name.endsWith('.xml'))
    .map((name) => ['transcripts/1.png', `transcripts/${name}`]),
  ['skewed/1.png', 'skewed/1.xml'],
];
const EXPECTED_TEXT =
  'The miller carried seven sacks of barley across the bridge before the early mor- ning bell had rung in the lower town';
const SCHEMAS = { alto: 'alto/alto-4-4.xsd', truth: 'alto/alto-4-4.xsd', page: 'page/pagecontent-2019-07-15.xsd' };
const XMLLINT_ENV = { ...process.env, XML_CATALOG_FILES: join(SHARED_DIRECTORY, 'iiif/schemas/alto/catalog.xml') };
const AUTHOR = { author: 'Editor' };

/** Reads one document for each case, whose directory has the image and the transcript as its sidecar. */
async function readCases(settings: SettingsOverrides) {
  const { services, send } = createTestServer();
  const cases = [];
  for (const [image, transcript] of CASES) {
    const directory = createTempDirectory();
    copyFileSync(join(FAULTS, image), join(directory, '1.png'));
    copyFileSync(join(FAULTS, transcript), join(directory, '1.xml'));
    const {
      documents: [document],
    } = await services.reading.addSource({ source: directory, allowFiles: true, settings });
    const getText = async (): Promise<string> =>
      (await send('GET', `/api/documents/${document.key}/export/text`)).text.trim().replace(/\s+/g, ' ');
    cases.push({ transcript, directory, document, getText });
  }
  services.workers.start();
  await services.workers.waitUntilRead(cases.map(({ document }) => document.id));
  return { services, cases };
}

test('every faulty file gives the lines of its clean twin', { timeout: 600_000 }, async () => {
  const { cases } = await readCases({ lines: 'existing' });
  for (const { transcript, getText } of cases) expect.soft(await getText(), transcript).toBe(EXPECTED_TEXT);
});

test('every faulty file imports as one correction, and its exports are valid and change nothing', {
  timeout: 600_000,
}, async () => {
  const { services, cases } = await readCases({ runs: 1 });
  for (const { transcript, directory, document, getText } of cases) {
    const { edits } = await services.corrections.importPath(document, directory, AUTHOR);
    // That file also has an expansion.
    expect.soft(edits, transcript).toBe(transcript.includes('transkribus-tags') ? 2 : 1);
    expect.soft(await getText(), transcript).toBe(EXPECTED_TEXT.replace('barley', 'bärley'));
    for (const [format, schema] of Object.entries(SCHEMAS)) {
      const output = createTempDirectory();
      const result = services.export.exportDocument({ document, base: '', format: format as ExportFormat });
      if ('files' in result) await writeOutputFiles(output, result.files);
      const path = join(output, format === 'truth' ? 'page-0001.xml' : '1.xml');
      const validation = spawnSync(
        'xmllint',
        ['--noout', '--nonet', '--schema', join(SHARED_DIRECTORY, 'iiif/schemas', schema), path],
        { env: XMLLINT_ENV },
      );
      expect.soft(String(validation.stderr)).toBe(`${path} validates\n`);
      expect
        .soft((await services.corrections.importPath(document, output, AUTHOR)).edits, `${transcript} as ${format}`)
        .toBe(0);
    }
  }
});
