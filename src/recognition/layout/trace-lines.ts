import type { Box, Point } from '../../geometry/box.ts';
import { type ConnectedComponent, findConnectedComponents } from '../../geometry/connected-components.ts';
import { computePolylineLength, type LineShape } from '../../geometry/polyline.ts';
import { mean, median, sampleEvenly, sigmoid } from '../../util/numbers.ts';
import { CORE_HEIGHT_RATIO, type DetectorMaps, LOG_HEIGHT_SCALE, REFERENCE_LINE_HEIGHT } from './detector-maps.ts';
import { joinSegments, type LineSegment } from './join-segments.ts';
import { splitAtRubric } from './rubrics.ts';

export interface DetectedLine extends LineShape {
  /** The detector's probability that this is a line. */
  strength: number;
  /** The probability that it is outside the main text. */
  aside: number;
  /** The probability that it is interlinear. */
  gloss: number;
  /** The index of its block in a supplied transcript. Such lines keep their blocks and their order. */
  block?: number;
}

/** The `strength` of a given line that the detector does not find: the lowest that a detected line can have. */
export const UNDETECTED_STRENGTH = 0.5;

export interface Layout {
  lines: DetectedLine[];
  /** Writing that is not to be read as lines. */
  unread: { type: 'initial' | 'unread'; box: Box }[];
}

/** The median line height, ignoring short lines if there are long ones. */
export function getMedianLineHeight(lines: LineShape[]): number {
  const longLines = lines.filter((line) => computePolylineLength(line.baseline) > 4 * line.height);
  return median((longLines.length > 0 ? longLines : lines).map((line) => line.height));
}

/** The length of the core band that an end mark covers, in line heights. */
const END_MARK_LENGTH = 0.18;
/** A core logit above this is too low to start a line, but extends one. */
const MIN_EXTENSION_LOGIT = -2;
/** Shorter components are noise. In line heights. */
const MIN_LINE_LENGTH = 0.3;

export function traceLines(maps: DetectorMaps): DetectedLine[] {
  // Subtracting the ends map separates lines that touch, as across a narrow gutter.
  const components = findConnectedComponents(maps, maps.core, maps.ends);
  const segments = components
    .filter((component) => component.pixels.length >= 4)
    .map((component) => traceSegment(component, maps));
  return joinSegments(segments)
    .filter((line) => line.area >= MIN_LINE_LENGTH * CORE_HEIGHT_RATIO * line.height ** 2)
    .flatMap((line) => splitAtRubric(line, maps))
    .map(({ baseline, height, strength, aside, gloss }) => ({
      baseline: baseline.map(([x, y]) => [x * maps.scale, y * maps.scale]),
      height: height * maps.scale,
      strength,
      aside,
      gloss,
    }));
}

function traceSegment({ pixels, box }: ConnectedComponent, maps: DetectorMaps): LineSegment {
  const sampledPixels = sampleEvenly(pixels, 256);
  const averageMap = (map: Float32Array, transform: (value: number) => number): number =>
    mean(sampledPixels.map((pixel) => transform(map[pixel])));
  const height = REFERENCE_LINE_HEIGHT * Math.exp(averageMap(maps.logHeight, Number) / LOG_HEIGHT_SCALE);
  const stepCount = Math.max(1, Math.round(box.width / (2 * height)));
  const centres = Array.from({ length: stepCount }, () => ({ x: 0, y: 0, weight: 0 }));
  for (const pixel of pixels) {
    const x = pixel % maps.width;
    const centre = centres[Math.floor(((x - box.x) * stepCount) / box.width)];
    const weight = sigmoid(maps.core[pixel]);
    centre.x += weight * (x + 0.5);
    centre.y += weight * ((pixel - x) / maps.width + 0.5);
    centre.weight += weight;
  }
  const innerPoints = centres.map(
    ({ x, y, weight }): Point => [x / weight, y / weight + (CORE_HEIGHT_RATIO / 2) * height],
  );
  const [start, end] = [-1, 1].map((step) => {
    const [outer, inner] = step < 0 ? innerPoints : innerPoints.toReversed();
    const edge = step < 0 ? box.x : box.x + box.width - 1;
    const lastX = followFaintCore(
      maps,
      edge,
      step,
      (x) => extrapolateToX(outer, inner, x)[1] - (CORE_HEIGHT_RATIO / 2) * height,
    );
    return extrapolateToX(outer, inner, lastX + 0.5 + step * (0.5 + END_MARK_LENGTH * height));
  });
  const hasEndMark = ([x, y]: Point): boolean => {
    const index = Math.floor(y - (CORE_HEIGHT_RATIO / 2) * height) * maps.width + Math.floor(x);
    return Math.max(maps.ends[index - 1], maps.ends[index], maps.ends[index + 1]) > -1;
  };
  return {
    baseline: [start, ...innerPoints, end],
    height,
    strength: averageMap(maps.core, sigmoid),
    aside: averageMap(maps.aside, sigmoid),
    gloss: averageMap(maps.gloss, sigmoid),
    area: pixels.length,
    closed: [hasEndMark(start), hasEndMark(end)],
  };
}

/** Extrapolates the baseline through `inner` and `outer` to `x`. */
function extrapolateToX(outer: Point, inner: Point | undefined, x: number): Point {
  const slope = inner ? (outer[1] - inner[1]) / (outer[0] - inner[0]) : 0;
  return [x, outer[1] + slope * (x - outer[0])];
}

/** Returns the last x at which the core map stays above `MIN_EXTENSION_LOGIT`. `step` is -1 (left) or 1 (right). */
function followFaintCore(
  { core, ends, width, height }: DetectorMaps,
  from: number,
  step: number,
  getCentreY: (x: number) => number,
): number {
  let x = from + step;
  for (; x > 0 && x < width - 1; x += step) {
    const y = Math.floor(getCentreY(x));
    if (y < 1 || y > height - 2) break;
    const index = y * width + x;
    const maxLogit = Math.max(core[index - width], core[index], core[index + width]);
    // It also stops at the next component, which is then close enough to be joined.
    if (maxLogit < MIN_EXTENSION_LOGIT || ends[index] > 0 || (core[index] > 0 && Math.abs(x - from) > 2)) break;
  }
  return x - step;
}
