import { clamp, sum } from '../util/numbers.ts';
import { type Point, type Size, scalePoint } from './box.ts';

export const computeDistance = (a: Point, b: Point): number => Math.hypot(b[0] - a[0], b[1] - a[1]);

export function computePolylineLength(polyline: Point[]): number {
  return sum(polyline.slice(1).map((point, i) => computeDistance(polyline[i], point)));
}

/** The direction from the first point to the last, in radians clockwise from the x axis, in [-π, π]. */
export function getPolylineAngle(polyline: Point[]): number {
  const [fromX, fromY] = polyline[0];
  const [toX, toY] = polyline[polyline.length - 1];
  return Math.atan2(toY - fromY, toX - fromX);
}

/** By the shoelace formula. */
export function computePolygonArea(polygon: Point[]): number {
  const crossProducts = polygon.map(([x, y], i) => {
    const [nextX, nextY] = polygon[(i + 1) % polygon.length];
    return x * nextY - nextX * y;
  });
  return Math.abs(sum(crossProducts)) / 2;
}

/** Returns a function from a distance along `polyline` to the point there. It extrapolates linearly past both ends. */
export function createPolylineInterpolator(polyline: Point[]): (distance: number) => Point {
  const points = polyline.filter((point, i) => i === 0 || computeDistance(polyline[i - 1], point) > 0);
  if (points.length < 2) points.push([points[0][0] + 1, points[0][1]]);
  const offsets = [0];
  for (let i = 1; i < points.length; i++) offsets.push(offsets[i - 1] + computeDistance(points[i - 1], points[i]));
  // The search starts at the previous call's segment, so sequential calls take constant time.
  let end = 1;
  return (distance) => {
    while (end < points.length - 1 && offsets[end] < distance) end++;
    while (end > 1 && offsets[end - 1] > distance) end--;
    const fraction = (distance - offsets[end - 1]) / (offsets[end] - offsets[end - 1]);
    const from = points[end - 1];
    const to = points[end];
    return [from[0] + fraction * (to[0] - from[0]), from[1] + fraction * (to[1] - from[1])];
  };
}

export function computeDistanceToPolyline(polyline: Point[], [x, y]: Point): number {
  let minDistance = Infinity;
  for (let i = 1; i < polyline.length; i++) {
    const [fromX, fromY] = polyline[i - 1];
    const dx = polyline[i][0] - fromX;
    const dy = polyline[i][1] - fromY;
    const fraction = clamp(((x - fromX) * dx + (y - fromY) * dy) / (dx * dx + dy * dy || 1), 0, 1);
    minDistance = Math.min(minDistance, Math.hypot(fromX + fraction * dx - x, fromY + fraction * dy - y));
  }
  return minDistance;
}

/** A line of text. The baseline runs from left to right when the text is upright, whatever the script's direction. */
export interface LineShape {
  baseline: Point[];
  /** From the descenders to the ascenders; 0 if unknown. */
  height: number;
}

const MIN_LINE_HEIGHT = 4;
/** A line of unknown height is given this fraction of the page's height. */
const DEFAULT_HEIGHT_RATIO = 1 / 40;

/** Converts a line from a page of size `from` to one of size `to`. */
export function scaleLine({ baseline, height }: LineShape, from: Size, to: Size): LineShape {
  return {
    baseline: baseline.map((point) => scalePoint(point, from, to)),
    height: Math.max(MIN_LINE_HEIGHT, (height * to.width) / from.width || DEFAULT_HEIGHT_RATIO * to.height),
  };
}

/** `x,y x,y …`, the syntax of SVG and PAGE. */
export const formatPoints = (points: Point[]): string => points.map((point) => point.join(',')).join(' ');
