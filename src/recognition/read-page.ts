import { LRUCache } from 'lru-cache';
import type { Flag, LineReading, PageReading, RegionReading, TextFlow } from '../domain/reading.ts';
import { type Box, getBoundingBox, scaleBox, unionBoxes } from '../geometry/box.ts';
import { computePolylineLength } from '../geometry/polyline.ts';
import { cropImage } from '../image/grey-image.ts';
import { extractLineImage, type LineImage } from '../image/line-image.ts';
import { containsInk } from '../image/strokes.ts';
import { detectDirection } from '../text/direction.ts';

import { createSeededRandom } from '../util/random.ts';
import type { Stopwatch } from '../util/stopwatch.ts';
import { buildConfusionTable } from './confidence/characters.ts';
import { sumTextStatistics } from './confidence/features.ts';
import { hasLowConfidence, isFalseDetection, isUnfamiliar, markUnfamiliar } from './confidence/unfamiliar-text.ts';
import type { Ensemble } from './ensemble/ensemble.ts';
import { mergeLineHypotheses, type RecognisedLine } from './ensemble/merge-line.ts';
import { findLines, getRequestedBox } from './find-lines.ts';
import { measureInkCoverage } from './layout/ink-coverage.ts';
import { sortIntoReadingOrder } from './layout/reading-order.ts';
import { findShowThrough } from './layout/show-through.ts';
import { getMedianLineHeight } from './layout/trace-lines.ts';
import { buildLineReading, getEnsembleFlags, type WordObserver } from './line-reading.ts';
import { needsHigherResolution, type PageTask } from './page-task.ts';
import type { LineHypotheses } from './readers/hypotheses.ts';
import { MAX_BUFFERED_LINES, type SegmentedPage } from './readers/reader.ts';

type FinishedLine = RecognisedLine & { reading: LineReading };

/** Callbacks for profiling a page, or for fitting a calibration. */
export interface PageObserver {
  onLine?(line: RecognisedLine, readerHypotheses: LineHypotheses[]): void;
  onWord?: WordObserver;
  stopwatch?: Stopwatch;
}

/** Converts grey pixels to words with confidences. It is a pure function of `task` and the models. */
export async function readPage(task: PageTask, ensemble: Ensemble, observer: PageObserver = {}): Promise<PageReading> {
  const { image, canvas, settings } = task;
  const layout = await findLines(task, ensemble.baseModel);
  observer.stopwatch?.lap('finding lines');
  const lineHeight = getMedianLineHeight(layout.lines);
  if (needsHigherResolution(task, lineHeight))
    return { regions: [], flags: [], lineHeight, confusions: buildConfusionTable([]) };
  const flags = getEnsembleFlags(ensemble);
  const lineImages = new LRUCache<number, LineImage>({
    max: MAX_BUFFERED_LINES,
    memoMethod: (lineIndex) => extractLineImage(image, layout.lines[lineIndex]),
  });
  const page: SegmentedPage = {
    image,
    lines: layout.lines,
    settings,
    getLineImage: (lineIndex) => lineImages.memo(lineIndex),
    createRandom: (line, run) => createSeededRandom(settings.seed, canvas.id, line, run),
    addFlag: (flag) => flags.includes(flag) || flags.push(flag),
  };
  const recognisedLines = await readLines(page, ensemble, observer);
  const pageStatistics = ensemble.readers.map((_, reader) =>
    sumTextStatistics(recognisedLines.map((line) => line.readerResults[reader].statistics)),
  );
  const allLines = recognisedLines.map((line) => ({
    ...line,
    reading: buildLineReading(line, pageStatistics, task, ensemble, observer.onWord),
  }));

  const areLinesDetected = !task.transcript && settings.lines !== 'whole';
  const lowConfidenceLines = allLines.filter((line) => areLinesDetected && hasLowConfidence(line.reading));
  const showThrough = await findShowThrough(image, lowConfidenceLines, ensemble.baseModel.infer);
  const frontLines = allLines.filter((line) => !showThrough.has(line));
  const isText = (line: FinishedLine): boolean =>
    line.reading.words.length > 0 && !(areLinesDetected && isFalseDetection(line.strength, line.reading));
  const lines = frontLines.filter(isText);
  const readings = lines.map((line) => line.reading);
  if (isUnfamiliar(readings)) flags.push('unfamiliar');
  for (const line of readings) {
    if (!flags.includes('unfamiliar') && !isUnfamiliar([line])) continue;
    markUnfamiliar(line);
    // A language that was detected in unreadable text is noise.
    if (!settings.language) line.language = undefined;
  }
  const hasInkWithoutWords = lines.length === 0 && containsInk(cropImage(image, getRequestedBox(task)));
  if (hasInkWithoutWords || (areLinesDetected && !settings.rectangle && hasUnreadInk(task, lines)))
    flags.push('unread');

  const createUnreadRegion = (type: 'initial' | 'unread', box: Box): RegionReading => ({
    type,
    box,
    flags: ['unread'],
    lines: [],
  });
  const regions = [
    ...sortIntoReadingOrder(lines, detectDirection(lines.map((line) => line.text).join())).map((block) =>
      createTextRegion(block.type, block.lines),
    ),
    ...layout.unread.map(({ type, box }) => createUnreadRegion(type, scaleBox(box, image, canvas))),
    ...frontLines
      .filter((line) => !isText(line) && looksLikeWriting(line))
      .map((line) => createUnreadRegion('unread', line.reading.box)),
  ];
  const confusions = buildConfusionTable(readings);
  observer.stopwatch?.lap('confidence');
  return { regions, flags, lineHeight, confusions };
}

async function readLines(page: SegmentedPage, ensemble: Ensemble, observer: PageObserver): Promise<RecognisedLine[]> {
  const streams = ensemble.readers.map((reader) => reader.read(page));
  const recognisedLines: RecognisedLine[] = [];
  for (const [i, detectedLine] of page.lines.entries()) {
    const readerHypotheses: LineHypotheses[] = [];
    for (const stream of streams) readerHypotheses.push((await stream.next()).value as LineHypotheses);
    observer.stopwatch?.lap('reading');
    recognisedLines.push(
      mergeLineHypotheses(detectedLine, page.getLineImage(i), readerHypotheses, ensemble, page.settings),
    );
    observer.stopwatch?.lap('choosing');
    observer.onLine?.(recognisedLines[i], readerHypotheses);
  }
  return recognisedLines;
}

function createTextRegion(type: TextFlow, finishedLines: FinishedLine[]): RegionReading {
  const lines = finishedLines.map((line) => line.reading);
  const flags: Flag[] = lines.every((line) => line.flags.includes('unfamiliar')) ? ['unfamiliar'] : [];
  return { type, box: unionBoxes(lines.map((line) => line.box)), flags, lines };
}

const looksLikeWriting = (line: RecognisedLine): boolean =>
  line.strength > 0.75 && computePolylineLength(line.baseline) > line.height;

function hasUnreadInk({ image }: PageTask, lines: RecognisedLine[]): boolean {
  const { inside, outside } = measureInkCoverage(
    image,
    lines.map((line) => getBoundingBox(line.outline)),
  );
  return outside > 0.08 && outside > inside;
}
