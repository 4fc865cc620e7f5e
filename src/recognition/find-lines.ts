import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';

import { type Box, computeIntersectionArea, formatXywh, getArea, scaleBox } from '../geometry/box.ts';
import { detectLayout, type LayoutModels } from './layout/detect-layout.ts';
import { clipLine, detectSingleLine } from './layout/single-line.ts';
import type { Layout } from './layout/trace-lines.ts';
import type { PageTask } from './page-task.ts';
import { getSuppliedLines } from './supplied-lines/supplied-lines.ts';

/** The lines to read, in image pixels. */
export async function findLines(task: PageTask, models: LayoutModels): Promise<Layout> {
  const { image, transcript, settings } = task;
  const box = getRequestedBox(task);
  if (settings.lines === 'whole') return { lines: [await detectSingleLine(image, box, models)], unread: [] };
  const detected = await detectLayout(image, models);
  const { lines, unread } = transcript
    ? { lines: getSuppliedLines(transcript, task, detected.lines), unread: [] }
    : detected;
  if (lines.length > LIMITS.linesPerPage) {
    const reason = `This page has ${lines.length} lines, and the limit is ${LIMITS.linesPerPage}`;
    throw new Fault('limit', `${reason}. If it is writing, cut the image into parts.`);
  }
  if (!settings.rectangle) return { lines, unread };
  return {
    lines: lines.flatMap((line) => clipLine(line, box)),
    unread: unread.filter((region) => computeIntersectionArea(region.box, box) > getArea(region.box) / 2),
  };
}

/** Returns the part of the image to read, in image pixels. */
export function getRequestedBox({ image, canvas, settings }: PageTask): Box {
  const canvasBox = { x: 0, y: 0, width: canvas.width, height: canvas.height };
  const { rectangle = canvasBox } = settings;
  if (computeIntersectionArea(rectangle, canvasBox) > 0) return scaleBox(rectangle, canvas, image);
  throw new Fault(
    'input',
    `The rectangle ${formatXywh(rectangle)} lies outside this canvas, which is ${canvas.width} by ${canvas.height}.`,
  );
}
