// Completes the geometry of a file's lines from the file alone. `recognition/supplied-lines/` also uses the image.
import type { TranscriptLine } from '../../domain/transcript.ts';
import { getBoundingBox, getCentre, type Point } from '../../geometry/box.ts';
import { estimateLineShape, measureBodyOffset, measureOutlineHeight } from '../../geometry/outline.ts';
import { computeDistanceToPolyline, computePolygonArea, computePolylineLength } from '../../geometry/polyline.ts';
import { getBaselineRotation } from '../../geometry/rotation.ts';
import { median, sampleEvenly } from '../../util/numbers.ts';

type LineGeometry = Pick<TranscriptLine, 'baseline' | 'height' | 'outline' | 'hasBaseline'>;

/** A smaller `measureBodyOffset` does not show on which side of the baseline the text is. */
const MIN_BODY_OFFSET = 0.08;
/** The typical ratio of line height to line spacing. */
const HEIGHT_PER_SPACING = 0.75;
const MAX_SPACING_SAMPLES = 50;
/** Larger coordinates are damaged data, in any unit. */
const MAX_COORDINATE = 1e7;

const isValid = (points: Point[]): boolean => points.every((point) => Math.hypot(...point) < MAX_COORDINATE);

/** Undefined if neither `baseline` nor `outline` is usable. */
export function completeLineGeometry(baseline: Point[], outline: Point[]): LineGeometry | undefined {
  const polygon = isValid(outline) && computePolygonArea(outline) > 0 ? outline : [];
  const estimateGeometry = (): LineGeometry => ({
    ...estimateLineShape(polygon),
    outline: polygon,
    hasBaseline: false,
  });
  if (!isValid(baseline) || computePolylineLength(baseline) === 0)
    return polygon.length > 0 ? estimateGeometry() : undefined;
  const bodyOffset = measureBodyOffset(polygon, baseline);
  const rotation = getBaselineRotation(baseline);
  // The text hangs below the line: this is a topline, as eScriptorium draws for Hebrew.
  if (rotation === 0 && bodyOffset < -2 * MIN_BODY_OFFSET) return estimateGeometry();
  // A baseline from right to left is drawn backwards, unless the outline shows that the text is upside down.
  const isBackwards = rotation === 180 ? bodyOffset < MIN_BODY_OFFSET : rotation !== 0 && bodyOffset < -MIN_BODY_OFFSET;
  return {
    baseline: isBackwards ? baseline.toReversed() : baseline,
    height: measureOutlineHeight(polygon, baseline),
    outline: polygon,
    hasBaseline: true,
  };
}

const mayBeSmall = (line: TranscriptLine): boolean => /Interlinear|Margin/.test(line.type + line.zone);

/** Outlines are irregular, so a line gets the page's median height unless its own differs clearly. */
export function equalizeHeights(lines: TranscriptLine[]): TranscriptLine[] {
  const outlinedLines = lines.filter((line) => line.height > 0);
  const bodyLines = outlinedLines.filter(
    (line) => computePolylineLength(line.baseline) > 5 * line.height && !mayBeSmall(line),
  );
  const medianHeight =
    median((bodyLines.length >= 3 ? bodyLines : outlinedLines).map((line) => line.height)) ||
    HEIGHT_PER_SPACING * measureLineSpacing(lines);
  return lines.map((line) => {
    const ratio = line.height / medianHeight;
    const isSmall = ratio > 0 && ratio < 0.75 && mayBeSmall(line);
    return ratio > 1.6 || isSmall ? line : { ...line, height: medianHeight };
  });
}

/** The median distance from a baseline's centre to the nearest other baseline; 0 for a single line. */
function measureLineSpacing(lines: TranscriptLine[]): number {
  if (lines.length < 2) return 0;
  const distances = sampleEvenly(lines, MAX_SPACING_SAMPLES).map((line) => {
    const centre = getCentre(getBoundingBox(line.baseline));
    const otherLines = lines.filter((other) => other !== line);
    return Math.min(...otherLines.map((other) => computeDistanceToPolyline(other.baseline, centre)));
  });
  return median(distances);
}
