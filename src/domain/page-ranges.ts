import { Fault } from './errors.ts';
import type { SourceDocument } from './source.ts';

/** The numbers of the pages in `ranges`, or of all pages, that have an image to read. */
export function selectPages({ label, canvases }: SourceDocument, ranges?: string): number[] {
  const labels = canvases.map((canvas) => canvas.label);
  const requestedPages = ranges === undefined ? labels.map((_, index) => index + 1) : parsePageRanges(ranges, labels);
  const readablePages = requestedPages.filter((page) => !canvases[page - 1].skip);
  if (readablePages.length > 0) return readablePages;
  const reason = canvases[requestedPages[0] - 1]?.skip ?? 'It has no canvases.';
  throw new Fault('input', `"${label}" has no page that can be read${ranges ? ` among "${ranges}"` : ''}. ${reason}`);
}

/** Gives the spellings of one foliation, such as "f. 013r" and "13R", the same key. */
const normalizeLabel = (label: string): string =>
  label
    .toLowerCase()
    .replace(/^\s*(folio|fol|page|pag|bl|ff|f|p)\b\.?|^\s*(fol|f|p)(?=\d)/, '')
    .replace(/recto|verso/, (side) => side[0])
    .replace(/[^\p{L}\p{N}]/gu, '')
    .replace(/^0+(?=\d)/, '');

/**
 * Parses a list such as "1-10,14", "13r-15v" or "20-". A bare number is a position, from 1; other text is a label.
 * @param labels The label of each page, in order.
 * @returns Distinct page numbers in ascending order.
 */
export function parsePageRanges(ranges: string, labels: string[]): number[] {
  const indexesByLabel = Map.groupBy(labels.keys(), (index) => normalizeLabel(labels[index]));
  const exactLabels = new Set(labels.map((label) => label.trim()));

  const createError = (cause: string): Fault =>
    new Fault(
      'usage',
      `pages: ${cause}. Give positions from 1 to ${labels.length} or labels, as in 1-10,14 or 13r-15v.`,
    );

  const resolvePage = (name: string): number => {
    if (/^\d+$/.test(name)) return Number(name);
    const key = normalizeLabel(name);
    const indexes = key ? indexesByLabel.get(key) : undefined;
    if (!indexes) throw createError(`no page has the label "${name}"`);
    if (indexes.length > 1)
      throw createError(`pages ${indexes[0] + 1} and ${indexes[1] + 1} both have the label "${name}"`);
    return indexes[0] + 1;
  };

  const isSelected = new Uint8Array(labels.length + 1);
  for (const range of ranges
    .split(',')
    .map((text) => text.trim())
    .filter(Boolean)) {
    // A label may contain a dash, as in "1v-2r".
    const isOneLabel = exactLabels.has(range) && !/^[\d\s-]+$/.test(range);
    const bounds = isOneLabel ? [range] : range.split(/[-–]/).map((bound) => bound.trim());
    const [start, end = start] = bounds;
    if (bounds.length > 2 || !start) throw createError(`"${range}" is not a page or a range`);
    const firstPage = resolvePage(start);
    const lastPage = end ? resolvePage(end) : labels.length;
    if (firstPage < 1 || firstPage > labels.length) throw createError(`there is no page ${firstPage}`);
    if (lastPage < firstPage) throw createError(`"${range}" runs backwards`);
    isSelected.fill(1, firstPage, lastPage + 1);
  }
  if (!isSelected.includes(1)) throw createError('the list is empty');
  return [...isSelected.keys()].filter((page) => isSelected[page]);
}
