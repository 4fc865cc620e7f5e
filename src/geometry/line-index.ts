import Flatbush from 'flatbush';
import { type Box, getBottom, getBoundingBox, getRight, padBox } from './box.ts';
import type { LineShape } from './polyline.ts';

/** Returns a function that gives the ascending indices of the `lines` whose baselines may be within their height of a box. */
export function createLineIndex(lines: LineShape[]): (box: Box) => number[] {
  if (lines.length === 0) return () => [];
  const index = new Flatbush(lines.length);
  for (const { baseline, height } of lines) {
    const box = padBox(getBoundingBox(baseline), height, height);
    index.add(box.x, box.y, getRight(box), getBottom(box));
  }
  index.finish();
  return (box) => index.search(box.x, box.y, getRight(box), getBottom(box)).sort((a, b) => a - b);
}
