// Converts light writing on a dark background, as on negative microfilm and photostats, to dark writing on light.
import { getArea } from '../geometry/box.ts';
import { median, sum } from '../util/numbers.ts';
import { computeGreyQuantiles, type GreyImage, invertImage } from './grey-image.ts';
import { CELL_SIZE, findStrokeCells, isLightOnDark, type StrokeCell, subsampleForAnalysis } from './strokes.ts';
import { labelThresholdComponents, type ThresholdComponent } from './threshold-components.ts';

/** A page or region is negative if it has this many times as many light-on-dark cells as dark-on-light ones. */
const MIN_CELL_RATIO = 3;
const MIN_REGION_CELLS = 4;
/** In grey levels. */
const MIN_REGION_CONTRAST = 60;
const MIN_GLYPHS_PER_CELL = 0.4;
/** In analysed pixels. A glyph may be a whole cursive word, so its width has no maximum. */
const GLYPH_LIMITS = { minPixels: 20, minSide: 6, maxHeight: 3 * CELL_SIZE };
/** In analysed pixels. A light component is a word if it is small and thin, and ruling if it is large and very thin. */
const MAX_WORD_PIXELS = 4 * CELL_SIZE ** 2;
const MAX_THICKNESS = { word: CELL_SIZE / 3, ruling: 4 };
/** A background is thicker than the strokes on it. Bold dark writing, whose counters are light, is not. */
const MIN_BACKGROUND_THICKNESS_RATIO = 1.8;

/** Returns the image with its negative parts inverted, or the same object if it has none. */
export function normalizePolarity(image: GreyImage): GreyImage {
  const sample = subsampleForAnalysis(image);
  const cells = findStrokeCells(sample);
  if (!isNegativePage(sample, cells)) return invertNegativeRegions(image, sample, cells);
  const invertedCells = cells.map(({ background, ink }) => ({ background: 255 - background, ink: 255 - ink }));
  return invertNegativeRegions(invertImage(image), { ...sample, ...invertImage(sample) }, invertedCells);
}

function hasNegativeMajority(cells: StrokeCell[], minCount: number): boolean {
  const negativeCount = cells.filter(isLightOnDark).length;
  return negativeCount >= Math.max(minCount, MIN_CELL_RATIO * (cells.length - negativeCount));
}

/** The grey level halfway between the background and the ink of the light-on-dark cells. */
const computeNegativeThreshold = (cells: StrokeCell[]): number =>
  median(cells.filter(isLightOnDark).map(({ background, ink }) => (background + ink) / 2));

/** Also separates the negative background from the paper, which may be darker than the light strokes. */
function computeRegionThreshold(cells: StrokeCell[]): number {
  const { negative = [], positive = [] } = Object.groupBy(cells, (cell) =>
    isLightOnDark(cell) ? 'negative' : 'positive',
  );
  const darkLevel = median(negative.map((cell) => cell.background));
  const paperLevel = positive.length > 0 ? median(positive.map((cell) => cell.background)) : 255;
  const threshold = computeNegativeThreshold(cells);
  return paperLevel > darkLevel ? Math.min(threshold, (darkLevel + paperLevel) / 2) : threshold;
}

/** A blank light page beside a black ruler with white digits is not a negative, so most pixels must be dark too. */
function isNegativePage(sample: GreyImage, cells: StrokeCell[]): boolean {
  return (
    hasNegativeMajority(cells, 1) && computeGreyQuantiles(sample.pixels, [0.5])[0] < computeNegativeThreshold(cells)
  );
}

/** A negative region is a dark connected component, together with the light strokes that it encloses. */
function invertNegativeRegions(image: GreyImage, sample: GreyImage & { step: number }, cells: StrokeCell[]): GreyImage {
  if (cells.filter(isLightOnDark).length < MIN_REGION_CELLS / 2) return image;
  const { labels, components } = labelThresholdComponents(sample, computeRegionThreshold(cells));
  const regionLabels = assignRegionLabels(components);
  const members = Map.groupBy(components, (_, label) => regionLabels[label]);
  const negativeLabels = new Set<number>();
  for (const [label, [background, ...enclosed]] of members) {
    if (label < 0 || getArea(background.box) < MIN_REGION_CELLS * CELL_SIZE ** 2) continue;
    const strokes = enclosed.filter((component) => !component.isDark);
    if (!(computeThickness([background]) >= MIN_BACKGROUND_THICKNESS_RATIO * computeThickness(strokes))) continue;
    const regionCells = findStrokeCells(sample, background.box, (index) => regionLabels[labels[index]] === label);
    if (containsLightWriting(regionCells, strokes)) negativeLabels.add(label);
  }
  if (negativeLabels.size === 0) return image;

  const isNegative = regionLabels.map((label) => Number(negativeLabels.has(label)));
  const pixels = new Uint8Array(image.pixels);
  for (let y = 0; y < image.height; y++) {
    const sampleRow = Math.floor(y / sample.step) * sample.width;
    for (let x = 0; x < image.width; x++) {
      if (isNegative[labels[sampleRow + Math.floor(x / sample.step)]]) pixels[y * image.width + x] ^= 255;
    }
  }
  return { width: image.width, height: image.height, pixels };
}

/** A dark border has light marks too, but these are faint, or are scratches and page edges instead of glyphs. */
function containsLightWriting(cells: StrokeCell[], strokes: ThresholdComponent[]): boolean {
  const contrasts = cells.filter(isLightOnDark).map(({ background, ink }) => ink - background);
  const { minPixels, minSide, maxHeight } = GLYPH_LIMITS;
  const glyphs = strokes.filter(
    ({ box, pixelCount }) =>
      pixelCount >= minPixels && Math.min(box.width, box.height) >= minSide && box.height <= maxHeight,
  );
  return (
    hasNegativeMajority(cells, MIN_REGION_CELLS) &&
    median(contrasts) >= MIN_REGION_CONTRAST &&
    glyphs.length >= Math.max(MIN_REGION_CELLS, MIN_GLYPHS_PER_CELL * contrasts.length)
  );
}

/** Returns for each component the label of the dark component in whose region it lies, or -1 if it is paper. */
function assignRegionLabels(components: ThresholdComponent[]): Int32Array {
  const regionLabels = new Int32Array(components.length);
  for (const [label, component] of components.entries()) {
    const parentRegion = regionLabels[component.parent] ?? -1;
    if (component.isDark) regionLabels[label] = parentRegion < 0 ? label : parentRegion;
    else regionLabels[label] = isStroke(component) ? parentRegion : -1;
  }
  return regionLabels;
}

const isStroke = (component: ThresholdComponent): boolean =>
  computeThickness([component]) <= MAX_THICKNESS[component.pixelCount <= MAX_WORD_PIXELS ? 'word' : 'ruling'];

/** The mean width in pixels of elongated components. */
const computeThickness = (components: ThresholdComponent[]): number =>
  (2 * sum(components.map(({ pixelCount }) => pixelCount))) / sum(components.map(({ perimeter }) => perimeter));
