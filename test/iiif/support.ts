import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import sharp, { type Sharp } from 'sharp';
import { onTestFinished } from 'vitest';
import type { SourceCollection, SourceDocument } from '../../src/domain/source.ts';
import { loadPageImage } from '../../src/iiif/image-client/load-page.ts';
import type { GreyImage } from '../../src/image/grey-image.ts';
import { Fetcher, type FetcherOptions } from '../../src/net/fetcher.ts';
import { openSource } from '../../src/sources/open-source.ts';
import { buildPdfFile, buildPdfStream, buildTiffFile } from '../image/fixtures.ts';
import { buildManifest3, MockIiifServer } from '../support/mock-iiif-server.ts';

export async function startMockIiifServer(): Promise<MockIiifServer> {
  const server = await MockIiifServer.start();
  onTestFinished(() => server.close());
  return server;
}

/** Creates a fetcher with a backoff of 1 ms. */
export function createTestFetcher(options: FetcherOptions = {}): Fetcher {
  const fetcher = new Fetcher({ ...options, timing: { initialBackoffMs: 1, ...options.timing } });
  onTestFinished(() => fetcher.close());
  return fetcher;
}

/** Creates a mock server and a fetcher, with functions that open sources and load pages through them. */
export async function createIiifFixture(options: FetcherOptions = {}) {
  const server = await startMockIiifServer();
  const fetcher = createTestFetcher(options);
  const open = async (source: string) =>
    (await openSource(source, { fetcher, allowFiles: true })) as SourceDocument & SourceCollection;
  const openJson = (json: object) => open(server.addFile('/manifest.json', json));
  const loadPage = ({ canvases, location }: SourceDocument, index = 0, pixels = 6e6) =>
    loadPageImage(canvases[index], { fetcher, location, pixels });
  const loadCanvas = async (canvas: object, pixels?: number) =>
    loadPage(await openJson(buildManifest3([canvas])), 0, pixels);
  return { server, fetcher, open, openJson, loadPage, loadCanvas };
}

export async function createDirectoryWithFiles(files: Record<string, Uint8Array | string> = {}): Promise<string> {
  const directory = await realpath(await mkdtemp(join(tmpdir(), 'dubia-')));
  onTestFinished(() => rm(directory, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(directory, name)), { recursive: true });
    await writeFile(join(directory, name), content);
  }
  return directory;
}

/** A chart is a grid of 3 × 3 grey levels. These are its cells in row-major order, which any crop or rotation changes. */
export const UPRIGHT = [0, 1, 2, 3, 4, 5, 6, 7, 8];
export const CLOCKWISE = [6, 3, 0, 7, 4, 1, 8, 5, 2];
export const MIRRORED = [2, 1, 0, 5, 4, 3, 8, 7, 6];
export const WHITE = 10;
const GREY_STEP = 25;

export function createChartPixels(width: number, height: number): Uint8Array {
  const pixels = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    const firstCell = 3 * Math.floor((3 * y) / height);
    for (let x = 0; x < width; x++) pixels[y * width + x] = GREY_STEP * (firstCell + Math.floor((3 * x) / width));
  }
  return pixels;
}

export const createChart = (width: number, height: number): Sharp =>
  sharp(createChartPixels(width, height), { raw: { width, height, channels: 1 } });

export const createChartJpeg = (width: number, height: number): Promise<Buffer> =>
  createChart(width, height).jpeg().toBuffer();

/** Returns the chart cell that fills each ninth of an image, or NaN where that ninth is not uniform. */
export function readChartCells({ width, height, pixels }: GreyImage): number[] {
  const offsets = [0.12, 0.3, 0.5, 0.7, 0.88];
  return UPRIGHT.map((cell) => {
    const readLevel = (offsetX: number, offsetY: number): number => {
      const x = Math.floor((((cell % 3) + offsetX) * width) / 3);
      const y = Math.floor(((Math.floor(cell / 3) + offsetY) * height) / 3);
      return Math.round(pixels[y * width + x] / GREY_STEP);
    };
    const levels = new Set(offsets.flatMap((offsetX) => offsets.map((offsetY) => readLevel(offsetX, offsetY))));
    return levels.size === 1 ? [...levels][0] : Number.NaN;
  });
}

/** Builds a PDF with pages of 144 × 216 points. Each is a JPEG that fills the page, or a content stream. */
export async function buildPdf(pages: (Buffer | string)[], rotation = 0): Promise<Buffer> {
  const pageReferences = pages.map((_, index) => `${3 + 3 * index} 0 R`).join(' ');
  const objects = ['<</Type/Catalog/Pages 2 0 R>>', `<</Type/Pages/Kids[${pageReferences}]/Count ${pages.length}>>`];
  for (const page of pages) {
    const objectNumber = objects.length + 1;
    const resources = `/Resources<</XObject<</Scan ${objectNumber + 2} 0 R>>>>`;
    objects.push(
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 144 216]/Rotate ${rotation}/Contents ${objectNumber + 1} 0 R${resources}>>`,
    );
    if (typeof page === 'string') objects.push(buildPdfStream('', page), 'null');
    else {
      const { width, height } = await sharp(page).metadata();
      const image = `/Subtype/Image/Width ${width}/Height ${height}/ColorSpace/DeviceRGB/BitsPerComponent 8`;
      objects.push(
        buildPdfStream('', '144 0 0 216 0 0 cm /Scan Do'),
        buildPdfStream(`${image}/Filter/DCTDecode`, page),
      );
    }
  }
  return buildPdfFile(objects);
}

/** Builds a grey TIFF whose pages are charts of these sizes. */
export const buildTiff = async (sizes: [width: number, height: number][]): Promise<Buffer> =>
  buildTiffFile(sizes.map(([width, height]) => ({ width, height, samples: createChartPixels(width, height) })));

/** The signature of a JP2 file, without an image. */
export const JPEG_2000 = Buffer.from('\0\0\0\x0cjP  \r\n\x87\n\0\0\0\x14ftypjp2 ', 'latin1');

export const BMP_HEADER = Buffer.from(`BM${'\0'.repeat(12)}(${'\0'.repeat(39)}`, 'latin1');
