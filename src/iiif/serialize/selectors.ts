import type { FragmentSelector } from '@iiif/parser/presentation-3/types';
import { type Box, formatXywh } from '../../geometry/box.ts';

export function buildFragmentSelector(box: Box): FragmentSelector & { conformsTo: string } {
  return {
    type: 'FragmentSelector',
    conformsTo: 'http://www.w3.org/TR/media-frags/',
    value: `xywh=${formatXywh(box)}`,
  };
}

/** `pathData` is the `d` attribute of one `<path>`. `attributes` is appended to that element verbatim. */
export function buildSvgSelector(pathData: string, attributes = ''): { type: 'SvgSelector'; value: string } {
  return {
    type: 'SvgSelector',
    value: `<svg xmlns='http://www.w3.org/2000/svg'><path d='${pathData}'${attributes}/></svg>`,
  };
}

/** The id of a rectangle of a canvas, as a media fragment. */
export const buildRegionId = (canvasId: string, box: Box): string => `${canvasId}#xywh=${formatXywh(box)}`;
