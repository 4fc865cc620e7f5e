import type { Point } from '../../geometry/box.ts';
import { computeDistanceToPolyline, computePolylineLength, type LineShape } from '../../geometry/polyline.ts';
import { maxBy } from '../../util/numbers.ts';

/** The maximum gap to join, in line heights, by the number of line ends (0, 1 or 2) detected at the gap. */
const MAX_GAP_BY_END_COUNT = [2, 0.7, -Infinity];
/** Two segments of `minLength`, with no line end between them, are joined across `gap`. In line heights. */
const MISSING_MIDDLE = { minLength: 4, gap: 25 };
/** A gap up to `gap` line heights is not a gutter, and is joined, if lines above and below it span it. */
const GAP_IN_PARAGRAPH = { gap: 3, maxLineDistance: 2.2 };
/** A gap over `gap` line heights is not joined if the other lines within `radius` break at the same x. */
const GUTTER = { gap: 0.7, radius: 3 };

/** One connected component of the core map, which may be only part of a line. */
export interface LineSegment extends LineShape {
  strength: number;
  aside: number;
  gloss: number;
  area: number;
  /** Whether the detector marks a line end at each side. */
  closed: [start: boolean, end: boolean];
}

/** Joins segments that follow each other closely, unless the detector marks line ends between them. */
export function joinSegments(segments: LineSegment[]): LineSegment[] {
  // After the first pass, joined segments may be long enough for a wider gap.
  return joinAdjacentSegments(joinAdjacentSegments(segments, segments), segments);
}

/** `originalSegments` are those before any join, so that one false join does not hide a gutter. */
function joinAdjacentSegments(segments: LineSegment[], originalSegments: LineSegment[]): LineSegment[] {
  const lines: LineSegment[] = [];
  for (const segment of segments.toSorted((a, b) => a.baseline[0][0] - b.baseline[0][0])) {
    const precedingIndex = lines.findIndex((line) => isContinuation(line, segment, segments, originalSegments));
    if (precedingIndex < 0) lines.push(segment);
    else lines[precedingIndex] = mergeSegments(lines[precedingIndex], segment);
  }
  return lines;
}

function isContinuation(
  line: LineSegment,
  next: LineSegment,
  allSegments: LineSegment[],
  originalSegments: LineSegment[],
): boolean {
  const end = line.baseline[line.baseline.length - 1];
  const start = next.baseline[0];
  const height = (line.area > next.area ? line : next).height;
  const gap = (start[0] - end[0]) / height;
  const maxDistance = MAX_GAP_BY_END_COUNT[Number(line.closed[1]) + Number(next.closed[0])];
  // Segments overlap where both were extended along the same faint part of the core map.
  const verticalOffset = gap < 0 ? computeDistanceToPolyline(line.baseline, start) : Math.abs(start[1] - end[1]);
  if (verticalOffset >= 0.3 * height) return false;
  if (gap < -0.8) return true;
  const areLong = [line, next].every(
    ({ baseline }) => computePolylineLength(baseline) > MISSING_MIDDLE.minLength * height,
  );
  if (gap < (areLong && maxDistance === MAX_GAP_BY_END_COUNT[0] ? MISSING_MIDDLE.gap : maxDistance))
    return gap < GUTTER.gap || !isGutter(end, start, height, originalSegments);
  const isInterruption = gap > 0.5 && gap < GAP_IN_PARAGRAPH.gap && Math.max(line.gloss, next.gloss) < 0.3;
  return isInterruption && [-1, 1].every((side) => isGapSpanned(end, start, side * height, allSegments));
}

/** Whether the nearest line in the direction of `step` runs well past both sides of a gap. */
function isGapSpanned(from: Point, to: Point, step: number, allSegments: LineSegment[]): boolean {
  const maxDistance = 2 * Math.abs(step);
  const spanningSegments = allSegments.filter(
    ({ baseline }) => baseline[0][0] < from[0] - maxDistance && baseline[baseline.length - 1][0] > to[0] + maxDistance,
  );
  const x = (from[0] + to[0]) / 2;
  const y = (from[1] + to[1]) / 2;
  const halfDistance = (GAP_IN_PARAGRAPH.maxLineDistance * step) / 2;
  return spanningSegments.some(
    ({ baseline }) => computeDistanceToPolyline(baseline, [x, y + halfDistance]) < Math.abs(halfDistance),
  );
}

/** Whether at least two other lines come near a gap from each side, and none crosses its middle. */
function isGutter(from: Point, to: Point, height: number, allSegments: LineSegment[]): boolean {
  const x = (from[0] + to[0]) / 2;
  const y = (from[1] + to[1]) / 2;
  const maxDistance = GUTTER.radius * height;
  const sides = allSegments.flatMap(({ baseline }) => {
    const start = baseline[0];
    const end = baseline[baseline.length - 1];
    if (end[0] < from[0] - maxDistance || start[0] > to[0] + maxDistance) return [];
    const [, baselineY] = maxBy(baseline, (point) => -Math.abs(point[0] - x));
    const rowDistance = Math.abs(baselineY - y) / height;
    return rowDistance > 0.5 && rowDistance < GUTTER.radius ? [Math.sign(start[0] - x) + Math.sign(end[0] - x)] : [];
  });
  return !sides.includes(0) && [-2, 2].every((side) => sides.filter((other) => other === side).length >= 2);
}

function mergeSegments(a: LineSegment, b: LineSegment): LineSegment {
  if (b.baseline[b.baseline.length - 1][0] <= a.baseline[a.baseline.length - 1][0]) return a;
  const area = a.area + b.area;
  const getWeightedMean = (key: 'height' | 'strength' | 'aside' | 'gloss'): number =>
    (a[key] * a.area + b[key] * b.area) / area;
  const left = a.baseline.slice(0, -1);
  return {
    baseline: [...left, ...b.baseline.slice(1).filter(([x]) => x > left[left.length - 1][0])],
    height: getWeightedMean('height'),
    strength: getWeightedMean('strength'),
    aside: getWeightedMean('aside'),
    gloss: getWeightedMean('gloss'),
    area,
    closed: [a.closed[0], b.closed[1]],
  };
}
