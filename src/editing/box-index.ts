import Flatbush from 'flatbush';
import { type Box, getBottom, getRight } from '../geometry/box.ts';

/** Builds a spatial index. The returned function lists, in ascending order, the indexes of the boxes that touch a box. */
export function createBoxIndex(boxes: Box[]): (query: Box) => number[] {
  if (boxes.length === 0) return () => [];
  const tree = new Flatbush(boxes.length);
  for (const box of boxes) tree.add(box.x, box.y, getRight(box), getBottom(box));
  tree.finish();
  return (query) => tree.search(query.x, query.y, getRight(query), getBottom(query)).sort((a, b) => a - b);
}
