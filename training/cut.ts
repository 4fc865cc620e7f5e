// Cuts pages into line images and thumbnails for pack.py. An interrupted run continues where it stopped.
//   cut.ts [--shard 0/2]       the corpus, or one part of it so that several cores can share the work
//   cut.ts --add DIRECTORY     your own pages, as `dubia export --format truth` writes them, to train on as well
//   cut.ts --check DIRECTORY   validation pages (images beside ALTO or PAGE), which are never trained on
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { getErrorMessage } from '../src/domain/errors.ts';
import type { Point } from '../src/geometry/box.ts';
import { findMatchingLine } from '../src/geometry/line-matching.ts';
import { computePolylineLength, type LineShape } from '../src/geometry/polyline.ts';
import { configureSharp } from '../src/image/configure-sharp.ts';
import { extractLineImage } from '../src/image/line-image.ts';
import { toSharp } from '../src/image/raster.ts';
import { loadModel } from '../src/models/node-runtime.ts';
import { detectLayout } from '../src/recognition/layout/detect-layout.ts';
import { median, round } from '../src/util/numbers.ts';
import { listLabeledPages } from './calibration/labeled-pages.ts';
import { type CorpusLine, type CorpusPage, PAGES, readCorpusFile, readCorpusLines } from './corpus.ts';
import { extractIsolatedLine } from './cutting/isolated-line.ts';
import { decodeGreen, loadTranscribedPage } from './cutting/page-loader.ts';
import { type LabeledLineImage, SheetWriter } from './cutting/sheet-writer.ts';

const THUMBNAIL_SIDE = 1280;
/** On one page in this many, lines are cut as the bundled detector finds them, because that is what will be read. */
const PAGES_PER_DETECTION = 3;
const MIN_LINE_HEIGHT = 6;
const MAX_LINE_ASPECT_RATIO = 90;

const { values } = parseArgs({
  options: { shard: { type: 'string', default: '0/1' }, check: { type: 'string' }, add: { type: 'string' } },
});
const [shardIndex, shardCount] = values.shard.split('/').map(Number);
const directory = values.check ?? values.add;
const directoryName = basename(resolve(directory ?? '.'));
const writer = new SheetWriter(
  values.check ? `validation-${directoryName}` : values.add ? `train-added-${directoryName}` : `train${shardIndex}`,
);
const readFile = (repo: string, path: string): Buffer => (directory ? readFileSync(path) : readCorpusFile(repo, path));
configureSharp();
const model = await loadModel(undefined, true);

async function cutPage(page: CorpusPage, isDetected: boolean): Promise<void> {
  const { repo, xml } = page;
  const { image, transcript } = await loadTranscribedPage(readFile(repo, page.image), readFile(repo, xml), xml);
  const scale = image.width / transcript.width;
  const scalePoints = (points: Point[], factor: number): Point[] =>
    points.map(([x, y]) => [round(x * factor, 1), round(y * factor, 1)]);
  const scaleShape = ({ baseline, height }: LineShape, factor: number): LineShape => ({
    baseline: scalePoints(baseline, factor),
    height: round(height * factor, 2),
  });
  const lines = transcript.lines.filter(
    ({ baseline, height }) => height * scale >= MIN_LINE_HEIGHT && computePolylineLength(baseline) * scale >= 2,
  );
  const detectedLines = isDetected ? (await detectLayout(image, model)).lines : [];
  const heightRatios: number[] = [];
  const lineImages = lines
    .filter(
      ({ text, baseline, height }) => text.trim() && computePolylineLength(baseline) < MAX_LINE_ASPECT_RATIO * height,
    )
    .map((line): LabeledLineImage => {
      const shape = scaleShape(line, scale);
      const detected = findMatchingLine(shape, detectedLines);
      if (detected) heightRatios.push(detected.height / shape.height);
      return { text: line.text, image: extractLineImage(image, detected ?? shape) };
    });
  const thumbnailScale = THUMBNAIL_SIDE / Math.max(image.width, image.height);
  const factor = scale * thumbnailScale;
  await writer.writePage(page, lineImages, {
    ...(await writer.writeThumbnail(
      toSharp({ ...image, channels: 1 }).resize(Math.round(image.width * thumbnailScale)),
    )),
    heightRatio: heightRatios.length > 0 ? median(heightRatios) : undefined,
    lines: lines.map((line) => ({ ...scaleShape(line, factor), type: line.type, zone: line.zone })),
    zones: transcript.zones.map(({ type, outline }) => ({ type, outline: scalePoints(outline, factor) })),
  });
}

async function cutIsolatedLines(key: CorpusPage, lines: CorpusLine[]): Promise<void> {
  const lineImages: LabeledLineImage[] = [];
  for (const { repo, image: path, text } of lines) {
    const image = extractIsolatedLine(await decodeGreen(readCorpusFile(repo, path)));
    if (image) lineImages.push({ image, text });
  }
  await writer.writePage(key, lineImages);
}

const pages = directory ? listLabeledPages(directory).map((page) => ({ ...page, repo: resolve(directory) })) : PAGES;
const linesByDocument = Map.groupBy(directory ? [] : readCorpusLines(), ({ repo, document }) => repo + document);
const jobs = [
  ...pages.map((page, index) => ({
    page,
    run: () => cutPage(page, values.check !== undefined || index % PAGES_PER_DETECTION === 0),
  })),
  ...linesByDocument
    .values()
    .flatMap((lines) => Map.groupBy(lines, (_, index) => Math.floor(index / 60)).values())
    .map((lines) => {
      const page = { ...lines[0], xml: lines[0].image };
      return { page, run: () => cutIsolatedLines(page, lines) };
    }),
];
for (const [index, { page, run }] of jobs.entries()) {
  if (index % shardCount !== shardIndex || writer.hasPage(page)) continue;
  await run().catch((error) =>
    console.error(`Skipped ${page.repo} ${page.xml}: ${getErrorMessage(error).split('\n')[0]}`),
  );
}
