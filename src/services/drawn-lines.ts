import { Fault } from '../domain/errors.ts';
import type { LineReading } from '../domain/reading.ts';
import type { Settings } from '../domain/settings.ts';
import { createTypedLine, fitLineShapeToBox } from '../editing/drawn-line.ts';
import { createDrawnLineEntry } from '../editing/log-entries.ts';
import type { Line } from '../editing/page-elements.ts';
import { validateText } from '../editing/page-limits.ts';
import { type Box, computeIntersectionArea, formatXywh, getCentre, scaleBox } from '../geometry/box.ts';
import { computeDistance } from '../geometry/polyline.ts';
import { listPageAnnotations } from '../store/annotations.ts';
import { findCanvas, type StoredCanvas, toPublishedCanvas } from '../store/canvases.ts';
import type { Store } from '../store/database.ts';
import type { StoredDocument } from '../store/documents.ts';
import { insertDrawnLine } from '../store/readings.ts';
import { maxBy } from '../util/numbers.ts';
import type { QueueRunner } from '../workers/queue-runner.ts';
import { type BatchPage, type BatchResult, type EditAuthor, withEditBatch } from './edit-batch.ts';
import { areReadersInstalled, type ModelService } from './models.ts';

export interface DrawnLine {
  page: number;
  box: Box;
  /** If absent, the machine reads the line. */
  text?: string;
}

export interface DrawnLineDependencies {
  store: Store;
  runner: QueueRunner;
  models: ModelService;
  defaultSettings: Settings;
}

/** Adds a line that the detector missed. */
export async function drawLine(
  dependencies: DrawnLineDependencies,
  document: StoredDocument,
  { page: pageNumber, box: requestedBox, text }: DrawnLine,
  author: EditAuthor,
): Promise<BatchResult> {
  const { store } = dependencies;
  const canvas = findCanvas(store, document, pageNumber);
  const { width, height } = toPublishedCanvas(canvas);
  if (computeIntersectionArea(requestedBox, { x: 0, y: 0, width, height }) === 0) {
    throw new Fault(
      'usage',
      `box ${formatXywh(requestedBox)} lies outside the canvas, which is ${width} by ${height}.`,
    );
  }
  const box = scaleBox(requestedBox, { width, height }, { width, height });
  const content = text === undefined ? await readLineInBox(dependencies, document, canvas, box) : validateText(text);
  const createLine = (page: BatchPage): Line => {
    if (typeof content === 'string') return createTypedLine(fitLineShapeToBox(box), content, page);
    const ids = [content, ...content.words].map(() => page.allocateId());
    return insertDrawnLine(store, page.storedCanvas.reading, content, ids);
  };
  return withEditBatch(store, author, (openPage) => {
    const page = openPage(canvas.id);
    page.recordEntry(createDrawnLineEntry(createLine(page), page.state.regions));
  });
}

/** Uses the page's own readers and settings, unless a reader's files are gone. */
async function readLineInBox(
  { store, runner, models, defaultSettings }: DrawnLineDependencies,
  document: StoredDocument,
  canvas: StoredCanvas,
  box: Box,
): Promise<LineReading> {
  const config =
    canvas.job && areReadersInstalled(canvas.job.readers)
      ? canvas.job
      : models.buildReadingConfig(models.defaultReaders, defaultSettings);
  const language = config.settings.language ?? findNearestLanguage(store, canvas, box);
  const { regions } = await runner.readImmediately({
    canvas: canvas.source,
    location: document.location,
    job: { ...config, settings: { ...config.settings, language, lines: 'whole', rectangle: box } },
  });
  const line = regions[0]?.lines[0];
  if (line) return line;
  throw new Fault(
    'input',
    `No writing could be read in box ${formatXywh(box)}. Draw it closer around one line, or give its text.`,
  );
}

/** The language of the nearest word that has one. A single line is too short for detecting its own. */
function findNearestLanguage(store: Store, canvas: StoredCanvas, box: Box): string | undefined {
  const candidates = listPageAnnotations(store, canvas).filter(({ language }) => language);
  return maxBy(candidates, (annotation) => -computeDistance(getCentre(box), getCentre(annotation.box)))?.language;
}
