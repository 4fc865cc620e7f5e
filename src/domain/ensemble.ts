/** How much of a page a vision-language model is shown at once. */
export const PROMPT_SCOPES = ['page', 'region', 'line'] as const;
export type PromptScope = (typeof PROMPT_SCOPES)[number];

export const BUNDLED_MODEL = 'dubia';
/** The bundled model without its large network. */
export const FAST_PRESET = 'dubia-fast';
/** The names of the bundled models, the default first. */
export const PRESETS = [BUNDLED_MODEL, FAST_PRESET];

/** One reader, as it is stored with a queued page. It holds no secret. */
export interface ReaderConfig {
  name: string;
  /** Its directory or descriptor file, unless it ships with Dubia. */
  path?: string;
  /** These three are for a vision-language model. The prompt is the path of a file. */
  endpoint?: string;
  prompt?: string;
  scope?: PromptScope;
}

export const DEFAULT_READERS: ReaderConfig[] = [{ name: BUNDLED_MODEL }];

export const getEnsembleName = (readers: ReaderConfig[]): string => readers.map(({ name }) => name).join('+');

/** A one-hidden-layer network from a word's features to the probability that it is right. */
export interface ConfidenceCalibration {
  /** The names of its inputs, in order. */
  signals: string[];
  /** One row for each hidden unit: a weight for each feature, then the bias. */
  hidden: number[][];
  /** A weight for each feature, then for each hidden unit, then the bias. */
  output: number[];
}

/** What `dubia calibrate` fits for one set of readers. */
export interface EnsembleCalibration {
  /** For each scorer of a line's candidates, a multiplier of its default weight. */
  selection: Record<string, number>;
  confidence?: ConfidenceCalibration;
}

/** The readers that read a page together. */
export interface EnsembleConfig {
  readers: ReaderConfig[];
  fit?: EnsembleCalibration;
}

export const DEVICES = ['cpu', 'cuda', 'directml', 'coreml', 'webgpu'] as const;
export type Device = (typeof DEVICES)[number];
