// Renders the heatmap as one SVG element. Mirador would parse each annotation's SVG again on every frame.
import type { Size } from '../../src/geometry/box.ts';

const SVG_NAMESPACE = 'http://www.w3.org/2000/svg';

interface ViewerAnnotation {
  target: string | { selector: { type: string; value: string }[] };
}

/** An annotation page of the viewer face. */
export interface HeatmapPage {
  id: string;
  items: ViewerAnnotation[];
}

const getSvgSelector = ({ target }: ViewerAnnotation): string | undefined =>
  typeof target === 'string' ? undefined : target.selector.find(({ type }) => type === 'SvgSelector')?.value;

/** An element that shows the page's SVG selectors, and stretches a canvas of `canvasSize` over its own box. */
export function renderHeatmap({ items }: HeatmapPage, canvasSize: Size): HTMLElement {
  const markup = `<g xmlns="${SVG_NAMESPACE}">${items.map((item) => getSvgSelector(item) ?? '').join('')}</g>`;
  const svg = document.createElementNS(SVG_NAMESPACE, 'svg');
  svg.setAttribute('viewBox', `0 0 ${canvasSize.width} ${canvasSize.height}`);
  svg.setAttribute('preserveAspectRatio', 'none');
  svg.append(...new DOMParser().parseFromString(markup, 'image/svg+xml').querySelectorAll('path'));
  const container = Object.assign(document.createElement('div'), { className: 'heatmap', ariaHidden: 'true' });
  container.append(svg);
  return container;
}

/** The lines and notes of the page, for Mirador's annotation panel. */
export const listPlainAnnotations = ({ items }: HeatmapPage): ViewerAnnotation[] =>
  items.filter((item) => getSvgSelector(item) === undefined);
