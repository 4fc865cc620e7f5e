// The ways in which a file's coordinates may map to its page.
import type { Transcript, TranscriptLine } from '../../domain/transcript.ts';
import {
  getArea,
  getBottom,
  getBoundingBox,
  getCentre,
  getRight,
  isKnownSize,
  type Point,
  type Size,
  scalePoint,
} from '../../geometry/box.ts';
import { estimateLineShape } from '../../geometry/outline.ts';
import { computePolylineLength } from '../../geometry/polyline.ts';
import { getBaselineRotation, ROTATIONS, type Rotation, rotateBox, rotatePoint } from '../../geometry/rotation.ts';

/** The file's coordinates refer to an image of `size`, which is the page after `rotation` and scaling. */
export interface Placement {
  size: Size;
  rotation: Rotation;
}

/** The maximum ratio between aspect ratios that count as equal. */
const MAX_ASPECT_DEVIATION = 1.05;
/** An unknown scale is searched in steps of this ratio, until the text covers about a third of the page's side. */
const SCALE_STEP = 1.005;
const SCALE_STEP_COUNT = 220;

/** What the file declares. Without a size, that is the page's own units. */
export const getDeclaredPlacement = ({ width, height }: Transcript, page: Size): Placement => ({
  size: isKnownSize({ width, height }) ? { width, height } : page,
  rotation: 0,
});

export function matchesAspectRatio({ size, rotation }: Placement, page: Size): boolean {
  const { width, height } = rotateBox({ x: 0, y: 0, ...size }, rotation);
  return Math.abs(Math.log((width * page.height) / (height * page.width))) < Math.log(MAX_ASPECT_DEVIATION);
}

/**
 * Tools disagree on EXIF orientation, so the declared size, the coordinates or both may be those of the unrotated
 * image. The declared size may also be wrong altogether, with coordinates in the page's own units.
 */
export function listRotatedPlacements(transcript: Transcript, page: Size): Placement[] {
  const sizes = [...(getArea(transcript) > 0 ? [transcript] : []), page].flatMap(({ width, height }) => [
    { width, height },
    { width: height, height: width },
  ]);
  return sizes
    .flatMap((size) => ROTATIONS.map((rotation) => ({ size, rotation })))
    .filter((placement) => matchesAspectRatio(placement, page));
}

/** Uniform scales at which the lines lie inside the page, for a file whose unit or resolution is unknown. */
export function listScaledPlacements(transcript: Transcript, page: Size): Placement[] {
  const extent = getBoundingBox(transcript.lines.flatMap((line) => line.baseline));
  const minScale = Math.max(getRight(extent) / page.width, getBottom(extent) / page.height);
  return Array.from({ length: minScale > 0 ? SCALE_STEP_COUNT : 0 }, (_, step) => {
    const scale = minScale * SCALE_STEP ** (step - 2);
    return { size: { width: scale * page.width, height: scale * page.height }, rotation: 0 };
  });
}

export function createPointTransform({ size, rotation }: Placement, page: Size): (point: Point) => Point {
  const frame = rotateBox({ x: 0, y: 0, ...size }, rotation);
  return (point) => {
    const [x, y] = rotatePoint(point, rotation);
    return scalePoint([x - frame.x, y - frame.y], frame, page);
  };
}

/** Converts lines to page coordinates. `textAngle` (radians) is the direction of the page's text. */
export function placeLines(
  lines: TranscriptLine[],
  placement: Placement,
  page: Size,
  textAngle: number,
): TranscriptLine[] {
  const transformPoint = createPointTransform(placement, page);
  const scale = Math.sqrt(getArea(page) / getArea(placement.size));
  return lines.map((line) => {
    const outline = line.outline.map(transformPoint);
    if (!line.hasBaseline) return { ...line, outline, ...estimateLineShape(outline, textAngle) };
    const baseline = line.baseline.map(transformPoint);
    // Without an outline, nothing shows that a line is upside down.
    if (outline.length === 0 && getBaselineRotation(baseline) === 180) baseline.reverse();
    return { ...line, outline, baseline, height: scale * line.height };
  });
}

/** Whether the centre of the baseline is on the page, and its length is possible there. */
export function isOnPage({ baseline }: TranscriptLine, page: Size): boolean {
  const [x, y] = getCentre(getBoundingBox(baseline));
  const isCentreInside = x >= 0 && x <= page.width && y >= 0 && y <= 1.02 * page.height;
  return isCentreInside && computePolylineLength(baseline) < 2 * (page.width + page.height);
}
