// Text may be rotated by any multiple of 90°. Code that assumes horizontal lines works on rotated coordinates.
import { type Box, getBoundingBox, getCorners, type Point } from './box.ts';
import { getPolylineAngle } from './polyline.ts';

/** Degrees clockwise: at 90, the text runs down the page. */
export const ROTATIONS = [0, 90, 180, 270] as const;
export type Rotation = (typeof ROTATIONS)[number];

export const addRotations = (a: number, b: number): Rotation => ((((a + b) % 360) + 360) % 360) as Rotation;

/** The direction of `baseline`, rounded to a multiple of 90°. */
export function getBaselineRotation(baseline: Point[]): Rotation {
  return addRotations(90 * Math.round((2 * getPolylineAngle(baseline)) / Math.PI), 0);
}

/** Rotates clockwise about the origin. `degrees` is a multiple of 90. */
export function rotatePoint([x, y]: Point, degrees: number): Point {
  // Subtracting from 0 avoids -0.
  const rotated: Record<Rotation, Point> = { 0: [x, y], 90: [0 - y, x], 180: [0 - x, 0 - y], 270: [y, 0 - x] };
  return rotated[addRotations(degrees, 0)];
}

/** Rotates clockwise about the origin by any angle. */
export function rotatePoints(points: Point[], radians: number): Point[] {
  const cos = Math.cos(radians);
  const sin = Math.sin(radians);
  return points.map(([x, y]) => [x * cos - y * sin, x * sin + y * cos]);
}

export const rotateBox = (box: Box, degrees: number): Box =>
  degrees === 0 ? box : getBoundingBox(getCorners(box).map((corner) => rotatePoint(corner, degrees)));

/** Whether the bounding box of one line is tall enough for the line to be vertical. */
export const isVerticalLineBox = ({ width, height }: Box): boolean => height > 2 * width;
