import { expect, it, vi } from 'vitest';
import { computeDetectorMaps, MAP_NAMES } from '../../src/recognition/layout/detector-maps.ts';

it.each([
  [648, 9992],
  [9992, 648],
])('runs the detector on a scroll of %i × %i pixels in windows, and joins their maps', async (width, height) => {
  const pixels = new Uint8Array(width * height);
  for (let index = 0; index < pixels.length; index++) pixels[index] = index % 251;
  // Copies every second pixel of its input to the last map.
  const detector = vi.fn(async (input: Float32Array, inputHeight: number, inputWidth: number) => {
    const output = new Float32Array((MAP_NAMES.length * input.length) / 4);
    let outputIndex = output.length - input.length / 4;
    for (let y = 0; y < inputHeight; y += 2) {
      for (let x = 0; x < inputWidth; x += 2) output[outputIndex++] = input[y * inputWidth + x];
    }
    return output;
  });
  const maps = await computeDetectorMaps({ width, height, pixels }, 1, detector);
  expect(detector).toHaveBeenCalledTimes(2);
  const lastMap = maps[MAP_NAMES[MAP_NAMES.length - 1]];
  let mismatchCount = 0;
  for (let y = 0; y < height / 2; y++) {
    for (let x = 0; x < width / 2; x++) {
      if (Math.round(127.5 * (lastMap[y * maps.width + x] + 1)) !== pixels[2 * y * width + 2 * x]) mismatchCount++;
    }
  }
  expect(mismatchCount).toBe(0);
});
