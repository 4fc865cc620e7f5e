// Exports and imports of a directory of images, with given readings.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import type { ExportFormat } from '../../src/domain/settings.ts';
import type { SourceDocument } from '../../src/domain/source.ts';
import { formatPoints } from '../../src/geometry/polyline.ts';
import type { ExportFile } from '../../src/services/export/write-files.ts';
import { writeOutputFiles } from '../../src/services/export/write-files.ts';
import { openDirectory } from '../../src/sources/local-files.ts';
import { parseTranscript } from '../../src/transcripts/parse/parse-transcript.ts';
import { buildReadingFromText, CANVAS_SIZE, storeReadings } from '../support/readings.ts';
import { createTempDirectory, createTestDocument, createTestServer } from '../support/server.ts';
import { buildPageXml, buildRegion, type LineSpec } from '../transcripts/support.ts';

const TEXTS = [
  'in principio erat uerbum et\nuerbum erat apud deum et\ndeus erat uerbum hoc erat',
  'omnia per ipsum facta sunt\net sine ipso factum est\nnichil quod factum est in',
];
const IMAGE = await sharp({ create: { ...CANVAS_SIZE, channels: 3, background: 'white' } })
  .jpeg()
  .toBuffer();

/** `adjustSource` changes the source before it is stored. */
async function createLocalDocument(fileNames: (string | Buffer)[], adjustSource?: (source: SourceDocument) => void) {
  const directory = createTempDirectory();
  for (const name of fileNames) writeFileSync(Buffer.concat([Buffer.from(`${directory}/`), Buffer.from(name)]), IMAGE);
  const { services } = createTestServer();
  const source = (await openDirectory(directory)) as SourceDocument;
  adjustSource?.(source);
  const document = storeReadings(services, source, (page) => buildReadingFromText(TEXTS[page - 1]));
  const exportFiles = (format: ExportFormat, options = {}): AsyncIterable<ExportFile> => {
    const result = services.export.exportDocument({ document, base: 'https://example.org', format, ...options });
    if ('files' in result) return result.files;
    throw new Error(`${format} is a single file.`);
  };
  const importPath = (path: string) => services.corrections.importPath(document, path, { author: 'Editor' });
  return { services, document, exportFiles, importPath };
}

const toLineSpecs = (text: string): LineSpec[] =>
  buildReadingFromText(text).regions[0].lines.map(({ baseline, outline }, i) => ({
    baseline,
    outline,
    text: text.split('\n')[i],
  }));

test.each([
  ['equal stems', ['same.jpg', 'same.png'], {}, ['same.jpg.xml', 'same.png.xml']],
  ['a name of 255 bytes', [`${'a'.repeat(251)}.jpg`, 'b.jpg'], {}, ['b.xml', 'page-0001.xml']],
  ['a Latin-1 name', ['a.jpg', Buffer.from('bé.jpg', 'latin1')], {}, ['a.xml', 'bé.xml']],
  ['offset numbers', ['page-0002.jpg', 'page-0003.jpg'], { images: true }, ['page-0001.xml', 'page-0002_.xml']],
])('an export of images with %s imports onto the same pages', async (_, fileNames, options, expectedNames) => {
  const { exportFiles, importPath } = await createLocalDocument(fileNames);
  const directory = createTempDirectory();
  await writeOutputFiles(directory, exportFiles('alto', options));
  expect(readdirSync(directory).filter((name) => name.endsWith('.xml'))).toEqual(expectedNames);
  expect(await importPath(directory)).toMatchObject({ edits: 0, fileCount: 2, omissions: [], skippedFiles: [] });
});

test('a file is matched by the image that it names, and unmatched files are listed', async () => {
  const { importPath } = await createLocalDocument(['same.jpg', 'same.png']);
  const directory = createTempDirectory();
  mkdirSync(join(directory, 'page'));
  const region = buildRegion(toLineSpecs(TEXTS[1].replace('nichil', 'nihil')));
  writeFileSync(join(directory, 'page/0002_same.xml'), buildPageXml(region, CANVAS_SIZE, 'C:\\scans\\same.png'));
  writeFileSync(join(directory, 'same.xml'), buildPageXml(region, CANVAS_SIZE));
  expect(await importPath(directory)).toMatchObject({
    edits: 1,
    fileCount: 1,
    skippedFiles: [{ path: join(directory, 'same.xml'), reason: 'its name matches pages 1, 2' }],
  });
});

test('coordinates are those of the named file, also above 50 megapixels', async () => {
  const { exportFiles } = await createLocalDocument(['large.jpg'], ({ canvases: [{ images }] }) =>
    Object.assign(images[0], { width: 8000, height: 12_000 }),
  );
  const [{ content }] = await Array.fromAsync(exportFiles('page'));
  const transcript = parseTranscript(content, 'large.xml');
  expect(transcript).toMatchObject({ imageName: 'large.jpg', width: 8000, height: 12_000 });
  expect(formatPoints(transcript.lines[0].baseline)).toBe('400,532 2560,532');
});

