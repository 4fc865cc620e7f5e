import { type Box, computeIntersectionArea, getArea, padBox, scaleBox, unionBoxes } from '../../geometry/box.ts';
import { type ConnectedComponent, findConnectedComponents } from '../../geometry/connected-components.ts';
import { addRotations, type Rotation } from '../../geometry/rotation.ts';
import type { GreyImage } from '../../image/grey-image.ts';
import { scaleBudgetForScroll } from '../../image/pixel-budget.ts';
import { clamp } from '../../util/numbers.ts';
import type { DetectorNetwork, Model } from '../networks/model.ts';
import { computeDetectorMaps, type DetectorMaps, REFERENCE_LINE_HEIGHT } from './detector-maps.ts';
import { removeFacingPageLines } from './facing-page.ts';
import { areLinesUpsideDown } from './orientation.ts';
import { createPageView } from './page-view.ts';
import { getMedianLineHeight, type Layout, traceLines } from './trace-lines.ts';

export type LayoutModels = Pick<Model, 'detector' | 'infer'>;

/** The result of one detector pass: horizontal lines, and the regions that contain vertical text. */
interface DetectionResult extends Layout {
  sideways: Box[];
}

/** The area of the detector's input on the first pass, and its maximum on any pass. */
const INITIAL_PIXELS = 1_150_000;
const MAX_PIXELS = 5_000_000;
/** The line heights at which the detector works best, in pixels of its input. */
const LINE_HEIGHT_RANGE = { min: 19, ideal: 26, max: 40 };
/** If the first pass finds nothing, the writing may be too large, so the second pass zooms out by this factor. */
const RETRY_ZOOM_FACTOR = 1 / 3;
const MAX_SIDEWAYS_REGIONS = 6;

export async function detectLayout(page: GreyImage, models: LayoutModels): Promise<Layout> {
  const zoom = Math.min(2, Math.sqrt(scaleBudgetForScroll(INITIAL_PIXELS, page) / getArea(page)));
  const detectInRegion = async (box: Box, rotation: Rotation): Promise<DetectionResult> => {
    const view = createPageView(page, box, rotation);
    const result = await detectAtBestZoom(view, zoom, models.detector);
    return { ...view.toPageCoordinates(removeFacingPageLines(result, view)), sideways: result.sideways };
  };
  const detectUpright = async (box: Box, rotation: Rotation): Promise<DetectionResult> => {
    const result = await detectInRegion(box, rotation);
    const isUpsideDown = await areLinesUpsideDown(page, result.lines, models.infer, rotation !== 0);
    return isUpsideDown
      ? { ...(await detectInRegion(box, addRotations(rotation, 180))), sideways: result.sideways }
      : result;
  };
  const { sideways, lines, unread } = await detectUpright({ x: 0, y: 0, width: page.width, height: page.height }, 0);
  for (const box of sideways) {
    const regionResult = await detectUpright(scaleBox(box, page, page), 270);
    lines.push(...regionResult.lines);
    unread.push(...regionResult.unread);
  }
  return { lines, unread };
}

async function detectAtBestZoom(image: GreyImage, zoom: number, detector: DetectorNetwork): Promise<DetectionResult> {
  const detectAtZoom = async (requestedZoom: number): Promise<DetectionResult> =>
    interpretMaps(await computeDetectorMaps(image, requestedZoom, detector));
  const first = await detectAtZoom(zoom);
  const isEmpty = first.lines.length + first.sideways.length === 0;
  if (isEmpty) return detectAtZoom(zoom * RETRY_ZOOM_FACTOR);
  const height = getMedianLineHeight(first.lines) * zoom;
  if (height === 0 || (height >= LINE_HEIGHT_RANGE.min && height <= LINE_HEIGHT_RANGE.max)) return first;
  return detectAtZoom(
    clamp(
      (zoom * LINE_HEIGHT_RANGE.ideal) / height,
      0,
      Math.sqrt(scaleBudgetForScroll(MAX_PIXELS, image) / getArea(image)),
    ),
  );
}

function interpretMaps(maps: DetectorMaps): DetectionResult {
  const lines = traceLines(maps);
  const minInitialArea = getMedianLineHeight(lines) ** 2 || Infinity;
  const toImageBox = ({ box }: ConnectedComponent): Box => ({
    x: box.x * maps.scale,
    y: box.y * maps.scale,
    width: box.width * maps.scale,
    height: box.height * maps.scale,
  });
  const initials = findConnectedComponents(maps, maps.initial).filter(
    (component) => component.pixels.length * maps.scale ** 2 > minInitialArea,
  );
  const sidewaysComponents = findConnectedComponents(maps, maps.sideways).filter(
    ({ box, pixels }) => box.height > 2 * REFERENCE_LINE_HEIGHT && pixels.length > 2 * box.height,
  );
  const margin = 4 * REFERENCE_LINE_HEIGHT * maps.scale;
  return {
    lines,
    unread: initials.map((component) => ({ type: 'initial', box: toImageBox(component) })),
    sideways: mergeOverlappingBoxes(
      sidewaysComponents.map((component) => padBox(toImageBox(component), margin, margin)),
    ).slice(0, MAX_SIDEWAYS_REGIONS),
  };
}

/** Merges overlapping boxes, and sorts the result by descending area. */
function mergeOverlappingBoxes(boxes: Box[]): Box[] {
  let groups: Box[] = [];
  for (const box of boxes) {
    const overlapping = groups.filter((group) => computeIntersectionArea(group, box) > 0);
    groups = [...groups.filter((group) => !overlapping.includes(group)), unionBoxes([box, ...overlapping])];
  }
  return groups.length < boxes.length ? mergeOverlappingBoxes(groups) : groups.sort((a, b) => getArea(b) - getArea(a));
}
