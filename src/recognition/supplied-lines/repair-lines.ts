import type { TranscriptLine } from '../../domain/transcript.ts';
import { getBoundingBox, getRight, type Point } from '../../geometry/box.ts';
import { computePolylineLength, getPolylineAngle, type LineShape } from '../../geometry/polyline.ts';
import { rotatePoints } from '../../geometry/rotation.ts';
import { median, sum } from '../../util/numbers.ts';
import { createOverlapFinder, hasKnownDirection, interpolateY, type LineOverlap } from './line-overlap.ts';

export interface FittedLine<Detected extends LineShape> extends TranscriptLine {
  /** The detected line that covers most of it, if any. */
  detected?: Detected;
}

/** A detected line that is further from a supplied baseline may be its neighbour. In line heights. */
const MAX_BASELINE_OFFSET = 0.35;

/**
 * Completes `lines` from `detectedLines`, in the same coordinates. A line keeps its extent, and its baseline if the file
 * has one. A missing baseline and an unknown direction come from the detector. So does the height, because programs
 * draw their outlines with very different margins.
 */
export function repairLines<Detected extends LineShape>(
  lines: TranscriptLine[],
  detectedLines: Detected[],
): FittedLine<Detected>[] {
  const findOverlaps = createOverlapFinder(detectedLines);
  const medianHeight = median(detectedLines.map((line) => line.height));
  const claimedLines = new Set<Detected>();
  const repairLine = (line: TranscriptLine): FittedLine<Detected> => {
    const overlaps = findOverlaps(line).filter(({ detected, offset }) =>
      line.hasBaseline ? Math.abs(offset) < MAX_BASELINE_OFFSET : !claimedLines.has(detected),
    );
    if (overlaps.length === 0) return line.outline.length > 0 ? line : { ...line, height: medianHeight || line.height };
    const row = selectRow(overlaps);
    for (const { detected, from, to } of row)
      if (to - from > computePolylineLength(detected.baseline) / 2) claimedLines.add(detected);
    const [{ detected, isReversed }] = row;
    const baseline = line.hasBaseline ? line.baseline : traceBaseline(line, row);
    // A large initial may touch a detected line without being part of it.
    const isCovered = sum(row.map(({ from, to }) => to - from)) > computePolylineLength(line.baseline) / 2;
    return {
      ...line,
      baseline: isReversed && !hasKnownDirection(line) ? baseline.toReversed() : baseline,
      height: isCovered || line.outline.length === 0 ? detected.height : line.height,
      detected,
    };
  };
  // A loose outline overlaps its neighbours too, so lines with baselines and with low outlines claim theirs first.
  const getUncertainty = (line: TranscriptLine): number => (line.hasBaseline ? 0 : line.height);
  const byUncertainty = lines.toSorted((a, b) => getUncertainty(a) - getUncertainty(b));
  const repairedLines = new Map(byUncertainty.map((line) => [line, repairLine(line)]));
  return lines.map((line) => repairedLines.get(line) as FittedLine<Detected>);
}

/** The best overlap, and those that continue it where the detector has split the line. */
function selectRow<Detected extends LineShape>([best, ...others]: LineOverlap<Detected>[]): LineOverlap<Detected>[] {
  const row = [best];
  for (const overlap of others) {
    const isDisjoint = row.every(({ from, to }) => overlap.to <= from || overlap.from >= to);
    if (isDisjoint && Math.abs(overlap.offset - best.offset) < MAX_BASELINE_OFFSET) row.push(overlap);
  }
  return row;
}

/** The detected baselines of `row`, clipped or extended to the ends of `line`. */
function traceBaseline(line: TranscriptLine, row: LineOverlap<LineShape>[]): Point[] {
  const angle = getPolylineAngle(line.baseline);
  const extent = getBoundingBox(rotatePoints(line.baseline, -angle));
  const points = row.flatMap(({ detected }) => rotatePoints(detected.baseline, -angle)).sort((a, b) => a[0] - b[0]);
  const [start, end] = [extent.x, getRight(extent)].map((x): Point => [x, interpolateY(points, x)]);
  const margin = row[0].detected.height / 2;
  return rotatePoints([start, ...points.filter(([x]) => x > start[0] + margin && x < end[0] - margin), end], angle);
}
