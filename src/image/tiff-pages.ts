// A TIFF stores pages, pyramid levels, previews and transparency masks in one list of directories.
import { getArea, type Size } from '../geometry/box.ts';
import { openByteSource } from '../util/byte-source.ts';
import { maxBy, mean, sum } from '../util/numbers.ts';
import { decodeGreyImage } from './decode.ts';
import { resizeImage } from './grey-image.ts';
import { assertPageCount } from './image-errors.ts';
import { isTransposingOrientation } from './metadata.ts';
import { readTiffDirectories, type TiffDirectory } from './tiff-directories.ts';

// The bits of NewSubfileType, and the values of the older SubfileType (TIFF 6.0, section 8).
const REDUCED_RESOLUTION_BIT = 1;
const PAGE_BIT = 2;
const MASK_BIT = 4;
const REDUCED_RESOLUTION_TYPE = 2;
const PAGE_TYPE = 3;

/** Two images are compared at this size, at which words still differ between pages with the same layout. */
const COMPARISON_SIZE = { width: 96, height: 96 };
const MIN_COPY_CORRELATION = 0.9;

interface TiffImage extends TiffDirectory {
  width: number;
  height: number;
  /** The index of the directory. */
  page: number;
}

/** Returns the upright size and directory index of each real page. */
export async function measureTiffPages(path: string, signal?: AbortSignal): Promise<(Size & { page: number })[]> {
  using source = openByteSource(path);
  const images = [...readTiffDirectories(source)].map((directory, page): TiffImage => {
    const { width = 0, height = 0, orientation = 1 } = directory;
    const size = isTransposingOrientation(orientation) ? { width: height, height: width } : { width, height };
    return { ...directory, ...size, page };
  });
  const candidates = images.filter((image) => !isTaggedAsAuxiliary(image));
  assertPageCount(candidates.length, path);
  const pages: TiffImage[] = [];
  for (const image of candidates) {
    signal?.throwIfAborted();
    const previous = pages.at(-1);
    if (previous && (await isUntaggedCopy(path, image, previous))) continue;
    // Some scanners write the preview before its page.
    if (previous && (await isUntaggedCopy(path, previous, image))) pages.pop();
    pages.push(image);
  }
  return (pages.length > 0 ? pages : [maxBy(images, getArea)]).map(({ width, height, page }) => ({
    width,
    height,
    page,
  }));
}

function isTaggedAsAuxiliary({ newSubfileType = 0, subfileType }: TiffImage): boolean {
  return (newSubfileType & (REDUCED_RESOLUTION_BIT | MASK_BIT)) !== 0 || subfileType === REDUCED_RESOLUTION_TYPE;
}

/** Whether `copy` is a reduced version of `original`, although its writer did not tag it as one. */
async function isUntaggedCopy(path: string, copy: TiffImage, original: TiffImage): Promise<boolean> {
  const hasDistinctPageNumber = (copy.pageNumber ?? original.pageNumber) !== original.pageNumber;
  if (((copy.newSubfileType ?? 0) & PAGE_BIT) !== 0 || copy.subfileType === PAGE_TYPE || hasDistinctPageNumber)
    return false;
  const scale = copy.width / original.width;
  const heightTolerance = 1 + original.height / original.width;
  if (!(scale > 0 && scale < 0.75) || Math.abs(copy.height - scale * original.height) > heightTolerance) return false;
  try {
    const reduced = await decodeComparisonSamples(path, copy);
    return computeCorrelation(reduced, await decodeComparisonSamples(path, original)) >= MIN_COPY_CORRELATION;
  } catch {
    // A damaged image stays a page, so that reading it reports the error.
    return false;
  }
}

async function decodeComparisonSamples(path: string, { page }: TiffImage): Promise<number[]> {
  const image = await decodeGreyImage(path, { maxPixels: 16 * getArea(COMPARISON_SIZE), pageIndex: page });
  return [...resizeImage(image, COMPARISON_SIZE).pixels];
}

/** Returns Pearson's correlation coefficient; 1 if both arrays are constant. */
function computeCorrelation(first: number[], second: number[]): number {
  const [x, y] = [first, second].map((values) => {
    const average = mean(values);
    return values.map((value) => value - average);
  });
  const dot = (a: number[], b: number[]): number => sum(a.map((value, index) => value * b[index]));
  if (dot(x, x) === 0 && dot(y, y) === 0) return 1;
  return dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y));
}
