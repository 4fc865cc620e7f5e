import { clamp } from '../util/numbers.ts';
import type { GreyImage } from './grey-image.ts';
import { LINE_IMAGE } from './line-image.ts';

/** The geometry of a recogniser's input. */
export interface InputShape {
  height: number;
  /** The extent of an unaugmented crop above and below the baseline, in line heights. */
  above: number;
  below: number;
  maxWidth: number;
}

export const NATIVE_INPUT_SHAPE: InputShape = { height: 48, above: 0.9, below: 0.4, maxWidth: 8192 };
/** The number of line image columns that a crop omits at each end. */
const TRIMMED_COLUMNS = 0.2 * LINE_IMAGE.scale;

/** The geometric augmentation of one run's crop. */
export interface CropAugmentation {
  /** Above 1, the writing looks larger. */
  zoom: number;
  /** The downward offset, in line heights. */
  shift: number;
  /** Above 1, the writing looks wider. */
  stretch: number;
  /** The shear: columns to the right per row upwards. */
  slant?: number;
}

export const IDENTITY_CROP: CropAugmentation = { zoom: 1, shift: 0, stretch: 1 };

/** The recogniser's input, in row-major order. Paper is 0 and ink is 1. `width` is a multiple of 8. */
export interface InputTensor {
  width: number;
  ink: Float32Array;
}

/** The line image column at `widthFraction` of the input's width. Every crop spans the same columns. */
export const toLineImageColumn = (lineImage: GreyImage, widthFraction: number): number =>
  TRIMMED_COLUMNS + widthFraction * (lineImage.width - 2 * TRIMMED_COLUMNS);

/** Line image rows per input row. */
const getRowStep = ({ zoom }: CropAugmentation, { above, below, height }: InputShape): number =>
  ((above + below) * LINE_IMAGE.scale) / height / zoom;

/** The input's width before it is rounded to a multiple of 8. */
export const computeInputWidth = (lineImage: GreyImage, crop: CropAugmentation, shape = NATIVE_INPUT_SHAPE): number =>
  ((lineImage.width - 2 * TRIMMED_COLUMNS) * crop.stretch) / getRowStep(crop, shape);

export function createInputTensor(
  lineImage: GreyImage,
  crop: CropAugmentation,
  shape = NATIVE_INPUT_SHAPE,
): InputTensor {
  const { zoom, shift, slant = 0 } = crop;
  const { height, above, maxWidth } = shape;
  const step = getRowStep(crop, shape);
  const width = clamp(8 * Math.round(computeInputWidth(lineImage, crop, shape) / 8), 16, maxWidth);
  const { pixels } = lineImage;
  const ink = new Float32Array(height * width);
  const top = LINE_IMAGE.baseline + (shift - above / zoom) * LINE_IMAGE.scale;
  // Columns are in fixed point (1/16384), which keeps the inner loop in integers.
  const stride = Math.round((16_384 * (lineImage.width - 2 * TRIMMED_COLUMNS)) / width);
  const maxColumn = 16_384 * (lineImage.width - 1) - 1;
  for (let y = 0; y < height; y++) {
    const sourceY = clamp(top + (y + 0.5) * step - 0.5, 0, lineImage.height - 1.001);
    const startColumn = Math.round(
      16_384 * (toLineImageColumn(lineImage, 0.5 / width) - 0.5 + slant * (sourceY - LINE_IMAGE.baseline)),
    );
    const fractionY = (256 * (sourceY - (sourceY | 0))) | 0;
    const rowOffset = (sourceY | 0) * lineImage.width;
    for (let x = 0, column = startColumn, outputIndex = y * width; x < width; x++, column += stride) {
      const clampedColumn = Math.max(0, Math.min(column, maxColumn));
      const upper = rowOffset + (clampedColumn >> 14);
      const lower = upper + lineImage.width;
      const left = 256 * pixels[upper] + fractionY * (pixels[lower] - pixels[upper]);
      const right = 256 * pixels[upper + 1] + fractionY * (pixels[lower + 1] - pixels[upper + 1]);
      ink[outputIndex++] = (256 * left + ((clampedColumn >> 6) & 255) * (right - left)) * (1 / (255 * 65_536));
    }
  }
  return { width, ink };
}
