// ONNX Runtime's CUDA provider plans its convolutions again whenever the input shape changes. That takes a second,
// while the call itself takes 3 ms. So each width gets its own session, which only ever receives one shape.
import { type OnnxSession, runOnImage, type Tensor } from './onnx-session.ts';

/** The sum of input widths per call. Smaller batches are padded with blank images. */
const BATCH_COLUMNS = 8192;

/** Returns a session that is equivalent to `template`. `openSession` creates another session of the same graph. */
export function createSessionPerWidth(template: OnnxSession, openSession: () => Promise<OnnxSession>): OnnxSession {
  const sessions = new Map<number, Promise<OnnxSession>>();
  return {
    ...template,
    async run(inputs) {
      const { data, dims } = inputs[template.inputNames[0]];
      const [imageCount, , height, width] = dims;
      const pendingSession = sessions.get(width) ?? openSession();
      sessions.set(width, pendingSession);
      const session = await pendingSession;
      const batchSize = Math.ceil(BATCH_COLUMNS / width);
      const inputSize = height * width;
      let result: Tensor | undefined;
      for (let start = 0; start < imageCount; start += batchSize) {
        const ink = new Float32Array(batchSize * inputSize);
        ink.set(data.subarray(start * inputSize, (start + batchSize) * inputSize));
        const output = await runOnImage(session, ink, [batchSize, 1, height, width]);
        const outputSize = output.data.length / batchSize;
        result ??= { data: new Float32Array(imageCount * outputSize), dims: output.dims.with(0, imageCount) };
        result.data.set(output.data.subarray(0, (imageCount - start) * outputSize), start * outputSize);
      }
      return result ? { [template.outputNames[0]]: result } : {};
    },
  };
}
