import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadCanvasTranscript, loadPageImage } from '../../src/iiif/image-client/load-page.ts';
import { compareFileNames } from '../../src/sources/local-files.ts';
import {
  BMP_HEADER,
  buildPdf,
  buildTiff,
  CLOCKWISE,
  createChart,
  createChartJpeg,
  createDirectoryWithFiles,
  createIiifFixture,
  JPEG_2000,
  readChartCells,
  UPRIGHT,
} from '../iiif/support.ts';
import { buildCanvas3, buildManifest3 } from '../support/mock-iiif-server.ts';

const SIZE = { width: 60, height: 90 };

describe('a directory', () => {
  it('gives its images in natural order, whatever their names, and ignores other files', async () => {
    const { open, loadPage } = await createIiifFixture();
    const encodeChart = (format: 'jpeg' | 'png' | 'tiff' | 'webp') => createChart(60, 90).toFormat(format).toBuffer();
    const directory = await createDirectoryWithFiles({
      'f 10.JPG': await encodeChart('jpeg'),
      'f 2.TIF': await encodeChart('tiff'),
      'F 2v #1 100% [e\u0301].webp': await encodeChart('webp'),
      'f 1.jpeg': await encodeChart('png'),
      '._f 1.jpeg': 'resource fork',
      'Thumbs.db': '',
      'notes.txt': '',
      'old.jpg/1.jpg': await encodeChart('jpeg'),
    });
    const document = await open(`"${directory}/"`);
    expect(document).toMatchObject({
      location: directory,
      warnings: [expect.stringMatching(/inside it \(old.jpg\) are not/)],
    });
    expect(document.canvases.map(({ label }) => label)).toEqual(['f 1', 'f 2', 'F 2v #1 100% [é]', 'f 10']);
    for (const index of document.canvases.keys())
      expect(readChartCells((await loadPage(document, index)).image)).toEqual(UPRIGHT);
  });

  it('with no images of its own is a collection of the directories that have some', async () => {
    const { open } = await createIiifFixture();
    const image = await createChartJpeg(60, 90);
    const directory = await createDirectoryWithFiles({
      'box 10/1.jpg': image,
      'box 2/1.JPG': image,
      'box 2/alto/1.xml': '',
      'box 3/file a/1.jpg': image,
      '__MACOSX/box 2/1.jpg': '',
      '.thumbnails/1.jpg': image,
      'list.txt': '',
    });
    await symlink(directory, join(directory, 'box 3', 'loop'), 'junction');
    const labels = ['box 2', join('box 3', 'file a'), 'box 10'];
    expect(await open(directory)).toMatchObject({
      members: labels.map((label) => ({ label, location: join(directory, label) })),
    });
  });

  it('sorts by number', async () => {
    await fc.assert(
      fc.property(fc.nat(), fc.nat(), fc.nat(6), (a, b, padding) => {
        fc.pre(a !== b);
        expect(Math.sign(compareFileNames(`p${String(a).padStart(padding, '0')}.png`, `P${b}.JPG`))).toBe(
          Math.sign(a - b),
        );
      }),
    );
  });

  it('keeps the page number of an unreadable file, and reports the reason', async () => {
    const { open, loadPage } = await createIiifFixture();
    const directory = await createDirectoryWithFiles({
      '1.jpg': '',
      '2.jp2': JPEG_2000,
      '3.pdf': '%PDF-1.4',
      '5.jpg': await createChartJpeg(60, 90),
    });
    await symlink('nowhere', join(directory, '4.jpg'));
    const document = await open(directory);
    expect(document.warnings).toHaveLength(4);
    for (const [index, reason] of [/holds nothing/, /JPEG 2000/, /PDF .* is damaged/, /does not exist/].entries()) {
      await expect(loadPage(document, index)).rejects.toThrow(reason);
    }
    expect((await loadPage(document, 4)).image).toMatchObject(SIZE);
  });

  it('says what is wrong with a path', async () => {
    const { open } = await createIiifFixture();
    const directory = await createDirectoryWithFiles({ 'a.txt': 'text', 'b.json': Buffer.from('\ufeff{}', 'utf16le') });
    await expect(open(directory)).rejects.toThrow(/holds no JPEG/);
    await expect(open(`${directory}/a.txt`)).rejects.toThrow(/Give a IIIF manifest/);
    await expect(open(`${directory}/b.json`)).rejects.toThrow(/Save it as UTF-8/);
    await expect(open(`${directory}/c.jpg`)).rejects.toThrow(/c.jpg does not exist/);
  });
});

