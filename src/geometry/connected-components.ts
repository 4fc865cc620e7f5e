import type { Box, Size } from './box.ts';

export interface ConnectedComponent {
  /** Row-major indices into the map. */
  pixels: number[];
  box: Box;
}

/** The 4-connected components of the pixels at which `map` is positive and `exclusionMap`, if given, is not. */
export function findConnectedComponents(
  { width, height }: Size,
  map: Float32Array,
  exclusionMap?: Float32Array,
): ConnectedComponent[] {
  const unvisited = new Uint8Array(width * height);
  for (let i = 0; i < unvisited.length; i++) if (map[i] > 0 && !(exclusionMap && exclusionMap[i] > 0)) unvisited[i] = 1;
  const components: ConnectedComponent[] = [];
  for (let seed = unvisited.indexOf(1); seed >= 0; seed = unvisited.indexOf(1, seed)) {
    // Also the queue of a breadth-first search.
    const pixels: number[] = [];
    const visitPixel = (pixel: number): void => {
      if (!unvisited[pixel]) return;
      unvisited[pixel] = 0;
      pixels.push(pixel);
    };
    visitPixel(seed);
    const minY = Math.floor(seed / width);
    let minX = width;
    let maxX = 0;
    let lastPixel = seed;
    for (let i = 0; i < pixels.length; i++) {
      const pixel = pixels[i];
      const x = pixel % width;
      minX = Math.min(minX, x);
      maxX = Math.max(maxX, x);
      lastPixel = Math.max(lastPixel, pixel);
      if (x > 0) visitPixel(pixel - 1);
      if (x < width - 1) visitPixel(pixel + 1);
      if (pixel >= width) visitPixel(pixel - width);
      if (pixel + width < unvisited.length) visitPixel(pixel + width);
    }
    const maxY = Math.floor(lastPixel / width);
    components.push({ pixels, box: { x: minX, y: minY, width: maxX - minX + 1, height: maxY - minY + 1 } });
  }
  return components;
}
