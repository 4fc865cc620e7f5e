// The file names of a native model directory, such as models/ or the output of `dubia learn`.
import { LANGUAGE_FILES, LANGUAGE_SET_FILES } from './language-files.ts';

/** The files of one recognition network. */
export interface NetworkFiles {
  recogniser: string;
  /** The graphs with which `dubia learn` trains it: frozen lower layers, forward pass and backward pass. */
  learner: [front: string, forward: string, backward: string];
}

const getNetworkFiles = (prefix: string): NetworkFiles => ({
  recogniser: `${prefix}recogniser.onnx`,
  learner: [`${prefix}learner-front.onnx`, `${prefix}learner-forward.onnx`, `${prefix}learner-backward.onnx`],
});

const LARGE_PREFIX = 'large-';

export const SMALL_NETWORK = getNetworkFiles('');
/** Optional. It has the input, stride and alphabet of the small network. */
export const LARGE_NETWORK = getNetworkFiles(LARGE_PREFIX);

export const DETECTOR_FILE = 'detector.onnx';
export const ALPHABET_FILE = 'alphabet.json';
export const CALIBRATION_FILE = 'calibration.json';
/** Replaces `CALIBRATION_FILE` when a directory that has a large network is used without it. */
export const FAST_CALIBRATION_FILE = 'calibration-fast.json';

/** Every native model has these. Their order is part of the model identity, which names stored calibrations. */
export const NATIVE_MODEL_FILES = [
  DETECTOR_FILE,
  SMALL_NETWORK.recogniser,
  ALPHABET_FILE,
  ...LANGUAGE_FILES,
  CALIBRATION_FILE,
];

/** Files that change the reading where they are present. */
export const OPTIONAL_READING_FILES = [LARGE_NETWORK.recogniser, ...LANGUAGE_SET_FILES];

/** For each quantized graph, the float graph that runs its weights on a GPU. */
export const FLOAT_GRAPH_FILES = new Map(
  [DETECTOR_FILE, SMALL_NETWORK.recogniser, LARGE_NETWORK.recogniser].map((file) => [
    file,
    file.replace(/\.onnx$/, '-float.onnx'),
  ]),
);

export const ALL_NATIVE_MODEL_FILES = [
  ...NATIVE_MODEL_FILES,
  ...OPTIONAL_READING_FILES,
  FAST_CALIBRATION_FILE,
  ...SMALL_NETWORK.learner,
  ...LARGE_NETWORK.learner,
  ...FLOAT_GRAPH_FILES.values(),
];

/** Whether `file` belongs only to a model that has two networks. */
export const requiresLargeNetwork = (file: string): boolean =>
  file.startsWith(LARGE_PREFIX) || file === FAST_CALIBRATION_FILE;