describe('a file of many pages', () => {
  it('may be a TIFF, unless its pages are a pyramid', async () => {
    const { open, loadPage } = await createIiifFixture();
    const pyramid = await createChart(600, 900)
      .tiff({ pyramid: true, tile: true, tileWidth: 128, tileHeight: 128 })
      .toBuffer();
    const document = await open(
      await createDirectoryWithFiles({
        'a.tif': await buildTiff([
          [60, 90],
          [120, 60],
        ]),
        'b.tif': pyramid,
      }),
    );
    expect(document.canvases.map(({ id, width }) => [id, width])).toEqual([
      ['a.tif#page=1', 60],
      ['a.tif#page=2', 120],
      ['b.tif', 600],
    ]);
    const { image } = await loadPage(document, 1);
    expect([image.width, readChartCells(image)]).toEqual([120, UPRIGHT]);
  });

  it('may be a PDF, with scans at their own size and drawn pages at 300 dots an inch', async () => {
    const { open, loadPage } = await createIiifFixture();
    const pdf = await buildPdf([await createChartJpeg(800, 1200), '1 0 0 rg 0 144 48 72 re f']);
    const document = await open(`${await createDirectoryWithFiles({ 'Bók.PDF': pdf })}/Bók.PDF`);
    expect(document.canvases).toMatchObject([
      { width: 800, height: 1200 },
      { width: 600, height: 900, label: 'Bók p. 2' },
    ]);
    const scan = await loadPage(document, 0, 60_000);
    expect([scan.image.width, scan.hasHigherResolution, readChartCells(scan.image)]).toEqual([200, true, UPRIGHT]);
    expect(readChartCells((await loadPage(document, 1)).image)).toEqual([0, ...Array(8).fill(10)]);
  });

  it('is rotated as the PDF specifies', async () => {
    const { open, loadPage } = await createIiifFixture();
    const document = await open(
      await createDirectoryWithFiles({ 'a.pdf': await buildPdf([await createChartJpeg(800, 1200)], 90) }),
    );
    expect(document.canvases).toMatchObject([{ width: 1200, height: 800 }]);
    expect(readChartCells((await loadPage(document)).image)).toEqual(CLOCKWISE);
  });
});

it('reads the images that a manifest file names by relative path, but not for a remote document', async () => {
  const { open, loadPage, fetcher, server } = await createIiifFixture();
  const manifest = buildManifest3([buildCanvas3('1', SIZE, { id: 'pages/é 100%.jpg', type: 'Image' })]);
  const directory = await createDirectoryWithFiles({
    'm.JSON': JSON.stringify(manifest),
    'pages/é 100%.jpg': await createChartJpeg(60, 90),
  });
  const document = await open(`${directory}/m.JSON`);
  expect(readChartCells((await loadPage(document)).image)).toEqual(UPRIGHT);
  const remote = loadPageImage(document.canvases[0], { fetcher, location: server.getUrl('/m'), pixels: 1e6 });
  await expect(remote).rejects.toMatchObject({ kind: 'forbidden' });
});

