/** With fewer corrected lines, none can be held out for validation. */
export const MIN_FINE_TUNE_LINES = 5;

/** The content of `learned.json`, which `dubia learn` writes beside a model's files. */
export interface FineTuneMetadata {
  /** The label of the document that the model was fine-tuned on. */
  label: string;
  /** A hash of that document's location. */
  source: string;
  /** Hashes of the canvases that it, or its base model, was fine-tuned on. */
  canvases: string[];
  /** Hashes of a sample of its training lines' texts. Models of release 1.0.0 have none. */
  lines?: string[];
  created: string;
}

export interface ValidationResult {
  /** The number of held-out lines. */
  lines: number;
  /** The character error rates in those lines, over the runs and the selected text. */
  before: number;
  after: number;
}

/** The state of a document's most recent fine-tuning. The API publishes these field names. */
export interface FineTuneStatus {
  running: boolean;
  progress?: number;
  report?: FineTuneReport;
  error?: string;
}

/** The API publishes these field names. */
export interface FineTuneReport {
  /** Whether the new model is better than its base, and so was saved. */
  kept: boolean;
  /** The name of the model that was written. */
  name?: string;
  /** The number of lines that people corrected or confirmed. */
  corrected: number;
  /** The number of other lines, on which all runs agree. */
  agreed: number;
  /** Absent if there were too few lines to hold any out. */
  trial?: ValidationResult;
  /** The characters that were added to the model's alphabet. */
  newLetters: string[];
}