test('a site holds only the requested pages', async () => {
  const { exportFiles, document } = await createLocalDocument(
    ['public.jpg', 'private.jpg'].map((name, i) => `${i}-${name}`),
  );
  const directory = createTempDirectory();
  await writeOutputFiles(directory, exportFiles('site', { pages: '1' }));
  const root = join(directory, 'iiif', document.key);
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' });
  expect(names.filter((name) => name.endsWith('.jpg'))).toEqual(['1/image/full/max/0/default.jpg']);
  const published = names
    .filter((name) => /\.(json|xml|txt)$/.test(name))
    .map((name) => readFileSync(join(root, name)));
  expect(published.join()).toContain('principio');
  expect(published.join()).not.toMatch(/omnia|private|\/2\/image\/full/);
});

test("another page's file is refused whole, although its layout fits", async () => {
  const book = createTestDocument(TEXTS);
  const xml = buildPageXml(buildRegion(toLineSpecs(TEXTS[1])), CANVAS_SIZE);
  const { status, text } = await book.send('POST', `${book.api}/canvases/1/import`, xml);
  expect([status, await book.getText(1)]).toEqual([422, TEXTS[0]]);
  expect(text).toMatch(/cannot be fitted to its page: \d+% of its characters differ/);
});

test('an import stores expansions, and lists the tags that it leaves out', async () => {
  const book = createTestDocument(TEXTS);
  const lines = toLineSpecs(TEXTS[0]);
  lines[0].attributes = { custom: 'person {offset:18; length:6;} abbrev {offset:25; length:2; expansion:etiam;}' };
  const { json } = await book.send(
    'POST',
    `${book.api}/canvases/1/import`,
    buildPageXml(buildRegion(lines), CANVAS_SIZE),
  );
  expect(json.omissions).toEqual([{ page: 1, description: 'tag "person"', count: 1 }]);
  expect((await book.send('GET', `${book.api}/export/tei`)).text).toContain('<abbr>et</abbr><expan>etiam</expan>');
});

test.each(['alto', 'page', 'transkribus'] as const)(
  '%s carries text, marks, expansions and the version',
  async (format) => {
    const { services, document, exportFiles } = await createLocalDocument(['1.jpg']);
    const [{ content: alto }] = await Array.fromAsync(exportFiles('alto'));
    const wordIds = [...String(alto).matchAll(/ID="word_(\w+)"/g)].map(([, id]) => id);
    const attributes = [
      { mark: 'illegible' },
      { expansion: 'a;b {c}' },
      { mark: 'deleted' },
      { mark: 'supplied' },
    ] as const;
    const corrections = attributes.map((update, i) => ({ op: 'correct' as const, annotation: wordIds[i], ...update }));
    services.corrections.applyCorrections(document, corrections, { author: 'Editor' });
    const [{ content }] = await Array.fromAsync(exportFiles(format));
    const { lines, version, omissions } = parseTranscript(content, '1.xml');
    expect([lines.map((line) => line.text).join('\n'), lines[0].wordAttributes, omissions]).toEqual([
      TEXTS[0],
      { ...attributes },
      [],
    ]);
    expect(version).toMatch(/^\d+-\d+-4$/);
  },
);

test('ALTO positions its spaces, and ground truth has a String in every line', async () => {
  const { services, document, exportFiles } = await createLocalDocument(['1.jpg']);
  const [{ content: alto }] = await Array.fromAsync(exportFiles('alto'));
  expect(alto).toContain('<SP HPOS="140" VPOS="100" WIDTH="20" HEIGHT="44"/>');
  const [, lineId] = /ID="line_(\w+)"/.exec(String(alto)) ?? [];
  services.corrections.applyCorrections(document, [{ op: 'confirm', annotation: lineId }], { author: 'Editor' });
  const [{ content: truth }] = await Array.fromAsync(exportFiles('truth'));
  const lines = String(truth).split('<TextLine').slice(1);
  expect(lines.map((line) => /<String [^>]*CONTENT="(\w*)"/.exec(line)?.[1])).toEqual(['in', '', '']);
});

test('eval reports its figures with and without typographic conventions', async () => {
  const book = createTestDocument([`"est" l'an mor- x`]);
  const truth = join(createTempDirectory(), 'truth.txt');
  writeFileSync(truth, '“eſt” l’an mor¬ y');
  const { evaluation } = book.services;
  expect(evaluation.score(await evaluation.prepareStored(book.key, { truth }))).toMatchObject({
    cer: { value: 0.3529 },
    wer: { value: 1 },
    ignoringConventions: { cer: { value: 0.0588 }, wer: { value: 0.25 } },
  });
});
