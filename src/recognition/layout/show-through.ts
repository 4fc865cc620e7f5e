// Writing that shows through from the other side of a leaf is faint, and is recognised better when mirrored.

import type { LineShape } from '../../geometry/polyline.ts';
import type { GreyImage } from '../../image/grey-image.ts';
import { IDENTITY_CROP } from '../../image/input-tensor.ts';
import { extractLineImage, type LineImage } from '../../image/line-image.ts';
import { mean } from '../../util/numbers.ts';
import { computeSharpness } from '../ctc/frames.ts';
import type { Recogniser } from '../networks/model.ts';

/** The maximum difference between paper and ink, in grey levels. */
const MAX_CONTRAST = 80;
/** The threshold on mirrored sharpness divided by original sharpness. Both are negative. */
const MAX_SHARPNESS_RATIO = 0.85;

/** Returns the subset of `lowConfidenceLines` that are show-through. */
export async function findShowThrough<Line extends LineShape & Pick<LineImage, 'contrast'>>(
  page: GreyImage,
  lowConfidenceLines: Line[],
  infer: Recogniser['infer'],
): Promise<Set<Line>> {
  const faintLines: { line: Line; ratio: number }[] = [];
  for (const line of lowConfidenceLines.filter(({ contrast }) => contrast <= MAX_CONTRAST)) {
    const lineImage = extractLineImage(page, line);
    const [originalFrames, mirroredFrames] = await infer(
      [lineImage, mirrorImage(lineImage)].map((image) => ({ lineImage: image, crop: IDENTITY_CROP })),
    );
    faintLines.push({ line, ratio: Math.min(2, computeSharpness(mirroredFrames) / computeSharpness(originalFrames)) });
  }
  // One line's ratio is noisy, so it is averaged with the mean of the page's faint lines.
  const meanRatio = mean(faintLines.map(({ ratio }) => ratio));
  return new Set(
    faintLines.filter(({ ratio }) => (ratio + meanRatio) / 2 < MAX_SHARPNESS_RATIO).map(({ line }) => line),
  );
}

function mirrorImage({ width, height, pixels }: LineImage): GreyImage {
  const copy = pixels.slice();
  for (let row = 0; row < height; row++) copy.subarray(row * width, (row + 1) * width).reverse();
  return { width, height, pixels: copy };
}
