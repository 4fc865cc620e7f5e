// The detector cannot distinguish upright lines from upside-down ones, so the recogniser decides.

import type { Point } from '../../geometry/box.ts';
import { computePolylineLength, createPolylineInterpolator, type LineShape } from '../../geometry/polyline.ts';
import type { GreyImage } from '../../image/grey-image.ts';
import { IDENTITY_CROP } from '../../image/input-tensor.ts';
import { extractLineImage } from '../../image/line-image.ts';
import { sum } from '../../util/numbers.ts';
import { computeSharpness } from '../ctc/frames.ts';
import type { Recogniser } from '../networks/model.ts';
import { CORE_HEIGHT_RATIO } from './detector-maps.ts';

/** The number of lines that are tested, longest first. */
const SAMPLE_LINE_COUNT = 4;
/** The maximum length of a tested line, in line heights. */
const SAMPLE_LENGTH = 12;
/** In the units of `computeSharpness`. Upside-down writing never reaches it. */
const MIN_UPRIGHT_SHARPNESS = -0.22;
/** An unknown script has about the same sharpness in both orientations, and must not be rotated. */
const MAX_SHARPNESS_RATIO = 0.66;

/** Whether `lines` are sharper when rotated by 180°. Without `hasUniformPrior`, upright is the default. */
export async function areLinesUpsideDown(
  page: GreyImage,
  lines: LineShape[],
  infer: Recogniser['infer'],
  hasUniformPrior: boolean,
): Promise<boolean> {
  const longestLines = lines
    .toSorted((a, b) => computePolylineLength(b.baseline) - computePolylineLength(a.baseline))
    .slice(0, SAMPLE_LINE_COUNT);
  // A folio number alone may be legible in both orientations.
  if (
    !hasUniformPrior &&
    sum(longestLines.map(({ baseline, height }) => computePolylineLength(baseline) / height)) < SAMPLE_LENGTH
  )
    return false;
  const measureSharpness = async (line: LineShape): Promise<number> =>
    computeSharpness((await infer([{ lineImage: extractLineImage(page, line), crop: IDENTITY_CROP }]))[0]);
  let uprightSharpness = 0;
  let rotatedSharpness = 0;
  for (const [i, line] of longestLines.map(truncateLine).entries()) {
    uprightSharpness += await measureSharpness(line);
    if (!hasUniformPrior && uprightSharpness > MIN_UPRIGHT_SHARPNESS * (i + 1)) return false;
    rotatedSharpness += await measureSharpness(reverseLine(line));
  }
  return rotatedSharpness > uprightSharpness * (hasUniformPrior ? 1 : MAX_SHARPNESS_RATIO);
}

function truncateLine({ baseline, height }: LineShape): LineShape {
  const getPointAt = createPolylineInterpolator(baseline);
  const length = Math.min(computePolylineLength(baseline), SAMPLE_LENGTH * height);
  return { baseline: [0, 1, 2, 3].map((i) => getPointAt((i * length) / 3)), height };
}

/** After a rotation by 180°, the baseline is the former top of the core band. */
function reverseLine({ baseline, height }: LineShape): LineShape {
  const [fromX, fromY] = baseline[0];
  const [toX, toY] = baseline[baseline.length - 1];
  const scale = (CORE_HEIGHT_RATIO * height) / (Math.hypot(toX - fromX, toY - fromY) || 1);
  const moveToCoreTop = ([x, y]: Point): Point => [x + (toY - fromY) * scale, y - (toX - fromX) * scale];
  return { baseline: baseline.map(moveToCoreTop).reverse(), height };
}
