/** The fraction of a bit by which samples may exceed a power of two, for example through resampling overshoot. */
const OVERSHOOT_BITS = 0.1;

/** The sample values that are mapped to black and to white. */
export interface SampleRange {
  black: number;
  white: number;
}

/**
 * Estimates the nominal range of samples whose container does not define it: 12-bit values in a 16-bit file, or floats
 * from 0 to 1, to 255 or to 65,535. White is the next power of two, which preserves the image's tones.
 */
export function estimateSampleRange(samples: ArrayLike<number>): SampleRange {
  let min = 0;
  let max = 0;
  for (let index = 0; index < samples.length; index++) {
    const sample = samples[index];
    if (!Number.isFinite(sample)) continue;
    if (sample < min) min = sample;
    if (sample > max) max = sample;
  }
  return { black: min, white: max > 0 ? 2 ** Math.ceil(Math.log2(max) - OVERSHOOT_BITS) : 1 };
}
