import { Fault } from '../domain/errors.ts';
import { DEFAULT_PAGE_PIXELS } from '../domain/limits.ts';
import { getLineText, type LineReading } from '../domain/reading.ts';
import { applyOverrides, DEFAULT_SETTINGS, type Settings } from '../domain/settings.ts';
import { parseSettingsOverrides } from '../domain/settings-schema.ts';
import { decodeImage } from '../image/decode.ts';
import { normalizePolarity } from '../image/polarity.ts';
import { formatPageFlags } from '../messages/page-warnings.ts';
import { loadModel } from '../models/node-runtime.ts';
import { createSingleModelEnsemble } from '../recognition/ensemble/ensemble.ts';
import type { Model } from '../recognition/networks/model.ts';
import { readPage } from '../recognition/read-page.ts';
import { toPublicWord } from './public-word.ts';
import type { Line, Page } from './types.ts';

let bundledModel: Promise<Model> | undefined;

/** Loads once. A failed load is not cached. */
function getBundledModel(): Promise<Model> {
  bundledModel ??= loadModel().catch((error) => {
    bundledModel = undefined;
    throw error;
  });
  return bundledModel;
}

const toPublicLine = (line: LineReading): Line => ({
  text: getLineText(line),
  language: line.language,
  box: line.box,
  words: line.words.map((word) => toPublicWord({ ...word, review: 'unreviewed' })),
});

/**
 * Reads one image with the bundled model, and stores nothing. Inference blocks the calling thread.
 *
 * @param bytes The content of an image file.
 * @param overrides Settings that differ from the defaults. `lines` cannot be `existing`.
 * @returns The page, with boxes in the image's own pixels.
 * @throws {@link Fault} of kind `usage` for an invalid setting, or `input` if the image cannot be decoded.
 * @example
 * ```js
 * const page = await readImage(await readFile('leaf.jpg'), { runs: 10 });
 * for (const region of page.regions) for (const line of region.lines) console.log(line.text);
 * ```
 */
export async function readImage(bytes: Uint8Array, overrides: Partial<Settings> = {}): Promise<Page> {
  if (!(bytes instanceof Uint8Array))
    throw new Fault(
      'usage',
      `bytes: expected a Uint8Array, as readFile returns, but got a value of type ${typeof bytes}.`,
    );
  const settings = applyOverrides(DEFAULT_SETTINGS, parseSettingsOverrides(overrides));
  if (settings.lines === 'existing')
    throw new Fault(
      'usage',
      'lines: "existing" needs an ALTO or PAGE file. Use "detect" or "whole" for an image alone.',
    );
  const { raster, fullSize } = await decodeImage(bytes, 1, { maxPixels: DEFAULT_PAGE_PIXELS });
  const image = normalizePolarity(raster);
  const ensemble = createSingleModelEnsemble(await getBundledModel());
  const { regions, flags } = await readPage({ image, canvas: { id: '', ...fullSize }, settings }, ensemble);
  return {
    ...fullSize,
    regions: regions.map(({ type, box, lines }) => ({ type, box, lines: lines.map(toPublicLine) })),
    warnings: formatPageFlags(flags),
  };
}
