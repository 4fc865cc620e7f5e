// A rubric often begins or ends inside a line of black ink. Editors transcribe it as a separate line.

import type { Point } from '../../geometry/box.ts';
import { computePolylineLength, createPolylineInterpolator, type LineShape } from '../../geometry/polyline.ts';
import { maxBy, mean } from '../../util/numbers.ts';
import { CORE_HEIGHT_RATIO, type DetectorMaps } from './detector-maps.ts';

/** The minimum length of each part, in line heights. */
const MIN_PART_LENGTH = 1.5;
/** The length over which the rubric map is averaged on each side of a split, in line heights. */
const WINDOW_LENGTH = 4;
/** A split's score is the step in the rubric map plus the weighted ends map. Fitted on training pages. */
const SPLIT = { endsWeight: 0.8, minScore: 2.7 };

/** Splits `line` (in map pixels) at the most probable change of ink, if its score is high enough. */
export function splitAtRubric<Line extends LineShape>(line: Line, maps: DetectorMaps): Line[] {
  const { baseline, height } = line;
  const getPointAt = createPolylineInterpolator(baseline);
  const points = Array.from({ length: computePolylineLength(baseline) }, (_, distance) => getPointAt(distance));
  const [rubric, ends] = [maps.rubric, maps.ends].map((map) =>
    points.map(([x, y]) => map[Math.floor(y - (CORE_HEIGHT_RATIO / 2) * height) * maps.width + Math.floor(x)] ?? 0),
  );
  const [margin, windowLength] = [MIN_PART_LENGTH, WINDOW_LENGTH].map((heights) => Math.ceil(heights * height));
  const candidateIndices = [...points.keys()].slice(margin, -margin);
  if (!rubric.some((logit) => logit > 0) || candidateIndices.length === 0) return [line];
  const scoreSplit = (i: number): number =>
    Math.abs(mean(rubric.slice(Math.max(0, i - windowLength), i)) - mean(rubric.slice(i, i + windowLength))) +
    SPLIT.endsWeight * ends[i];
  const splitIndex = maxBy(candidateIndices, scoreSplit);
  if (scoreSplit(splitIndex) < SPLIT.minScore) return [line];
  const getPointsOnSide = (sign: number): Point[] => baseline.filter(([x]) => sign * (x - points[splitIndex][0]) > 0);
  return [
    { ...line, baseline: [...getPointsOnSide(-1), points[splitIndex]] },
    { ...line, baseline: [points[splitIndex], ...getPointsOnSide(1)] },
  ];
}
