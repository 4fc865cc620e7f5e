import { listSupportedBackends } from 'onnxruntime-node';
import { DEVICES, type Device, FAST_PRESET } from '../domain/ensemble.ts';
import { Fault, getErrorMessage } from '../domain/errors.ts';
import { NATIVE_INPUT_SHAPE } from '../image/input-tensor.ts';
import { maxBy, sum } from '../util/numbers.ts';
import { createSeededRandom } from '../util/random.ts';
import { getPresetDirectory } from './model-directory.ts';
import { SMALL_NETWORK } from './native-layout.ts';
import { EXECUTION_PROVIDERS, openModelFiles } from './node-runtime.ts';
import { runOnImage, type Tensor } from './onnx-session.ts';

const WARM_UP_CALLS = 3;
const TIMED_CALLS = 12;
/** Maximum mean L1 distance per frame from the CPU's probabilities. A larger one indicates a faulty driver. */
const MAX_OUTPUT_DISTANCE = 0.1;

interface DeviceBenchmark {
  device: Device;
  milliseconds: number;
  lastOutput: Tensor;
}

/** Returns the requested device if it works, or for `auto` the fastest device that works. */
export async function selectDevice(requested: Device | 'auto'): Promise<Device> {
  const backends = listSupportedBackends().map(({ name }) => name);
  const available = DEVICES.filter((device) => backends.includes(EXECUTION_PROVIDERS[device]));
  if (requested === 'auto') return findFastestDevice(available);
  if (!available.includes(requested)) {
    const message = `--device ${requested} is not part of ONNX Runtime on this system. It has ${available.join(', ')}.`;
    throw new Fault('usage', message);
  }
  const reference = await benchmarkDevice('cpu', 1);
  try {
    checkOutput(await benchmarkDevice(requested, 1), reference);
  } catch (error) {
    const reason = getErrorMessage((error as Error).cause ?? error).replace(/\s+/g, ' ');
    const advice = 'See docs/deployment.md, or use --device cpu';
    throw new Fault('system', `--device ${requested} does not work here (${reason}). ${advice}.`);
  }
  return requested;
}

async function findFastestDevice(devices: Device[]): Promise<Device> {
  const reference = await benchmarkDevice('cpu', WARM_UP_CALLS + TIMED_CALLS);
  const benchmarks = [reference];
  for (const device of devices.filter((candidate) => candidate !== 'cpu')) {
    try {
      const benchmark = await benchmarkDevice(device, WARM_UP_CALLS + TIMED_CALLS);
      checkOutput(benchmark, reference);
      benchmarks.push(benchmark);
    } catch {
      // A provider can be built in without the hardware or driver that it needs.
    }
  }
  return maxBy(benchmarks, ({ milliseconds }) => -milliseconds).device;
}

function checkOutput({ lastOutput: { data, dims } }: DeviceBenchmark, reference: DeviceBenchmark): void {
  const distance = sum(data.map((probability, i) => Math.abs(probability - reference.lastOutput.data[i]))) / dims[1];
  if (Number.isNaN(distance) || distance >= MAX_OUTPUT_DISTANCE)
    throw new Error(`its output differs from the CPU's by ${distance} per frame; the limit is ${MAX_OUTPUT_DISTANCE}`);
}

/** Runs the small recogniser on inputs of different widths, as on a page. Warm-up calls are not timed. */
async function benchmarkDevice(device: Device, callCount: number): Promise<DeviceBenchmark> {
  const session = await openModelFiles(getPresetDirectory(FAST_PRESET), device).openSession(SMALL_NETWORK.recogniser);
  const random = createSeededRandom('device');
  const outputs: Tensor[] = [];
  let milliseconds = 0;
  for (let call = 0; call < callCount; call++) {
    const width = 568 + 24 * call;
    const ink = Float32Array.from({ length: NATIVE_INPUT_SHAPE.height * width }, () => random() ** 8);
    const startTime = performance.now();
    outputs.push(await runOnImage(session, ink, [1, 1, NATIVE_INPUT_SHAPE.height, width]));
    if (call >= WARM_UP_CALLS) milliseconds += performance.now() - startTime;
  }
  return { device, milliseconds, lastOutput: outputs[callCount - 1] };
}
