import { getBoundingBox, getCentre } from './box.ts';
import { computeDistance, computeDistanceToPolyline, computePolylineLength, type LineShape } from './polyline.ts';

/** The maximum distance between two baselines of the same line, in line heights: at the centre, and at each end. */
const MAX_CENTRE_DISTANCE = 0.35;
const MAX_END_DISTANCE = 0.7;

/** The first of `candidates` that covers the same text as the given line, from start to end. */
export function findMatchingLine<Line extends LineShape>(
  { baseline }: LineShape,
  candidates: Line[],
): Line | undefined {
  const centre = getCentre(getBoundingBox(baseline));
  return candidates.find(
    ({ baseline: other, height }) =>
      computePolylineLength(other) > 0 &&
      computeDistanceToPolyline(other, centre) < MAX_CENTRE_DISTANCE * height &&
      computeDistance(baseline[0], other[0]) < MAX_END_DISTANCE * height &&
      computeDistance(baseline[baseline.length - 1], other[other.length - 1]) < MAX_END_DISTANCE * height,
  );
}
