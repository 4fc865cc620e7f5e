// Derives a line's direction, baseline and height from the polygon around it.
import { clamp, mean } from '../util/numbers.ts';
import { getBoundingBox, getCentre, type Point } from './box.ts';
import {
  computePolygonArea,
  computePolylineLength,
  createPolylineInterpolator,
  getPolylineAngle,
  type LineShape,
} from './polyline.ts';
import { rotatePoints } from './rotation.ts';

/** The distance from the centre of an outline down to the baseline, in line heights. */
const BASELINE_OFFSET = 0.22;
/** The principal axis of a polygon with a lower ratio of length to height is not the direction of its text. */
const MIN_ELONGATION = 3;

/**
 * Estimates a line's shape from its outline. `defaultAngle` (radians) is the direction of the surrounding text. It is
 * used for a short outline, and for a bounding box, which does not show the skew of its text.
 */
export function estimateLineShape(outline: Point[], defaultAngle = 0): LineShape {
  const { centroid, axisAngle, elongation } = computeMoments(outline);
  const box = getBoundingBox(outline);
  const area = computePolygonArea(outline);
  // An axis has two directions. Vertical text on a horizontal page mostly runs upwards.
  const axis = Math.cos(axisAngle - defaultAngle + 0.5) >= 0 ? axisAngle : axisAngle + Math.PI;
  const isBox = area > 0.995 * box.width * box.height;
  const isParallel = Math.cos(axis - defaultAngle) > Math.SQRT1_2;
  const angle = elongation < MIN_ELONGATION || (isBox && isParallel) ? defaultAngle : axis;
  const { x: start, width: length } = getBoundingBox(rotatePoints(outline, -angle));
  const thickness = area / (length || 1);
  const skewHeight = isBox ? (length * Math.abs(Math.sin(2 * angle))) / 2 : 0;
  const height = Math.max(thickness - skewHeight, thickness / 4);
  const y = rotatePoints([centroid], -angle)[0][1] + BASELINE_OFFSET * height;
  const baseline: Point[] = [
    [start, y],
    [start + length, y],
  ];
  return { baseline: rotatePoints(baseline, angle), height };
}

/** The mean thickness of `outline` along `baseline`; 0 for an empty outline. */
export function measureOutlineHeight(outline: Point[], baseline: Point[]): number {
  return computePolygonArea(outline) / (computePolylineLength(baseline) || 1);
}

/** How far the outline's centroid lies above the baseline, in outline heights: about 0.2 for an upright line. */
export function measureBodyOffset(outline: Point[], baseline: Point[]): number {
  const height = measureOutlineHeight(outline, baseline);
  if (height === 0) return 0;
  const getPointAt = createPolylineInterpolator(baseline);
  const length = computePolylineLength(baseline);
  const samples = [0.1, 0.3, 0.5, 0.7, 0.9].map((fraction) => getPointAt(fraction * length));
  const [centroid, ...points] = rotatePoints(
    [computeMoments(outline).centroid, ...samples],
    -getPolylineAngle(baseline),
  );
  return clamp((mean(points.map(([, y]) => y)) - centroid[1]) / height, -1, 1);
}

/** From the first and second moments of the polygon's area, which do not depend on the density of its vertices. */
function computeMoments(polygon: Point[]): { centroid: Point; axisAngle: number; elongation: number } {
  const box = getBoundingBox(polygon);
  const [originX, originY] = getCentre(box);
  const points = polygon.map(([x, y]): Point => [x - originX, y - originY]);
  const totals = { area: 0, x: 0, y: 0, xx: 0, yy: 0, xy: 0 };
  for (const [i, [x0, y0]] of points.entries()) {
    const [x1, y1] = points[(i + 1) % points.length];
    const cross = x0 * y1 - x1 * y0;
    totals.area += cross / 2;
    totals.x += (cross * (x0 + x1)) / 6;
    totals.y += (cross * (y0 + y1)) / 6;
    totals.xx += (cross * (x0 * x0 + x0 * x1 + x1 * x1)) / 12;
    totals.yy += (cross * (y0 * y0 + y0 * y1 + y1 * y1)) / 12;
    totals.xy += (cross * (2 * x0 * y0 + x0 * y1 + x1 * y0 + 2 * x1 * y1)) / 24;
  }
  const meanX = totals.x / totals.area;
  const meanY = totals.y / totals.area;
  // A polygon without area, or one that crosses itself, has no meaningful moments.
  if (!(Math.abs(meanX) <= box.width / 2 && Math.abs(meanY) <= box.height / 2))
    return { centroid: [originX, originY], axisAngle: 0, elongation: 1 };
  const varianceX = totals.xx / totals.area - meanX ** 2;
  const varianceY = totals.yy / totals.area - meanY ** 2;
  const covariance = totals.xy / totals.area - meanX * meanY;
  const eigenvalueGap = Math.hypot(varianceX - varianceY, 2 * covariance);
  return {
    centroid: [originX + meanX, originY + meanY],
    axisAngle: Math.atan2(2 * covariance, varianceX - varianceY) / 2,
    elongation: Math.sqrt((varianceX + varianceY + eigenvalueGap) / (varianceX + varianceY - eigenvalueGap)) || 1,
  };
}
