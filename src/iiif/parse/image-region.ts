import { parseRegionParameter } from '@iiif/parser/image-3';
import { Fault, type FaultKind } from '../../domain/errors.ts';
import type { Box, Size } from '../../geometry/box.ts';

/** A decimal number, with or without a leading zero. */
export const DECIMAL_PATTERN = String.raw`(?:\d{1,10}(?:\.\d+)?|\.\d+)`;

const COORDINATE = String.raw`\s*-?${DECIMAL_PATTERN}\s*`;
/** @iiif/parser does not validate its input, so the syntax is checked first. */
const RECTANGLE = new RegExp(`^(pct:)?${COORDINATE}(,${COORDINATE}){3}$`);

/** Parses `x,y,w,h` in the syntax of the Image API or of Media Fragments. The result may extend beyond `fullSize`. */
export function parseRectangle(text: string, fullSize: Size): Box | undefined {
  const region = text.replace(/^pixel:/, '').replace(/^percent:/, 'pct:');
  if (!RECTANGLE.test(region)) return undefined;
  const { x = 0, y = 0, w = 0, h = 0, percent } = parseRegionParameter(region);
  const scaleX = percent ? fullSize.width / 100 : 1;
  const scaleY = percent ? fullSize.height / 100 : 1;
  const box = {
    x: Math.round(x * scaleX),
    y: Math.round(y * scaleY),
    width: Math.round(w * scaleX),
    height: Math.round(h * scaleY),
  };
  return box.width > 0 && box.height > 0 ? box : undefined;
}

/** Converts an Image API region to pixels, clipped to the image. An invalid region throws a Fault of `faultKind`. */
export function resolveRegion(
  region: string | undefined,
  { width, height }: Size,
  faultKind: FaultKind = 'input',
): Box {
  if (!region || region === 'full') return { x: 0, y: 0, width, height };
  if (region === 'square') {
    const side = Math.min(width, height);
    return { x: Math.floor((width - side) / 2), y: Math.floor((height - side) / 2), width: side, height: side };
  }
  const box = parseRectangle(region, { width, height });
  if (!box || box.x < 0 || box.y < 0 || box.x >= width || box.y >= height) {
    throw new Fault(faultKind, `The region ${region} is not a part of this image of ${width} × ${height} pixels.`);
  }
  return { ...box, width: Math.min(box.width, width - box.x), height: Math.min(box.height, height - box.y) };
}

/** Returns the size of the bounding box of a rotated image. */
export function computeRotatedSize({ width, height }: Size, degrees = 0): Size {
  const cos = Math.abs(Math.cos((degrees * Math.PI) / 180));
  const sin = Math.abs(Math.sin((degrees * Math.PI) / 180));
  return { width: Math.round(width * cos + height * sin), height: Math.round(width * sin + height * cos) };
}
