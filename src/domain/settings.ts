import type { Box } from '../geometry/box.ts';
import type { EnsembleConfig } from './ensemble.ts';

export const SELECTION_METHODS = ['best', 'medoid'] as const;
export const LINE_SOURCES = ['detect', 'existing', 'whole'] as const;

/** Everything except the model that determines a page's reading. settings-schema.ts validates it. */
export interface Settings {
  /** The number of readings of each line, from 1 to 50. Default: 5. */
  runs: number;
  /** The sampling temperature of each reading, from 0 to 2. Default: 0.7. */
  temperature: number;
  /** The same seed gives the same result. Default: 0. */
  seed: number;
  /** Publish the highest-scoring text (`best`, the default) or the run closest to the others (`medoid`). */
  select: (typeof SELECTION_METHODS)[number];
  /** Detect lines (the default), take the `existing` ones of ALTO or PAGE, or take the `whole` image as one line. */
  lines: (typeof LINE_SOURCES)[number];
  /** Read only this part of each canvas, in canvas units. */
  rectangle?: Box;
  /** The language of the text, as a BCP 47 tag such as `de` or `la`. By default, it is detected on each page. */
  language?: string;
}

/** The settings that a caller gave. An undefined one is not given. */
export interface SettingsOverrides extends Partial<Omit<Settings, 'rectangle' | 'language'>> {
  /** Read only this part of each canvas, in canvas units. `null` removes the rectangle that a page has stored. */
  rectangle?: Box | null;
  /** The language of the text, as a BCP 47 tag. `null` removes the language that a page has stored, so it is detected. */
  language?: string | null;
}

export const DEFAULT_SETTINGS: Settings = { runs: 5, temperature: 0.7, seed: 0, select: 'best', lines: 'detect' };

/** `base` with the given settings replaced. The result has no key whose value is undefined or null. */
export function applyOverrides(base: Settings, overrides: SettingsOverrides = {}): Settings {
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  const merged = Object.entries({ ...base, ...Object.fromEntries(given) });
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined && value !== null)) as unknown as Settings;
}

/** The models and settings with which a page is read. It is stored as JSON in `canvases.job`. */
export interface ReadingConfig extends EnsembleConfig {
  modelHash: string;
  settings: Settings;
}

export const EXPORT_FORMATS = ['alto', 'page', 'transkribus', 'tei', 'text', 'csv', 'json', 'truth', 'site'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];
