import type { Transcript } from '../../domain/transcript.ts';
import type { Size } from '../../geometry/box.ts';
import { type LineShape, scaleLine } from '../../geometry/polyline.ts';
import { type DetectedLine, UNDETECTED_STRENGTH } from '../layout/trace-lines.ts';
import type { PageTask } from '../page-task.ts';
import { assertLinesOverlap, fitTranscript } from './fit-transcript.ts';

/** The zone names of SegmOnto, PAGE and ALTO for text outside the main flow. */
const ASIDE_ZONES = /margin|interlinear|number|running|quire|header|footer|catch/i;

/**
 * The lines of `transcript`, fitted to `detectedLines`. Both are in image pixels. Throws a Fault if `transcript` does
 * not describe this page.
 */
export function fitLinesToImage<Detected extends LineShape>(
  transcript: Transcript,
  { image, canvas }: { image: Size; canvas: Size },
  detectedLines: Detected[],
): (LineShape & { text: string; zone: string; block: number; detected?: Detected })[] {
  const canvasLines = detectedLines.map((line) => ({ ...scaleLine(line, image, canvas), imageLine: line }));
  const fitted = fitTranscript(transcript, canvas, canvasLines);
  assertLinesOverlap(fitted, canvasLines);
  return fitted.lines.map(({ text, zone, block, detected, ...shape }) => ({
    ...scaleLine(shape, canvas, image),
    text,
    zone,
    block,
    detected: detected?.imageLine,
  }));
}

/** The lines of `transcript`, in its reading order. They and `detectedLines` are in image pixels. */
export function getSuppliedLines(
  transcript: Transcript,
  task: PageTask,
  detectedLines: DetectedLine[],
): DetectedLine[] {
  return fitLinesToImage(transcript, task, detectedLines).map((line) => ({
    baseline: line.baseline,
    height: line.height,
    strength: line.detected?.strength ?? UNDETECTED_STRENGTH,
    aside: Number(ASIDE_ZONES.test(line.zone)),
    gloss: 0,
    block: line.block,
  }));
}
