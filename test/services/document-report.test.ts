import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { FLAGS } from '../../src/domain/reading.ts';
import { UNFAMILIAR_DOCUMENT_WARNING } from '../../src/messages/document-status.ts';
import { formatPageFlags } from '../../src/messages/page-warnings.ts';
import { buildReadingFromText, buildSource, storeReadings } from '../support/readings.ts';
import { openRecordedDirectory } from '../support/recorded-directory.ts';
import { createTestServer } from '../support/server.ts';

test('a skipped page has a code and a message until it is queued', () => {
  const { reading, documents } = createTestServer().services;
  const source = buildSource('Psalter', [1, 2]);
  const document = reading.queueDocument(source, { pages: '1' });
  reading.cancel(document);
  expect(documents.getReport(document).canvases).toMatchObject([
    { status: 'skipped', skipReason: 'cancelled', error: 'Cancelled.' },
    { status: 'skipped', skipReason: 'not-requested', error: 'Not among the pages asked for.' },
  ]);
  reading.queueDocument(source, {});
  const queued = { status: 'queued', skipReason: undefined, error: undefined };
  expect(documents.getReport(document).canvases).toMatchObject([queued, queued]);
});

test.each([
  [1, []],
  [2, [UNFAMILIAR_DOCUMENT_WARNING]],
])('%d unfamiliar pages of 3 give the document the warnings %j', (unfamiliarCount, expected) => {
  const { services } = createTestServer();
  const document = storeReadings(services, buildSource('Psalter', [1, 2, 3]), (page) => ({
    ...buildReadingFromText('amen'),
    flags: page <= unfamiliarCount ? ['unfamiliar'] : [],
  }));
  const { warnings, canvases } = services.documents.getReport(document);
  expect(warnings).toEqual(expected);
  expect(canvases[0].warnings).toEqual(formatPageFlags(['unfamiliar']));
  expect(services.documents.getPageWarnings(document, 1)).toEqual(canvases[0].warnings);
  expect(canvases[2].warnings).toBeUndefined();
});

test('the sentences that release 1.0.0 stored are migrated to codes', () => {
  const imageWarning = 'The image is small (300 × 200 pixels), so it may be read badly.';
  const storedWarnings = [
    imageWarning,
    'This is unlike the writing that the model knows. It may be another alphabet, mirrored or too blurred. Do not rely on the text.',
  ];
  const { services } = openRecordedDirectory((dataDirectory) => {
    const database = new Database(join(dataDirectory, 'dubia.sqlite'));
    const skipPage = database.prepare("update canvases set status = 'skipped', error = ? where number = ?");
    skipPage.run('Cancelled.', 2);
    skipPage.run('Not among the pages asked for.', 3);
    database.prepare('update canvases set warnings = ?').run(JSON.stringify(storedWarnings));
    // A trigger forbids updates of readings, so the rows are replaced.
    database.pragma('foreign_keys = off');
    database.exec(`create temp table flagged as select * from readings;
      update flagged set flags = ${1 << FLAGS.indexOf('unfamiliar')};
      replace into readings select * from flagged`);
    database.close();
  });
  const { warnings, canvases } = services.documents.getReport(services.documents.list()[0]);
  expect(warnings).toContain(UNFAMILIAR_DOCUMENT_WARNING);
  expect(canvases[0].warnings).toEqual([imageWarning, ...formatPageFlags(['unfamiliar'])]);
  expect(canvases.slice(0, 3).map(({ skipReason }) => skipReason)).toEqual([undefined, 'cancelled', 'not-requested']);
});