describe('a transcript', () => {
  const ALTO = '<?xml version="1.0"?>\r\n<alto xmlns="a"></alto>';

  it('is found beside an image, or in a directory for its format', async () => {
    const { open, fetcher } = await createIiifFixture();
    const jpeg = await createChartJpeg(60, 90);
    const directory = await createDirectoryWithFiles({
      ...Object.fromEntries(['1', '2', '3', '4'].map((name) => [`${name}.jpg`, jpeg])),
      '5.tif': await buildTiff([
        [60, 90],
        [60, 90],
      ]),
      '1.XML': `\ufeff${ALTO}`,
      '2.xml': '<mets/>',
      'page/2.xml': '<pc:PcGts xmlns:pc="a"/>',
      '3.alto.xml': ALTO,
      '44.xml': ALTO,
      '5_0002.xml': ALTO,
    });
    const { canvases } = await open(directory);
    const found = await Promise.all(
      canvases.map((canvas) => loadCanvasTranscript(canvas, { fetcher, location: directory })),
    );
    const names = ['1.XML', 'page/2.xml', '3.alto.xml', undefined, undefined, '5_0002.xml'];
    expect(found.map((item) => item?.name)).toEqual(names.map((name) => name && join(directory, name)));
    expect(found[0]?.xml).toBe(ALTO);
  });

  it('is fetched from the link of a canvas, and a broken link is an error', async () => {
    const { server, fetcher, openJson } = await createIiifFixture();
    const alto = { id: server.addFile('/ocr/1', ALTO), profile: 'http://www.loc.gov/standards/alto/ns-v4#' };
    const text = { id: server.getUrl('/text'), format: 'text/plain' };
    const links = [
      { seeAlso: [text, alto] },
      { annotations: [{ items: [{ body: alto }] }] },
      { rendering: text },
      { seeAlso: '/gone.xml' },
    ];
    const { canvases, location } = await openJson(buildManifest3(links));
    const load = (index: number) => loadCanvasTranscript(canvases[index], { fetcher, location });
    expect([await load(0), await load(1), await load(2)]).toEqual([
      { name: alto.id, xml: ALTO },
      { name: alto.id, xml: ALTO },
      undefined,
    ]);
    await expect(load(3)).rejects.toThrow(/404/);
  });
});

it('reports unsupported images in a directory by name', async () => {
  const { open, loadPage } = await createIiifFixture();
  const jpeg = await createChartJpeg(60, 90);
  const files = { '1.jpg': jpeg, '1.psd': '8BPS', '2.BMP': BMP_HEADER, '3.nef': await buildTiff([[60, 90]]) };
  const document = await open(await createDirectoryWithFiles(files));
  expect(document.canvases.map(({ id }) => id)).toEqual(['1.jpg', '2.BMP', '3.nef']);
  expect(document.warnings.join('\n')).toMatch(
    /skipped.*1\.psd.*\n2\.BMP: .*BMP is not supported.*\n3\.nef: Camera raw/,
  );
  await expect(loadPage(document, 1)).rejects.toThrow(/BMP is not supported/);
});

it.runIf(process.platform === 'linux')('reads files whose names are long or not UTF-8', async () => {
  const { open, loadPage, fetcher } = await createIiifFixture();
  const jpeg = await createChartJpeg(60, 90);
  const root = await createDirectoryWithFiles();
  const toLatin1Path = (name: string): Buffer => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')]);
  const longName = 'x'.repeat(251);
  await mkdir(toLatin1Path('boîte'));
  const files = { 'fè.pdf': await buildPdf([jpeg]), 'fé.jpg': jpeg, 'fé.xml': '<alto >', [`${longName}.jpg`]: jpeg };
  for (const [name, content] of Object.entries(files)) await writeFile(toLatin1Path(`boîte/${name}`), content);

  const location = join(root, 'boîte');
  expect((await open(root)).members).toEqual([{ label: 'boîte', location }]);
  // Node decodes an invalid command-line argument with U+FFFD.
  const document = await open(join(root, 'bo\ufffdte'));
  expect(document).toMatchObject({ location, warnings: [] });
  expect(document.canvases.map(({ label }) => label)).toEqual(['fé', 'fè', longName]);
  for (const index of document.canvases.keys())
    expect(readChartCells((await loadPage(document, index)).image)).toEqual(UPRIGHT);
  expect(await loadCanvasTranscript(document.canvases[0], { fetcher, location })).toMatchObject({ xml: '<alto >' });
});
