// PAGE 2009 to 2019, and the extensions of Transkribus: https://github.com/PRImA-Research-Lab/PAGE-XML
import type { Element } from '@xmldom/xmldom';
import type { WordAttributes } from '../../domain/transcript.ts';
import { getBoundingBox, getCorners, type Point } from '../../geometry/box.ts';
import { normalizeText } from '../../text/normalise.ts';
import { type CustomTag, parseCustomAttribute } from './custom-attribute.ts';
import { type Dialect, type ReportOmission, sortByKeys, type TaggedText, type TextTag } from './dialect.ts';
import { getAncestry, getChild, getChildren, getDescendants, getNumber, parsePoints } from './xml-reader.ts';

export function createPageDialect(page: Element, reportOmission: ReportOmission): Dialect {
  const blocks = getDescendants(page, '*').filter(
    (element) => element.localName === 'TextRegion' || getChild(element, 'TextLine'),
  );
  for (const block of blocks) {
    const hasOnlyText = getMainText(block).trim() && getDescendants(block, 'TextLine').length === 0;
    if (hasOnlyText) reportOmission('region with text but no lines');
  }
  return {
    header: {
      width: getNumber(page, 'imageWidth') ?? 0,
      height: getNumber(page, 'imageHeight') ?? 0,
      isInPixels: true,
      imageName: page.getAttribute('imageFilename') ?? undefined,
    },
    blocks: sortBlocks(blocks, getChild(page, 'ReadingOrder')),
    getLines: (block) => sortSiblings(getChildren(block, 'TextLine')),
    getId: (element) => element.getAttribute('id') ?? undefined,
    getType: (element) => getCustomProperty(element, 'structure', 'type') ?? element.getAttribute('type') ?? '',
    getOutline(element) {
      const outline = getPoints(getChild(element, 'Coords'));
      if (outline.length >= 3) return outline;
      const wordPoints = getChildren(element, 'Word').flatMap((word) => getPoints(getChild(word, 'Coords')));
      const points = [...outline, ...wordPoints];
      return points.length >= 2 ? getCorners(getBoundingBox(points)) : [];
    },
    getBaseline: (line) => getPoints(getChild(line, 'Baseline')),
    getText: (line) => readLineText(line, reportOmission),
  };
}

/** Before PAGE 2013, each point is an element. */
function getPoints(element: Element | undefined): Point[] {
  const pairs = getChildren(element, 'Point').map((point) => `${point.getAttribute('x')},${point.getAttribute('y')}`);
  return parsePoints(element?.getAttribute('points') || pairs.join(' '));
}

const getCustomTags = (element: Element): CustomTag[] => parseCustomAttribute(element.getAttribute('custom'));

const getCustomProperty = (element: Element, tagName: string, property: string): string | undefined =>
  getCustomTags(element)
    .find(({ name }) => name === tagName)
    ?.properties.get(property);

/** The element's position among its siblings, from PAGE's `index` or from Transkribus's `readingOrder`. */
function getIndex(element: Element): number | undefined {
  const index = getNumber(element, 'index') ?? Number(getCustomProperty(element, 'readingOrder', 'index'));
  return Number.isNaN(index) ? undefined : index;
}

/** Keeps the file's order unless every element has an index. */
function sortSiblings(elements: Element[]): Element[] {
  const isIndexed = elements.every((element) => getIndex(element) !== undefined);
  return isIndexed ? sortByKeys(elements, (element) => [getIndex(element)]) : elements;
}

/** The region ids of a reading order group, depth first. */
function listRegionIds(group: Element): string[] {
  const members = sortByKeys(getChildren(group), (member) => [getNumber(member, 'index')]);
  const regionId = group.getAttribute('regionRef');
  return [...(regionId ? [regionId] : []), ...members.flatMap(listRegionIds)];
}

/** Blocks that `readingOrder` omits come last. A table's cells are ordered by rows; Transkribus lists them by columns. */
function sortBlocks(blocks: Element[], readingOrder: Element | undefined): Element[] {
  const ranks = new Map((readingOrder ? listRegionIds(readingOrder) : []).map((id, rank) => [id, rank]));
  const getPageChild = (block: Element): Element =>
    getAncestry(block).find(({ parentNode }) => parentNode?.localName === 'Page') ?? block;
  const pageChildren = sortSiblings([...new Set(blocks.map(getPageChild))]);
  const positions = new Map(pageChildren.map((element, position) => [element, position]));
  return sortByKeys(blocks, (block) => {
    const cellRole = getChild(getChild(block, 'Roles'), 'TableCellRole');
    return [
      getAncestry(block)
        .map((element) => ranks.get(element.getAttribute('id') ?? ''))
        .find((rank) => rank !== undefined),
      positions.get(getPageChild(block)),
      getNumber(block, 'row') ?? getNumber(cellRole, 'rowIndex'),
      getNumber(block, 'col') ?? getNumber(cellRole, 'columnIndex'),
    ];
  });
}

/** The schema defines the `TextEquiv` with the lowest `index` as the main text. */
function getMainText(element: Element): string {
  const [main] = sortByKeys(getChildren(element, 'TextEquiv'), (equivalent) => [getNumber(equivalent, 'index') ?? 0]);
  return getChild(main, 'Unicode')?.textContent || getChild(main, 'PlainText')?.textContent || '';
}

/** The line's own text has priority, because editors change it without updating its words. */
function readLineText(line: Element, reportOmission: ReportOmission): TaggedText {
  const readText = (element: Element): TaggedText => {
    for (const _ of getChildren(element, 'TextEquiv').slice(1)) reportOmission('alternative reading');
    const text = getMainText(element) || getChildren(element, 'Glyph').map(getMainText).join('');
    return { text, tags: getTextTags(element, reportOmission) };
  };
  const lineText = readText(line);
  const words = joinWords(sortSiblings(getChildren(line, 'Word')).map(readText));
  if (!lineText.text.trim()) return words;
  if (lineText.tags.length > 0 || words.tags.length === 0) return lineText;
  if (normalizeText(lineText.text) === normalizeText(words.text)) return words;
  for (const { name } of words.tags) reportOmission(`tag "${name}" on a word that differs from its line`);
  return lineText;
}

function joinWords(words: TaggedText[]): TaggedText {
  const joined: TaggedText = { text: '', tags: [] };
  for (const { text, tags } of words) {
    if (joined.text) joined.text += ' ';
    for (const tag of tags) joined.tags.push({ ...tag, offset: tag.offset + joined.text.length });
    joined.text += text;
  }
  return joined;
}

function getTextTags(element: Element, reportOmission: ReportOmission): TextTag[] {
  return getCustomTags(element).flatMap((tag) => {
    const { name, properties } = tag;
    if (!properties.has('offset')) return [];
    const attributes = toWordAttributes(tag);
    if (!attributes) reportOmission(name === 'textStyle' ? 'text style' : `tag "${name}"`);
    const range = { offset: Number(properties.get('offset')), length: Number(properties.get('length')) };
    return attributes ? { name, ...range, ...attributes } : [];
  });
}

/** A plain `unclear` is a doubtful reading, for which Dubia has no mark. */
function toWordAttributes({ name, properties }: CustomTag): WordAttributes | undefined {
  if (name === 'abbrev' && properties.get('expansion')) return { expansion: properties.get('expansion') };
  if (name === 'textStyle' && properties.get('strikethrough') === 'true') return { mark: 'deleted' };
  if (name === 'unclear' && properties.get('reason') === 'illegible') return { mark: 'illegible' };
  return name === 'supplied' ? { mark: 'supplied' } : undefined;
}
