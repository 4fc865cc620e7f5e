// Page images that the fake model (fake-model.ts) reads exactly.
//
// Each character is a cell with a black bar that stands on the baseline, and one grey patch above and one below the
// bar. The two grey levels encode the character. They survive scaling, JPEG compression and the crop augmentation.
import sharp from 'sharp';

/** The fake recogniser reads this glyph as `u` or, slightly less probably, as `n`, so its word is doubtful. */
export const AMBIGUOUS_GLYPH = '?';
/** The fake recogniser skips this glyph or, less probably, reads it as `i`. */
export const FAINT_GLYPH = '~';

export const GLYPHS = [
  ...` abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.,-${AMBIGUOUS_GLYPH}${FAINT_GLYPH}`,
];

const LEVEL_COUNT = 9;
/** Ink between adjacent grey levels, where paper is 0 and black is 1. */
export const LEVEL_STEP = 0.07;

/** The ink of the upper and the lower patch. */
export const getGlyphLevels = (glyphIndex: number): [upper: number, lower: number] => [
  LEVEL_STEP * (glyphIndex % LEVEL_COUNT),
  LEVEL_STEP * Math.floor(glyphIndex / LEVEL_COUNT),
];

/** In line heights. `top` and `bottom` are measured upwards from the baseline. */
const CELL_WIDTH = 0.625;
const LINE_PITCH = 2;
const MARGIN = 2;
export const BAR = { width: 0.25, top: 0.375, bottom: 0 };
const UPPER_PATCH = { width: 0.4375, top: 0.875, bottom: 0.4375 };
const LOWER_PATCH = { width: 0.4375, top: -0.0625, bottom: -0.34375 };

export interface PaintOptions {
  /** In pixels. */
  lineHeight?: number;
  format?: 'jpeg' | 'png';
}

/** Paints one line for each row of `text`, which may contain only `GLYPHS`. */
export function paintPage(text: string, { lineHeight = 32, format = 'jpeg' }: PaintOptions = {}): Promise<Buffer> {
  const rows = text.split('\n');
  const toPixels = (lineHeights: number): number => Math.round(lineHeights * lineHeight);
  const width = toPixels(2 * MARGIN + CELL_WIDTH * Math.max(...rows.map((row) => row.length)));
  const height = toPixels(2 * MARGIN + LINE_PITCH * (rows.length - 1));
  const pixels = new Uint8Array(width * height).fill(255);
  for (const [rowIndex, row] of rows.entries()) {
    const baseline = MARGIN + LINE_PITCH * rowIndex;
    for (const [column, glyph] of [...row].entries()) {
      if (!GLYPHS.includes(glyph)) throw new Error(`paintPage: "${glyph}" is not one of "${GLYPHS.join('')}".`);
      const centre = MARGIN + CELL_WIDTH * (column + 0.5);
      const fillRectangle = (shape: typeof BAR, ink: number): void => {
        const left = toPixels(centre - shape.width / 2);
        for (let y = toPixels(baseline - shape.top); y < toPixels(baseline - shape.bottom); y++)
          pixels.fill(Math.round(255 * (1 - ink)), y * width + left, y * width + left + toPixels(shape.width));
      };
      const [upperInk, lowerInk] = getGlyphLevels(GLYPHS.indexOf(glyph));
      fillRectangle(BAR, 1);
      fillRectangle(UPPER_PATCH, upperInk);
      fillRectangle(LOWER_PATCH, lowerInk);
    }
  }
  return sharp(pixels, { raw: { width, height, channels: 1 } })
    .toFormat(format, format === 'jpeg' ? { quality: 90 } : {})
    .toBuffer();
}

export const SAMPLE_LINES = [
  'In principio erat uerbum et',
  'uerbum erat ap?d deum et deus',
  'Omnia per ipsum facta sunt',
  'et sine ipso fact?m est nichil',
  'In ipso uita erat et uita erat',
  'lux homin?m et lux in tenebris',
  'Fuit homo missus a deo cui',
  'nomen erat Iohannes. Hic ?enit',
  'in testimonium ut testimonium',
  'perhiberet de l?mine ut omnes',
  'crederent per illum. Non erat',
  'ille lux. Erat lux ?era quae',
];

/** The text that the fake model reads from a page painted with `text`. */
export const getExpectedText = (text: string): string =>
  text.replaceAll(AMBIGUOUS_GLYPH, 'u').replaceAll(FAINT_GLYPH, '');

/** Four lines with two doubtful words. The text repeats after 12 values of `pageIndex`. */
export const getSampleText = (pageIndex = 0): string =>
  [0, 1, 2, 3].map((row) => SAMPLE_LINES[(pageIndex + row) % SAMPLE_LINES.length]).join('\n');

export const paintSamplePage = (pageIndex = 0, options?: PaintOptions): Promise<Buffer> =>
  paintPage(getSampleText(pageIndex), options);
