// Access to a model's files that is the same in Node and in the browser, with errors that name the file.
import { Fault, getErrorMessage } from '../domain/errors.ts';
import { type OnnxSession, runOnImage } from './onnx-session.ts';

export interface ModelFiles {
  /** The model name, for error messages. */
  name: string;
  has(file: string): boolean;
  /** Returns a `.br` file decompressed. */
  read(file: string): Promise<Uint8Array>;
  openSession(file: string): Promise<OnnxSession>;
  /** Whether sessions run on a device that is faster with large batches. */
  isOnGpu?: boolean;
  /** Whether a session is slow when its input shape changes between calls. */
  isSlowToReshape?: boolean;
}

const MAX_CAUSE_LENGTH = 300;

const formatCause = (error: unknown): string => getErrorMessage(error).replace(/\s+/g, ' ').slice(0, MAX_CAUSE_LENGTH);

export const createUnusableModelError = (modelName: string, file: string, reason: string, cause?: unknown): Fault =>
  Object.assign(
    new Fault(
      'input',
      `The model "${modelName}" cannot be used. ${file}: ${reason}. Restore its files, or choose another model.`,
    ),
    { cause },
  );

/** Reads `file` and applies `parse`. `expectedContent` describes the file in the error if parsing fails. */
export async function parseModelFile<T>(
  files: Pick<ModelFiles, 'name' | 'read'>,
  file: string,
  expectedContent: string,
  parse: (bytes: Uint8Array) => T | Promise<T>,
): Promise<T> {
  const bytes = await files.read(file);
  try {
    return await parse(bytes);
  } catch (error) {
    if (error instanceof Fault) throw error;
    const reason = `expected ${expectedContent}, but found ${bytes.length} bytes of something else (${formatCause(error)})`;
    throw createUnusableModelError(files.name, file, reason, error);
  }
}

/**
 * Opens a session and checks its output shape on a blank image. A string in `expectedDims` names a dimension of any
 * size. Dimensions of size 1 are ignored, because exporters differ in where they put the batch axis.
 */
export async function openCheckedSession(
  files: ModelFiles,
  file: string,
  inputDims: number[],
  expectedDims: (number | string)[],
): Promise<OnnxSession> {
  const session = await files.openSession(file);
  const blankImage = new Float32Array(inputDims.reduce((size, dim) => size * dim));
  const { dims } = await runOnImage(session, blankImage, inputDims).catch((error) => {
    const reason = `expected it to take an image of [${inputDims.join(', ')}], but it does not (${formatCause(error)})`;
    throw createUnusableModelError(files.name, file, reason);
  });
  const expected = expectedDims.filter((dim) => dim !== 1);
  const actual = dims.filter((dim) => dim !== 1);
  if (actual.length === expected.length && expected.every((dim, i) => typeof dim === 'string' || dim === actual[i]))
    return session;
  const reason = `expected an output of [${expectedDims.join(', ')}], but found [${dims.join(', ')}]`;
  throw createUnusableModelError(files.name, file, reason);
}
