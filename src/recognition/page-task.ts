import type { Settings } from '../domain/settings.ts';
import type { Transcript } from '../domain/transcript.ts';
import type { Size } from '../geometry/box.ts';
import type { GreyImage } from '../image/grey-image.ts';

/** Every input of `readPage` except the models. */
export interface PageTask {
  /** Covers the whole canvas. */
  image: GreyImage;
  canvas: Size & { id: string };
  settings: Settings;
  /** The lines of the page's ALTO or PAGE file, which are then read instead of the detector's. */
  transcript?: Transcript;
  /**
   * If the median line height in pixels is below this, the page is only measured, so that the caller can retry with a
   * larger image.
   */
  minLineHeight?: number;
}

export const needsHigherResolution = ({ minLineHeight = 0 }: PageTask, lineHeight: number): boolean =>
  lineHeight > 0 && lineHeight < minLineHeight;
