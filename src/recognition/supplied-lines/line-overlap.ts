import type { TranscriptLine } from '../../domain/transcript.ts';
import { getBoundingBox, getRight, type Point, padBox } from '../../geometry/box.ts';
import { createLineIndex } from '../../geometry/line-index.ts';
import { getPolylineAngle, type LineShape } from '../../geometry/polyline.ts';
import { rotatePoints } from '../../geometry/rotation.ts';

/** The part of a detected line that runs along a transcript's line. */
export interface LineOverlap<Detected extends LineShape> {
  detected: Detected;
  /** The interval of the overlap, measured along the transcript's line. */
  from: number;
  to: number;
  /** The signed distance between the two baselines, in the detected line's heights. */
  offset: number;
  /** From 1 for coincident baselines to 0 at the maximum offset. */
  closeness: number;
  /** Whether the baselines run in opposite directions. */
  isReversed: boolean;
}

/** The cosine of the maximum angle between overlapping lines, about 20°. */
const MIN_COSINE = 0.94;
/** The maximum distance between overlapping baselines, in line heights. */
const MAX_OFFSET = 0.5;

/** Only an outline shows on which side of its baseline a line's text is. */
export const hasKnownDirection = (line: TranscriptLine): boolean => line.hasBaseline && line.outline.length > 0;

/** Returns a function that finds the overlaps of a line with `detectedLines`, best first. */
export function createOverlapFinder<Detected extends LineShape>(
  detectedLines: Detected[],
): (line: TranscriptLine) => LineOverlap<Detected>[] {
  const findNearbyLines = createLineIndex(detectedLines);
  return (line) =>
    findNearbyLines(padBox(getBoundingBox(line.baseline), 0, line.height / 2))
      .flatMap((index) => measureOverlap(line, detectedLines[index]) ?? [])
      .sort((a, b) => b.closeness * (b.to - b.from) - a.closeness * (a.to - a.from));
}

function measureOverlap<Detected extends LineShape>(
  line: TranscriptLine,
  detected: Detected,
): LineOverlap<Detected> | undefined {
  const angle = getPolylineAngle(line.baseline);
  const cosine = Math.cos(getPolylineAngle(detected.baseline) - angle);
  if (Math.abs(cosine) < MIN_COSINE) return undefined;
  const [points, detectedPoints] = [line, detected].map(({ baseline }) => rotatePoints(baseline, -angle));
  const [box, detectedBox] = [points, detectedPoints].map(getBoundingBox);
  const from = Math.max(box.x, detectedBox.x);
  const to = Math.min(getRight(box), getRight(detectedBox));
  if (to - from <= Math.min(box.width, detectedBox.width) / 4) return undefined;
  const distance = interpolateY(detectedPoints, (from + to) / 2) - interpolateY(points, (from + to) / 2);
  // An estimated baseline is as uncertain as its outline is high.
  const maxDistance = MAX_OFFSET * Math.max(detected.height, line.hasBaseline ? 0 : line.height);
  const closeness = 1 - Math.abs(distance) / maxDistance;
  if (!(closeness > 0)) return undefined;
  return { detected, from, to, offset: distance / detected.height, closeness, isReversed: cosine < 0 };
}

/** The y of `polyline` at `x`, or that of its nearer end if `x` is outside it. */
export function interpolateY(polyline: Point[], x: number): number {
  const points = polyline.toSorted((a, b) => a[0] - b[0]);
  const index = points.findIndex((point) => point[0] >= x);
  if (index <= 0) return (points.at(index) as Point)[1];
  const [fromX, fromY] = points[index - 1];
  const [toX, toY] = points[index];
  return fromY + ((x - fromX) * (toY - fromY)) / (toX - fromX);
}
