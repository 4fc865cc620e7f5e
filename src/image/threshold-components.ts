// Splits an image into dark and light connected components, and records which component encloses which.
import { type Box, getBottom, getRight } from '../geometry/box.ts';
import type { GreyImage } from './grey-image.ts';

export interface ThresholdComponent {
  isDark: boolean;
  /** The label of the component that surrounds this one, which is always lower; -1 for the top left component. */
  parent: number;
  pixelCount: number;
  /** The number of pixel edges that it shares with other components. */
  perimeter: number;
  box: Box;
}

/** Labels the 4-connected components on both sides of `threshold`. A label is an index into `components`. */
export function labelThresholdComponents(
  { pixels, width, height }: GreyImage,
  threshold: number,
): { labels: Int32Array; components: ThresholdComponent[] } {
  const labels = new Int32Array(pixels.length).fill(-1);
  const components: ThresholdComponent[] = [];
  const stack = new Int32Array(pixels.length);
  let stackSize = 0;
  const visit = (index: number, component: ThresholdComponent): void => {
    const isDark = pixels[index] <= threshold;
    if (isDark !== component.isDark) component.perimeter++;
    else if (labels[index] < 0) {
      labels[index] = components.length;
      stack[stackSize++] = index;
    }
  };
  for (let start = 0; start < pixels.length; start++) {
    if (labels[start] >= 0) continue;
    const box = { x: start % width, y: Math.floor(start / width), width: 1, height: 1 };
    // In row-major order, the pixel above a component's first pixel lies outside it.
    const parent = labels[box.y > 0 ? start - width : start - 1] ?? -1;
    const component = { isDark: pixels[start] <= threshold, parent, pixelCount: 0, perimeter: 0, box };
    visit(start, component);
    while (stackSize > 0) {
      const index = stack[--stackSize];
      const x = index % width;
      const y = (index - x) / width;
      component.pixelCount++;
      if (x < box.x || x >= getRight(box)) {
        box.width = Math.max(getRight(box), x + 1) - Math.min(box.x, x);
        box.x = Math.min(box.x, x);
      }
      if (y >= getBottom(box)) box.height = y + 1 - box.y;
      if (x > 0) visit(index - 1, component);
      if (x < width - 1) visit(index + 1, component);
      if (y > 0) visit(index - width, component);
      if (y < height - 1) visit(index + width, component);
    }
    components.push(component);
  }
  return { labels, components };
}
