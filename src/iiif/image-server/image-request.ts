import { parseRotationParameter, parseSizeParameter } from '@iiif/parser/image-3';
import { Fault } from '../../domain/errors.ts';
import type { Box, Size } from '../../geometry/box.ts';
import { DECIMAL_PATTERN, resolveRegion } from '../parse/image-region.ts';

// @iiif/parser does not validate its input, so the syntax is checked first.
const SIZE_SYNTAX = new RegExp(String.raw`^\^?(max|pct:${DECIMAL_PATTERN}|!?\d{1,10},\d{1,10}|\d{1,10},|,\d{1,10})$`);
const ROTATION_SYNTAX = /^!?(0|90|180|270|360)(\.0+)?$/;
const FILE_SYNTAX = /^(default|color|gray|bitonal)\.(jpg|png)$/;

/** The four percent-decoded segments of an Image API URL that follow the service's id. */
export interface ImageRequest {
  region: string;
  size: string;
  rotation: string;
  /** The quality and format, such as `default.jpg`. */
  file: string;
}

export interface ParsedImageRequest {
  region: Box;
  size: Size;
  mirror: boolean;
  rotation: number;
  quality: string;
  format: 'jpeg' | 'png';
}

/** Parses an Image API 3 request. An invalid one throws a `usage` Fault (400), and upscaling `unsupported` (501). */
export function parseImageRequest(request: ImageRequest, fullSize: Size): ParsedImageRequest {
  const region = resolveRegion(request.region, fullSize, 'usage');
  if (!ROTATION_SYNTAX.test(request.rotation)) {
    throw new Fault('usage', `The rotation ${request.rotation} is not supported. Use 0, 90, 180 or 270.`);
  }
  const [, quality, extension] = FILE_SYNTAX.exec(request.file) ?? [];
  if (!quality) {
    throw new Fault('usage', `${request.file} is not supported. Use default, color, gray or bitonal, as jpg or png.`);
  }
  const { angle, mirror = false } = parseRotationParameter(request.rotation);
  const size = resolveSize(request.size, region);
  return { region, size, mirror, rotation: angle, quality, format: extension === 'jpg' ? 'jpeg' : 'png' };
}

function resolveSize(text: string, region: Size): Size {
  const createSyntaxError = (): Fault =>
    new Fault(
      'usage',
      `The size ${text} is invalid. Use max, "w,", ",h", "w,h", "!w,h" or pct:n, with values above 0.`,
    );
  if (!SIZE_SYNTAX.test(text)) throw createSyntaxError();
  const { width, height, max, percentScale, confined, upscaled } = parseSizeParameter(text);
  const scales = [
    ...(percentScale === undefined ? [] : [percentScale / 100]),
    ...(width === undefined ? [] : [width / region.width]),
    ...(height === undefined ? [] : [height / region.height]),
  ];
  if (scales.includes(0)) throw createSyntaxError();
  // `max` and `!w,h` stop at the size of the region, unless `^` asks for upscaling.
  const isBestFit = max || confined;
  const scale = isBestFit ? Math.min(upscaled ? Infinity : 1, ...scales) : Math.max(...scales);
  if (scale > 1) {
    throw new Fault(
      upscaled ? 'unsupported' : 'usage',
      `The size ${text} is larger than the region of ${region.width} × ${region.height} pixels, and upscaling is not supported.`,
    );
  }
  if (width && height && !confined) return { width, height };
  return {
    width: Math.max(1, Math.round(region.width * scale)),
    height: Math.max(1, Math.round(region.height * scale)),
  };
}
