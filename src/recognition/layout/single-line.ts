import { type Box, getBottom, getRight, type Point } from '../../geometry/box.ts';
import { computePolylineLength, createPolylineInterpolator } from '../../geometry/polyline.ts';
import {
  addRotations,
  getBaselineRotation,
  isVerticalLineBox,
  type Rotation,
  rotatePoint,
} from '../../geometry/rotation.ts';
import { computeGreyQuantiles, type GreyImage } from '../../image/grey-image.ts';
import { maxBy, mean } from '../../util/numbers.ts';
import type { DetectorNetwork } from '../networks/model.ts';
import type { LayoutModels } from './detect-layout.ts';
import { computeDetectorMaps } from './detector-maps.ts';
import { areLinesUpsideDown } from './orientation.ts';
import { createPageView } from './page-view.ts';
import { type DetectedLine, traceLines, UNDETECTED_STRENGTH } from './trace-lines.ts';

/** The height to which the image of one line is resized for the detector, in pixels. */
const INPUT_HEIGHT = 40;
/** The padding around that image, as a fraction of its height. */
const PADDING_RATIO = 0.6;

/** Detects the line in a box that contains exactly one. */
export async function detectSingleLine(
  page: GreyImage,
  box: Box,
  { detector, infer }: LayoutModels,
): Promise<DetectedLine> {
  const detectWithRotation = async (rotation: Rotation): Promise<DetectedLine> => {
    const view = createPageView(page, box, rotation);
    return view.toPageCoordinates({ lines: [await detectCentralLine(view, detector)], unread: [] }).lines[0];
  };
  const rotation = isVerticalLineBox(box) ? 270 : 0;
  const line = await detectWithRotation(rotation);
  return (await areLinesUpsideDown(page, [line], infer, rotation !== 0))
    ? detectWithRotation(addRotations(rotation, 180))
    : line;
}

/** The line nearest to the image's vertical centre, extended to the left and right edges. */
async function detectCentralLine(image: GreyImage, detector: DetectorNetwork): Promise<DetectedLine> {
  const padding = Math.round(PADDING_RATIO * image.height);
  const zoom = Math.min(INPUT_HEIGHT / image.height, 8000 / image.width);
  const segments = traceLines(await computeDetectorMaps(padImage(image, padding), zoom, detector)).map((line) => ({
    ...line,
    baseline: line.baseline.map(([x, y]): Point => [x - padding, y - padding]),
  }));
  const getCentreY = (line: DetectedLine): number => mean(line.baseline.map(([, y]) => y)) - 0.2 * line.height;
  const getOffsetFromCentre = (line: DetectedLine): number => Math.abs(getCentreY(line) / image.height - 0.5);
  const best = maxBy(
    segments,
    (line) => computePolylineLength(line.baseline) * Math.exp(-8 * getOffsetFromCentre(line)),
  );
  const row = segments.filter((line) => Math.abs(getCentreY(line) - getCentreY(best)) < 0.4 * best.height);
  const points = row.flatMap((line) => line.baseline).sort((a, b) => a[0] - b[0]);
  const innerPoints = points.filter(([x]) => x > 0 && x < image.width);
  const [startY, endY] = [points[0], points.at(-1)].map((point) => point?.[1] ?? 0.7 * image.height);
  return {
    baseline: [[0, startY], ...innerPoints, [image.width, endY]],
    height: best?.height ?? 0.8 * image.height,
    // Confidence is calibrated on the detector's own scores. A constant 1 would make every word look certain.
    strength: best?.strength ?? UNDETECTED_STRENGTH,
    aside: 0,
    gloss: 0,
  };
}

function padImage({ pixels, width, height }: GreyImage, padding: number): GreyImage {
  const size = { width: width + 2 * padding, height: height + 2 * padding };
  const paddedPixels = new Uint8Array(size.width * size.height).fill(computeGreyQuantiles(pixels, [0.6])[0]);
  for (let y = 0; y < height; y++)
    paddedPixels.set(pixels.subarray(y * width, (y + 1) * width), (y + padding) * size.width + padding);
  return { ...size, pixels: paddedPixels };
}

/** Returns the part of `line` whose characters are inside `box`, or an empty array. */
export function clipLine<Line extends DetectedLine>(line: Line, box: Box): Line[] {
  const getPointAt = createPolylineInterpolator(line.baseline);
  const step = line.height / 8;
  const [upX, upY] = rotatePoint([0, -0.2 * line.height], getBaselineRotation(line.baseline));
  const innerPoints = Array.from({ length: Math.ceil(computePolylineLength(line.baseline) / step) + 1 }, (_, i) =>
    getPointAt(i * step),
  ).filter(([x, y]) => x + upX >= box.x && x + upX <= getRight(box) && y + upY >= box.y && y + upY <= getBottom(box));
  const baseline = innerPoints.filter((_, i) => i % 16 === 0 || i === innerPoints.length - 1);
  return innerPoints.length > 3 ? [{ ...line, baseline }] : [];
}
