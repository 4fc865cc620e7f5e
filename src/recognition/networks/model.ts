// What recognition needs from a model. `models/` implements these interfaces, so that recognition needs no runtime.
import type { ConfidenceCalibration } from '../../domain/ensemble.ts';
import type { GreyImage } from '../../image/grey-image.ts';
import type { CropAugmentation } from '../../image/input-tensor.ts';
import type { Alphabet } from '../ctc/alphabet.ts';
import type { Frames } from '../ctc/frames.ts';
import type { LanguageData } from '../language/language-data.ts';

/** Maps a grey image of shape [height, width] to the detector's maps, of shape [8, height / 2, width / 2]. */
export type DetectorNetwork = (image: Float32Array, height: number, width: number) => Promise<Float32Array>;

export interface ModelIdentity {
  name: string;
  /** SHA-256 over all of the model's files. */
  hash: string;
}

export interface CropRequest {
  lineImage: GreyImage;
  crop: CropAugmentation;
}

/** A CTC network, with the language data for decoding its output. */
export interface Recogniser extends LanguageData {
  /** Returns the frames of each request. They span the same columns of the line image for every crop. */
  infer(requests: CropRequest[]): Promise<Frames[]>;
  /** The same for a second, larger network with the same alphabet, if the model has one. */
  inferLarge?(requests: CropRequest[]): Promise<Frames[]>;
  /** The number of lines that are worth batching in one call of `infer`. */
  linesPerBatch: number;
  /** The smallest horizontal stretch that the network was trained with. */
  minStretch: number;
  alphabet: Alphabet;

  /** A factor on the language model's default weight. */
  languageStrength: number;
  calibration?: ConfidenceCalibration;
}

/** A bundled model, or one that was fine-tuned from it. */
export interface Model extends Recogniser {
  detector: DetectorNetwork;
  calibration: ConfidenceCalibration;
}

export interface ChatRequest {
  image: GreyImage;
  seed: number;
  temperature: number;
  /** A longer response is assumed to be looping, and is truncated. */
  maxCharacters: number;
}

export interface ChatResponse {
  text: string;
  /** One for each UTF-16 unit of `text`, if the endpoint provides them. */
  logProbabilities?: number[];
  /** False if the response was truncated. */
  isComplete: boolean;
}

/** Asks a vision-language model to transcribe an image. */
export type ChatClient = (request: ChatRequest) => Promise<ChatResponse>;
