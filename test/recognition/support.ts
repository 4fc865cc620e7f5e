import sharp from 'sharp';
import type { EnsembleCalibration, ReaderConfig } from '../../src/domain/ensemble.ts';
import type { Settings } from '../../src/domain/settings.ts';
import { loadEnsemble } from '../../src/models/load-ensemble.ts';
import { computeErrorRate, readImageWithEnsemble } from '../support/pages.ts';
import { paintPage } from '../support/painted-page.ts';

export const TRUTH = [
  'Non erat ille lux sed ut testimonium',
  'perhiberet de lumine. Erat lux uera',
  'que illuminat omnem hominem uenientem',
  'in hunc mundum. In mundo erat et mundus',
  'per ipsum factus est et mundus eum',
  'non cognouit. In propria uenit et sui',
];

const painted = sharp(await paintPage(TRUTH.join('\n'), { format: 'png' }));
const { width, height } = await painted.metadata();
/** Widened, because the fakes of third-party models cannot read the first line's crop at the painted width. */
export const PICTURE = await painted.resize(Math.round(1.25 * width), height, { fit: 'fill' }).toBuffer();

/** Reads the painted page of `TRUTH`, with three runs unless `settings` says otherwise. */
export async function readWith(readers: ReaderConfig[], settings: Partial<Settings> = {}, fit?: EnsembleCalibration) {
  const page = await readImageWithEnsemble(PICTURE, await loadEnsemble({ readers, fit }), { runs: 3, ...settings });
  return { ...page, texts: page.text.split('\n'), errors: computeErrorRate(page.text, TRUTH.join('\n')) };
}

export const DUBIA = { name: 'dubia' };
