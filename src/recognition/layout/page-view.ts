import { type Box, getBoundingBox, getCorners, type Point } from '../../geometry/box.ts';
import { type Rotation, rotateBox, rotatePoint } from '../../geometry/rotation.ts';
import { cropImage, type GreyImage } from '../../image/grey-image.ts';
import type { Layout } from './trace-lines.ts';

/** A region of a page, rotated so that its writing is horizontal. */
export interface PageView extends GreyImage {
  /** Converts a layout from the view's coordinates to the page's. */
  toPageCoordinates(layout: Layout): Layout;
}

/** `box` has integer coordinates inside `page`. `rotation` is that of the writing. */
export function createPageView(page: GreyImage, box: Box, rotation: Rotation): PageView {
  const { x: left, y: top } = rotateBox(box, -rotation);
  const toPagePoint = ([x, y]: Point): Point => rotatePoint([left + x, top + y], rotation);
  const toPageCoordinates = ({ lines, unread }: Layout): Layout => ({
    lines: lines.map((line) => ({ ...line, baseline: line.baseline.map(toPagePoint) })),
    unread: unread.map((region) => ({ ...region, box: getBoundingBox(getCorners(region.box).map(toPagePoint)) })),
  });
  return { ...cropImage(page, box, rotation), toPageCoordinates };
}
