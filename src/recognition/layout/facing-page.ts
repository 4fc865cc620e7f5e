import { type Box, computeIntersectionArea, getBoundingBox, getRight, type Size } from '../../geometry/box.ts';
import { computePolylineLength, type LineShape } from '../../geometry/polyline.ts';
import { quantile } from '../../util/numbers.ts';
import type { Layout } from './trace-lines.ts';

/** Fewer truncated lines than this may be the page's own marginal notes. */
const MIN_LINE_COUNT = 6;

export function removeFacingPageLines({ lines, unread }: Layout, page: Size): Layout {
  const facingEdges = findFacingPageEdges(lines, page);
  return {
    lines: lines.filter((line) => !facingEdges.some((edge) => edge.lines.includes(line))),
    unread: [
      ...unread.filter(({ box }) => !facingEdges.some((edge) => computeIntersectionArea(edge.box, box) > 0)),
      ...facingEdges.map(({ box }) => ({ type: 'unread' as const, box })),
    ],
  };
}

/** Finds the visible edge of a facing page: a stack of short lines that run off one side of the image. */
function findFacingPageEdges(lines: LineShape[], page: Size): { lines: LineShape[]; box: Box }[] {
  const maxLength = Math.min(
    0.12 * page.width,
    0.3 *
      quantile(
        lines.map((line) => computePolylineLength(line.baseline)),
        0.9,
      ),
  );
  const shortLines = lines.filter((line) => computePolylineLength(line.baseline) < maxLength);
  return [(box: Box) => box.x, (box: Box) => page.width - getRight(box)].flatMap((getDistanceToEdge) => {
    const truncatedLines = shortLines.filter(
      (line) => getDistanceToEdge(getBoundingBox(line.baseline)) < 0.7 * line.height,
    );
    const points = truncatedLines.flatMap(({ baseline, height }) =>
      baseline.flatMap(([x, y]): [number, number][] => [
        [x, y],
        [x, y - 0.7 * height],
      ]),
    );
    return truncatedLines.length >= MIN_LINE_COUNT ? { lines: truncatedLines, box: getBoundingBox(points) } : [];
  });
}
