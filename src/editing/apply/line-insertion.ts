import { type Box, computeOverlapX, computeOverlapY, getCentre } from '../../geometry/box.ts';
import { maxBy } from '../../util/numbers.ts';
import { countWordsBefore, createLineFrame } from '../line-frame.ts';
import type { Line, Region } from '../page-elements.ts';
import type { ApplyContext } from './apply-context.ts';

/** The maximum vertical gap, in line heights, between a new line and the region that it joins. */
const MAX_REGION_GAP = 2;

/** Adds a line next to `coveredLine`, or else to the nearest region by vertical position, or else to a new region. */
export function insertLine(line: Line, { state, takeReservedId }: ApplyContext, coveredLine?: Line): Line {
  const region = coveredLine
    ? state.regions.find(({ lines }) => lines.includes(coveredLine))
    : findNearestRegion(state.regions, line.box);
  if (!region) {
    state.regions.push({ id: takeReservedId(), type: 'main', box: line.box, flags: [], lines: [line] });
  } else if (coveredLine) {
    const frame = createLineFrame(coveredLine, coveredLine.words);
    const follows = countWordsBefore(frame, coveredLine.words, line.box) > 0;
    region.lines.splice(region.lines.indexOf(coveredLine) + Number(follows), 0, line);
  } else {
    const indexAbove = region.lines.findLastIndex((other) => getCentre(other.box)[1] < getCentre(line.box)[1]);
    region.lines.splice(indexAbove + 1, 0, line);
  }
  return line;
}

function findNearestRegion(regions: Region[], box: Box): Region | undefined {
  const candidates = regions.filter(
    (region) =>
      region.lines.length > 0 &&
      computeOverlapX(region.box, box) > box.width / 2 &&
      computeOverlapY(region.box, box) > -MAX_REGION_GAP * box.height,
  );
  return maxBy(candidates, (region) => computeOverlapY(region.box, box));
}
