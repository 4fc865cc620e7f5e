import type { EnsembleCalibration } from '../../domain/ensemble.ts';
import type { Model } from '../networks/model.ts';
import { createCtcReader } from '../readers/ctc-reader.ts';
import type { Reader } from '../readers/reader.ts';

/** The readers of a page, ready to run. */
export interface Ensemble {
  readers: Reader[];
  /** Detects the lines, and checks their orientation. */
  baseModel: Model;
  calibration?: EnsembleCalibration;
}

export const createSingleModelEnsemble = (model: Model): Ensemble => ({
  readers: [createCtcReader(model)],
  baseModel: model,
});

/** A reader's calibration is valid for its own selection of text only, so several readers need a joint one. */
export const isCalibrated = ({ readers, calibration }: Ensemble): boolean =>
  calibration?.confidence !== undefined || (readers.length === 1 && readers[0].isCalibrated);
