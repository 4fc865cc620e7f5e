// Decodes a corpus page so that it fits its transcript.
import sharp from 'sharp';
import type { Transcript } from '../../src/domain/transcript.ts';
import type { Size } from '../../src/geometry/box.ts';
import type { GreyImage } from '../../src/image/grey-image.ts';
import { parseTranscript } from '../../src/transcripts/parse/parse-transcript.ts';
import { median } from '../../src/util/numbers.ts';

/** Pages with taller lines are downscaled to `target`, which is still finer than a line image. */
const LINE_HEIGHT_PIXELS = { max: 78, target: 56 };

/** Colour profiles are ignored: applying one triples the decoding time, and barely changes the green channel. */
export async function decodeGreen(bytes: Buffer, isRotated = false, width?: number): Promise<GreyImage> {
  const { data, info } = await sharp(bytes, { failOn: 'none', ignoreIcc: true, autoOrient: isRotated })
    .resize({ width, kernel: 'cubic' })
    .flatten({ background: 'white' })
    .toColourspace('srgb')
    .extractChannel('green')
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, pixels: data };
}

export async function loadTranscribedPage(
  imageBytes: Buffer,
  xmlBytes: Buffer,
  name: string,
): Promise<{ image: GreyImage; transcript: Transcript }> {
  const transcript = parseTranscript(xmlBytes.toString(), name);
  const metadata = await sharp(imageBytes).metadata();
  const computeMismatch = ({ width, height }: Size): number =>
    Math.abs(Math.log((width / height) * (transcript.height / transcript.width)));
  const isRotated = computeMismatch(metadata.autoOrient) <= computeMismatch(metadata) + 0.02;
  const size = isRotated ? metadata.autoOrient : metadata;
  if (!(computeMismatch(size) < 0.05)) throw new Error('The image and the XML have different aspect ratios.');
  // Some files declare twice the image's size, although their coordinates are in its pixels.
  const fitsImage = transcript.lines.every((line) =>
    line.baseline.every(([x, y]) => x < 1.02 * size.width && y < 1.02 * size.height),
  );
  if (transcript.width > 1.5 * size.width && fitsImage)
    Object.assign(transcript, { width: size.width, height: size.height });
  const lineHeight = (median(transcript.lines.map((line) => line.height)) * size.width) / transcript.width;
  const width =
    lineHeight > LINE_HEIGHT_PIXELS.max ? Math.round((size.width * LINE_HEIGHT_PIXELS.target) / lineHeight) : undefined;
  return { image: await decodeGreen(imageBytes, isRotated, width), transcript };
}
