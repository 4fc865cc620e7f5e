import { clamp } from '../util/numbers.ts';

/** x grows to the right and y downwards. */
export type Point = [x: number, y: number];

export interface Size {
  width: number;
  height: number;
}

/** An axis-aligned rectangle. `x` and `y` are its top left corner. */
export interface Box extends Size {
  x: number;
  y: number;
}

export const getRight = (box: Box): number => box.x + box.width;
export const getBottom = (box: Box): number => box.y + box.height;
export const getArea = (size: Size): number => size.width * size.height;
/** A size of 0 stands for one that the source does not give. */
export const isKnownSize = (size: Size): boolean => size.width > 0 && size.height > 0;
export const getCentre = (box: Box): Point => [box.x + box.width / 2, box.y + box.height / 2];

/** Clockwise from the top left corner. */
export function getCorners(box: Box): Point[] {
  return [
    [box.x, box.y],
    [getRight(box), box.y],
    [getRight(box), getBottom(box)],
    [box.x, getBottom(box)],
  ];
}

export function getBoundingBox(points: Iterable<Point>): Box {
  let minX = Infinity;
  let minY = Infinity;
  let maxX = -Infinity;
  let maxY = -Infinity;
  for (const [x, y] of points) {
    minX = Math.min(minX, x);
    minY = Math.min(minY, y);
    maxX = Math.max(maxX, x);
    maxY = Math.max(maxY, y);
  }
  return { x: minX, y: minY, width: maxX - minX, height: maxY - minY };
}

export const unionBoxes = (boxes: Box[]): Box => getBoundingBox(boxes.flatMap(getCorners));

/** The length of the intersection of two boxes on the x axis; negative if there is a gap between them. */
export const computeOverlapX = (a: Box, b: Box): number => Math.min(getRight(a), getRight(b)) - Math.max(a.x, b.x);
export const computeOverlapY = (a: Box, b: Box): number => Math.min(getBottom(a), getBottom(b)) - Math.max(a.y, b.y);
export const computeIntersectionArea = (a: Box, b: Box): number =>
  Math.max(0, computeOverlapX(a, b)) * Math.max(0, computeOverlapY(a, b));

/** Intersection over union: 1 for equal boxes, 0 for disjoint ones. */
export function computeIou(a: Box, b: Box): number {
  const intersection = computeIntersectionArea(a, b);
  return intersection === 0 ? 0 : intersection / (getArea(a) + getArea(b) - intersection);
}

/** Converts a point from an image of size `from` to one of size `to`. Each axis has its own scale factor. */
export function scalePoint([x, y]: Point, from: Size, to: Size): Point {
  return [(x * to.width) / from.width, (y * to.height) / from.height];
}

/** As `scalePoint`. The result has integer coordinates, is at least 1 by 1, and lies inside `to`. */
export function scaleBox(box: Box, from: Size, to: Size): Box {
  const [minX, minY] = scalePoint([box.x, box.y], from, to);
  const [maxX, maxY] = scalePoint([getRight(box), getBottom(box)], from, to);
  const x = clamp(Math.round(minX), 0, to.width - 1);
  const y = clamp(Math.round(minY), 0, to.height - 1);
  return {
    x,
    y,
    width: clamp(Math.round(maxX) - x, 1, to.width - x),
    height: clamp(Math.round(maxY) - y, 1, to.height - y),
  };
}

/** The largest size with the aspect ratio of `size` and at most `maxPixels`. It never upscales. */
export function fitArea(size: Size, maxPixels: number): Size {
  const scale = Math.min(1, Math.sqrt(maxPixels / getArea(size)));
  return { width: Math.max(1, Math.floor(size.width * scale)), height: Math.max(1, Math.floor(size.height * scale)) };
}

/** Adds `paddingX` on the left and right, and `paddingY` above and below. */
export const padBox = (box: Box, paddingX: number, paddingY: number): Box => ({
  x: box.x - paddingX,
  y: box.y - paddingY,
  width: box.width + 2 * paddingX,
  height: box.height + 2 * paddingY,
});

export const formatXywh = (box: Box): string => `${box.x},${box.y},${box.width},${box.height}`;

/** Parses `x,y,w,h` in integers, with or without `xywh=`. Returns undefined for other text or an empty box. */
export function parseXywh(text: string): Box | undefined {
  const [, x, y, width, height] = (/^(\d+),(\d+),(\d+),(\d+)$/.exec(text.replace(/\s|xywh=/g, '')) ?? []).map(Number);
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}
