import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Box, formatXywh, getBottom, getRight, padBox, unionBoxes } from '../../src/geometry/box.ts';
import { type Rotation, rotateBox } from '../../src/geometry/rotation.ts';
import { appendQuery, DOCUMENT_API, SHELL } from '../api/client.ts';
import { connection } from '../api/connection.ts';
import { type Annotation, getBox } from '../api/types.ts';
import { useObservable } from './observable.ts';

/** A box on a page, and the rotation of the writing in it. */
export interface CropRegion {
  page: number;
  box: Box;
  rotation: Rotation;
}

/** The union of the boxes of `items`, padded for ascenders and descenders. */
export function getCropRegion(items: Annotation[]): CropRegion {
  const { turn: rotation = 0, canvasNumber: page } = items[0];
  const { height } = rotateBox(getBox(items[0]), rotation);
  const uprightBox = padBox(
    rotateBox(unionBoxes(items.map(getBox)), -rotation),
    Math.round(0.4 * height),
    Math.round(0.3 * height),
  );
  const box = rotateBox(uprightBox, rotation);
  const [x, y] = [Math.max(0, box.x), Math.max(0, box.y)];
  return { page, rotation, box: { x, y, width: getRight(box) - x, height: getBottom(box) - y } };
}

export const buildCropUrl = ({ page, box, rotation }: CropRegion): string =>
  SHELL.root +
  appendQuery(`${DOCUMENT_API}/canvases/${page}/image`, {
    rectangle: formatXywh(box),
    width: 1400,
    height: 280,
    turn: rotation,
  });

export function CropImage({ region, alt, lazy }: { region: CropRegion; alt: string; lazy?: boolean }): JSX.Element {
  const url = buildCropUrl(region);
  const [failedUrl, setFailedUrl] = useState<string>();
  const { reconnectCount } = useObservable(connection);
  useEffect(() => setFailedUrl(undefined), [reconnectCount]);
  if (failedUrl === url) return <span class="empty">The image could not be loaded.</span>;
  // The key replaces the element, which would otherwise show the previous image while this one loads.
  return (
    <img
      key={url}
      class="crop"
      src={url}
      alt={alt}
      loading={lazy ? 'lazy' : 'eager'}
      onError={() => setFailedUrl(url)}
    />
  );
}
