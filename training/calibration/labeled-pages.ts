// Pages with ground truth, and the degradations under which the confidence must stay calibrated.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import type { Sharp } from 'sharp';
import { DEFAULT_PAGE_PIXELS } from '../../src/domain/limits.ts';
import type { Transcript } from '../../src/domain/transcript.ts';
import { decodeGreyImage } from '../../src/image/decode.ts';
import type { GreyImage } from '../../src/image/grey-image.ts';
import { toSharp } from '../../src/image/raster.ts';
import { parseTranscript } from '../../src/transcripts/parse/parse-transcript.ts';

/** A page in a directory that is laid out as GROUP/DOCUMENT/PAGE.jpg, each beside its PAGE.xml. */
export interface LabeledPage {
  group: string;
  document: string;
  xml: string;
  image: string;
}

export function listLabeledPages(directory: string): LabeledPage[] {
  const files = readdirSync(directory, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.xml'));
  return files.sort().map((file) => ({
    group: file.split(sep)[0],
    document: dirname(file),
    xml: join(directory, file),
    image: join(directory, file.replace(/xml$/, 'jpg')),
  }));
}

export const readGroundTruth = ({ xml }: LabeledPage): Transcript => parseTranscript(readFileSync(xml, 'utf8'), xml);

export const loadPageImage = ({ image }: LabeledPage): Promise<GreyImage> =>
  decodeGreyImage(readFileSync(image), { maxPixels: DEFAULT_PAGE_PIXELS });

export interface Degradation {
  /** If false, every word that is read on the degraded page counts as wrong. */
  isLegible: boolean;
  apply(image: Sharp, width: number): Sharp;
}

export const DEGRADATIONS: Degradation[] = [
  { isLegible: true, apply: (image, width) => image.blur(width / 700) },
  { isLegible: false, apply: (image) => image.flip() },
  { isLegible: true, apply: (image, width) => image.resize(Math.round(width / 3)).jpeg({ quality: 50 }) },
  { isLegible: false, apply: (image) => image.flop() },
  { isLegible: true, apply: (image, width) => image.blur(width / 450).linear(0.5, 100) },
];

export async function degradeImage(page: GreyImage, degradation: Degradation): Promise<GreyImage> {
  const image = toSharp({ ...page, channels: 1 }).jpeg({ quality: 90 });
  return decodeGreyImage(await degradation.apply(image, page.width).toBuffer(), { maxPixels: DEFAULT_PAGE_PIXELS });
}
