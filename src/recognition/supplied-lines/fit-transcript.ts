// Fits an ALTO or PAGE file to its page, using the lines that the detector found there.
import type { Transcript } from '../../domain/transcript.ts';
import type { Size } from '../../geometry/box.ts';
import { computePolylineLength, getPolylineAngle, type LineShape } from '../../geometry/polyline.ts';
import { median } from '../../util/numbers.ts';
import { choosePlacement, createFitError, MIN_COMPARED_LINES } from './choose-placement.ts';
import { createPointTransform, isOnPage, placeLines } from './placements.ts';
import { type FittedLine, repairLines } from './repair-lines.ts';

/** A transcript in the page's coordinates. */
export interface FittedTranscript<Detected extends LineShape = LineShape> extends Transcript {
  lines: FittedLine<Detected>[];
}

/** The fraction of lines that must lie on detected lines. */
const MIN_OVERLAP_RATIO = 0.25;

/**
 * Converts `transcript` to the coordinates of `page`, and repairs its lines. `detectedLines` are in those coordinates.
 * Throws a Fault if no rotation or scale places the transcript on the page.
 */
export function fitTranscript<Detected extends LineShape>(
  transcript: Transcript,
  page: Size,
  detectedLines: Detected[],
): FittedTranscript<Detected> {
  const { width, height } = page;
  const textAngle = measureTextAngle(detectedLines);
  const placement = choosePlacement(transcript, { width, height }, detectedLines, textAngle);
  const placedLines = placeLines(transcript.lines, placement, page, textAngle);
  const lines = placedLines.filter((line) => isOnPage(line, page));
  const outside = { description: 'line outside the page', count: placedLines.length - lines.length };
  const transformPoint = createPointTransform(placement, page);
  return {
    ...transcript,
    width,
    height,
    isInPixels: true,
    lines: repairLines(lines, detectedLines),
    zones: transcript.zones.map((zone) => ({ ...zone, outline: zone.outline.map(transformPoint) })),
    omissions: [...transcript.omissions, ...(outside.count > 0 ? [outside] : [])],
  };
}

/** Refuses a transcript whose lines are not where the page's are. Either may cover only a part of the other. */
export function assertLinesOverlap({ name, lines }: FittedTranscript, detectedLines: LineShape[]): void {
  const comparedCount = Math.min(lines.length, detectedLines.length);
  const overlapCount = lines.filter((line) => line.detected).length;
  if (comparedCount < MIN_COMPARED_LINES || overlapCount >= MIN_OVERLAP_RATIO * comparedCount) return;
  const reason = `${overlapCount} of its ${lines.length} lines lie on the ${detectedLines.length} lines of the page`;
  throw createFitError(name, reason);
}

/** The direction of the longer half of `lines`, in radians; 0 without lines. */
function measureTextAngle(lines: LineShape[]): number {
  const byLength = lines.toSorted((a, b) => computePolylineLength(b.baseline) - computePolylineLength(a.baseline));
  const angles = byLength.slice(0, Math.ceil(lines.length / 2)).map(({ baseline }) => getPolylineAngle(baseline));
  // Unit vectors have no discontinuity at 180°.
  return Math.atan2(median(angles.map(Math.sin)), median(angles.map(Math.cos)));
}
