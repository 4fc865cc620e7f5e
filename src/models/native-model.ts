// Loads a native model: a directory laid out like models/. It needs no Node API, so the browser uses it too.
import type { ConfidenceCalibration } from '../domain/ensemble.ts';
import { NATIVE_INPUT_SHAPE } from '../image/input-tensor.ts';
import { Alphabet } from '../recognition/ctc/alphabet.ts';
import type { Model, Recogniser } from '../recognition/networks/model.ts';
import { createBatchedInference } from './batched-inference.ts';
import { loadLanguageData } from './language-files.ts';
import { type ModelFiles, openCheckedSession, parseModelFile } from './model-files.ts';
import { ALPHABET_FILE, CALIBRATION_FILE, DETECTOR_FILE, LARGE_NETWORK, SMALL_NETWORK } from './native-layout.ts';
import { runOnImage } from './onnx-session.ts';
import { createSessionPerWidth } from './session-per-width.ts';

const GPU_LINES_PER_BATCH = 32;
/** The smallest horizontal scale in the training data of the native networks. */
export const NATIVE_MIN_STRETCH = 0.65;

export async function loadNativeModel(files: ModelFiles): Promise<Model> {
  const alphabet = await parseModelFile(
    files,
    ALPHABET_FILE,
    'a JSON list of characters',
    (bytes) => new Alphabet(parseJson(bytes)),
  );
  const hasLargeNetwork = files.has(LARGE_NETWORK.recogniser);
  const [detector, infer, inferLarge, languageData, calibration] = await Promise.all([
    openCheckedSession(files, DETECTOR_FILE, [1, 1, 64, 64], [1, 8, 32, 32]),
    loadNetwork(files, SMALL_NETWORK.recogniser, alphabet),
    hasLargeNetwork ? loadNetwork(files, LARGE_NETWORK.recogniser, alphabet) : undefined,
    loadLanguageData(files, alphabet),
    parseModelFile(files, CALIBRATION_FILE, 'a calibration', parseCalibration),
  ]);
  return {
    detector: async (image, height, width) => (await runOnImage(detector, image, [1, 1, height, width])).data,
    infer,
    inferLarge,
    linesPerBatch: files.isOnGpu ? GPU_LINES_PER_BATCH : 1,
    minStretch: NATIVE_MIN_STRETCH,
    alphabet,
    ...languageData,
    languageStrength: 1,
    calibration,
  };
}

async function loadNetwork(files: ModelFiles, file: string, { classCount }: Alphabet): Promise<Recogniser['infer']> {
  const checked = await openCheckedSession(files, file, [1, 1, NATIVE_INPUT_SHAPE.height, 64], [1, 16, classCount]);
  const session = files.isSlowToReshape ? createSessionPerWidth(checked, () => files.openSession(file)) : checked;
  return createBatchedInference(session, classCount, files.isOnGpu);
}

const parseJson = <T>(bytes: Uint8Array): T => JSON.parse(new TextDecoder().decode(bytes));

function parseCalibration(bytes: Uint8Array): ConfidenceCalibration {
  const calibration = parseJson<ConfidenceCalibration>(bytes);
  const expectedCount = calibration.signals.length + calibration.hidden.length + 1;
  if (calibration.output.length === expectedCount) return calibration;
  throw new Error(`it has ${calibration.output.length} output weights instead of ${expectedCount}`);
}
