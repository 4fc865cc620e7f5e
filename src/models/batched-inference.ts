// Runs a native recogniser on several crops per call, grouped by input width.
import { computeInputWidth, createInputTensor, NATIVE_INPUT_SHAPE } from '../image/input-tensor.ts';
import { type Frames, toFrames } from '../recognition/ctc/frames.ts';
import type { CropRequest, Recogniser } from '../recognition/networks/model.ts';
import { type OnnxSession, runOnImage } from './onnx-session.ts';

/** On a GPU, input widths are rounded to powers of this ratio, so that crops of different lines share a batch. */
const WIDTH_BUCKET_RATIO = 1.12;
/** Maximum sum of input widths per call. More would exceed a CPU's cache or a small GPU's memory. */
const MAX_BATCH_COLUMNS = { cpu: 4096, gpu: 65_536 };

export function createBatchedInference(session: OnnxSession, classCount: number, isOnGpu = false): Recogniser['infer'] {
  const maxColumns = MAX_BATCH_COLUMNS[isOnGpu ? 'gpu' : 'cpu'];
  return async (requests) => {
    const inputs = requests.map((request, requestIndex) => ({
      requestIndex,
      ...createInputTensor(request.lineImage, isOnGpu ? roundToWidthBucket(request) : request.crop),
    }));
    const frames: Frames[] = [];
    for (const [width, pending] of Map.groupBy(inputs, (input) => input.width)) {
      while (pending.length > 0) {
        const batch = pending.splice(0, Math.max(1, maxColumns / width));
        const ink = batch.length > 1 ? new Float32Array(batch.length * batch[0].ink.length) : batch[0].ink;
        for (const [i, input] of batch.entries()) ink.set(input.ink, i * input.ink.length);
        const { data } = await runOnImage(session, ink, [batch.length, 1, NATIVE_INPUT_SHAPE.height, width]);
        const outputSize = data.length / batch.length;
        for (const [i, { requestIndex }] of batch.entries())
          frames[requestIndex] = toFrames(data.subarray(i * outputSize, (i + 1) * outputSize), classCount);
      }
    }
    return frames;
  };
}

function roundToWidthBucket({ lineImage, crop }: CropRequest): CropRequest['crop'] {
  const width = computeInputWidth(lineImage, crop);
  const bucketWidth = WIDTH_BUCKET_RATIO ** Math.round(Math.log(width) / Math.log(WIDTH_BUCKET_RATIO));
  return { ...crop, stretch: (crop.stretch * bucketWidth) / width };
}
