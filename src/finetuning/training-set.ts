// Extracts the line images of a labelled document.
import { setImmediate } from 'node:timers/promises';
import { DEFAULT_PAGE_PIXELS } from '../domain/limits.ts';
import type { PageReading } from '../domain/reading.ts';
import { DEFAULT_SETTINGS, type Settings } from '../domain/settings.ts';
import type { SourceCanvas } from '../domain/source.ts';
import type { Size } from '../geometry/box.ts';
import { findMatchingLine } from '../geometry/line-matching.ts';
import { computePolylineLength, type LineShape } from '../geometry/polyline.ts';
import { loadPageImage } from '../iiif/image-client/load-page.ts';
import type { GreyImage } from '../image/grey-image.ts';
import { extractLineImage } from '../image/line-image.ts';
import type { Fetcher } from '../net/fetcher.ts';
import { sampleEvenly } from '../util/numbers.ts';
import {
  fitLabeledLines,
  hasCorrectedLines,
  isCorrected,
  isUnanimous,
  type LabeledDocument,
  type LabeledLine,
  type LabeledPage,
  scaleLinesToImage,
  toLabeledLine,
} from './labeled-document.ts';
import type { TrainingSet } from './training-line.ts';

/** Training cannot use more images in its time. The text of further corrected lines still adapts the language model. */
const MAX_IMAGE_PAGES = 16;
const MAX_IMAGE_LINES = 640;
/** In line heights. */
const MAX_LINE_LENGTH = 400;

/** Reads a canvas with the base model. */
type CanvasReader = (canvas: SourceCanvas, settings: Settings) => Promise<PageReading>;

const countCorrectedLines = (page: LabeledPage): number => page.lines.filter(isCorrected).length;

export async function buildTrainingSet(
  document: LabeledDocument,
  fetcher: Fetcher,
  readCanvas: CanvasReader,
): Promise<TrainingSet> {
  const { location, hasDetectedLines } = document;
  const pages = document.pages.toSorted((a, b) => countCorrectedLines(b) - countCorrectedLines(a));
  const imagePages = pages.slice(0, MAX_IMAGE_PAGES);
  const textOnlyLines = pages.slice(MAX_IMAGE_PAGES).flatMap((page) => page.lines.filter(isCorrected));
  const trainingSet: TrainingSet = { corrected: textOnlyLines.map(({ text }) => ({ text, images: [] })), agreed: [] };
  // The model will read lines as the detector finds them, which differs from the geometry of other programs.
  const detections = await Promise.all(
    imagePages.map((page) => (hasDetectedLines ? [] : detectLines(page, readCanvas))),
  );
  for (const [pageIndex, page] of imagePages.entries()) {
    const { image, canvas } = await loadPageImage(page.canvas, { fetcher, location, pixels: DEFAULT_PAGE_PIXELS });
    const detectedLines = scaleLinesToImage({ ...canvas, lines: detections[pageIndex] }, canvas, image);
    const allLines =
      hasDetectedLines || hasCorrectedLines(page)
        ? fitLabeledLines(page, { image, canvas }, detectedLines)
        : detectedLines;
    const lines = allLines.filter((line) => line.labelStatus !== 'unlabeled');
    const insideLines = lines.filter((line) => isInsideImage(line, image));
    const sampledLines = new Set(sampleEvenly(insideLines, Math.ceil(MAX_IMAGE_LINES / imagePages.length)));
    for (const line of lines) {
      const shapes = sampledLines.has(line) ? new Set([line, findMatchingLine(line, detectedLines) ?? line]) : [];
      const images = [...shapes].map((shape) => extractPlainImage(image, shape));
      trainingSet[isCorrected(line) ? 'corrected' : 'agreed'].push({ text: line.text, images });
      // Yields to the event loop, so that a server keeps responding.
      await setImmediate();
    }
  }
  return trainingSet;
}

/** A labelled page needs only the geometry, so one run is enough. */
async function detectLines(page: LabeledPage, readCanvas: CanvasReader): Promise<LabeledLine[]> {
  const { regions } = await readCanvas(page.canvas, {
    ...DEFAULT_SETTINGS,
    ...(hasCorrectedLines(page) && { runs: 1 }),
  });
  return regions
    .flatMap((region) => region.lines)
    .map((line) => toLabeledLine(line, line.words.every(isUnanimous) ? 'agreed' : 'unlabeled'));
}

/** Omits the line image's functions, which cannot be sent to a worker process. */
function extractPlainImage(page: GreyImage, shape: LineShape): GreyImage {
  const { width, height, pixels } = extractLineImage(page, shape);
  return { width, height, pixels };
}

/** Allows a margin of one line height. */
function isInsideImage({ baseline, height: margin }: LineShape, { width, height }: Size): boolean {
  const length = computePolylineLength(baseline);
  const isInside = baseline.every(([x, y]) => x > -margin && y > -margin && x < width + margin && y < height + margin);
  return isInside && length > 0 && length < MAX_LINE_LENGTH * margin;
}
