import { type Box, getBoundingBox, type Point } from '../geometry/box.ts';
import type { LineShape } from '../geometry/polyline.ts';
import { getBaselineRotation, isVerticalLineBox, rotateBox, rotatePoint } from '../geometry/rotation.ts';
import { clamp } from '../util/numbers.ts';
import type { Line } from './page-elements.ts';
import { type EditContext, replaceWordText } from './text-replacement.ts';

/** The fraction of a line's height that lies above its baseline. */
const ASCENT_FRACTION = 0.75;

/** The line that spans a box from edge to edge. In a tall box, the text is assumed to run upwards. */
export function fitLineShapeToBox(box: Box): LineShape {
  const rotation = isVerticalLineBox(box) ? 270 : 0;
  const { x, y, width, height } = rotateBox(box, -rotation);
  return {
    baseline: [x, x + width].map((endX) => rotatePoint([endX, y + ASCENT_FRACTION * height], rotation)),
    height,
  };
}

/** Creates a line of reviewed words from a person's text. */
export function createTypedLine(shape: LineShape, text: string, context: EditContext): Line {
  const [downX, downY] = rotatePoint([0, shape.height], getBaselineRotation(shape.baseline));
  const offsetBaseline = (heights: number): Point[] =>
    shape.baseline.map(([x, y]) => [
      Math.round(clamp(x + heights * downX, 0, context.canvas.width)),
      Math.round(clamp(y + heights * downY, 0, context.canvas.height)),
    ]);
  const outline = [...offsetBaseline(-ASCENT_FRACTION), ...offsetBaseline(1 - ASCENT_FRACTION).reverse()];
  const line: Line = {
    id: context.allocateId(),
    box: getBoundingBox(outline),
    baseline: offsetBaseline(0),
    outline,
    flags: [],
    words: [],
  };
  return { ...line, words: replaceWordText(line, { from: 0, to: 0 }, text, context) };
}
