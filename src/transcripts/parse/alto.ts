// ALTO 1 to 4.4: https://www.loc.gov/standards/alto/
import type { Element } from '@xmldom/xmldom';
import { MARKS } from '../../domain/annotation.ts';
import {
  type Box,
  computeOverlapX,
  getBottom,
  getCorners,
  getRight,
  isKnownSize,
  type Point,
  type Size,
  unionBoxes,
} from '../../geometry/box.ts';
import { type Dialect, type ReportOmission, sortByKeys, type TaggedText, type TextTag } from './dialect.ts';
import { getAncestry, getChild, getChildren, getDescendants, getNumber, parsePoints } from './xml-reader.ts';

const MARGINS = ['TopMargin', 'LeftMargin', 'RightMargin', 'BottomMargin'];
/** The other kinds of tag, `NamedEntityTag` and `RoleTag`, describe content. */
const LAYOUT_TAGS = ['OtherTag', 'LayoutTag', 'StructureTag'];
/** A wider gap between two strings is a space even without `SP`. In string heights. */
const MAX_GAP_IN_WORD = 0.3;
const ENDS_WITH_HYPHEN = /[\p{Pd}=¬\u00ad]$/u;

type GetTags = (element: Element) => { kind: string; label: string }[];

export function createAltoDialect(root: Element, page: Element, reportOmission: ReportOmission): Dialect {
  const getTags = createTagResolver(root);
  const hasSpaces = getDescendants(page, 'SP').length > 0;
  const description = getChild(root, 'Description');
  const unit = getChild(description, 'MeasurementUnit')?.textContent?.trim().toLowerCase();
  const blocks = getDescendants(page, 'TextBlock');
  const ranks = getReadingOrderRanks(root, blocks);
  const getRank = (element: Element): number | undefined => ranks.get(element.getAttribute('ID'));
  const getLabel = (element: Element): string =>
    getTags(element)
      .filter(({ kind }) => LAYOUT_TAGS.includes(kind))
      .map(({ label }) => label)
      .join(' ');
  return {
    header: {
      ...getPageSize(page),
      isInPixels: unit !== 'mm10' && unit !== 'inch1200',
      imageName: getChild(getChild(description, 'sourceImageInformation'), 'fileName')?.textContent ?? undefined,
    },
    blocks: sortByKeys(blocks, (block) => [
      [...getAncestry(block), ...getChildren(block)].map(getRank).find((rank) => rank !== undefined),
    ]),
    getLines: (block) => sortByKeys(getChildren(block, 'TextLine'), (line) => [getRank(line)]),
    getId: (element) => element.getAttribute('ID') ?? undefined,
    getType(element) {
      if (element.localName === 'TextLine') return getLabel(element);
      const ancestry = getAncestry(element);
      const margin = ancestry.find(({ localName }) => MARGINS.includes(localName ?? ''));
      return ancestry.map(getLabel).find(Boolean) ?? margin?.localName ?? '';
    },
    getOutline,
    // Before ALTO 4.2, BASELINE is one y coordinate. That gives no point, and the outline is used instead.
    getBaseline: (line) => parsePoints(line.getAttribute('BASELINE')),
    getText(line) {
      for (const { kind, label } of getTags(line)) if (!LAYOUT_TAGS.includes(kind)) reportOmission(`tag "${label}"`);
      return joinStrings(line, hasSpaces, (string) => getStringTags(string, getTags, reportOmission));
    },
  };
}

function createTagResolver(root: Element): GetTags {
  const tagsById = new Map(
    getChildren(getChild(root, 'Tags')).map((tag) => [
      tag.getAttribute('ID'),
      { kind: tag.localName ?? '', label: tag.getAttribute('LABEL') ?? '' },
    ]),
  );
  return (element) => getIdList(element, 'TAGREFS').flatMap((id) => tagsById.get(id) ?? []);
}

const getIdList = (element: Element, attribute: string): string[] =>
  element.getAttribute(attribute)?.match(/\S+/g) ?? [];

/** The position of each id in `ReadingOrder` (ALTO 4.3) or, without one, in the chains of `IDNEXT`. */
function getReadingOrderRanks(root: Element, blocks: Element[]): Map<string | null, number> {
  const readingOrder = getChild(root, 'ReadingOrder');
  const ids = readingOrder
    ? getDescendants(readingOrder, '*').flatMap((reference) => getIdList(reference, 'REF'))
    : followNextIds(blocks);
  return new Map([...new Set(ids)].map((id, rank) => [id, rank]));
}

function followNextIds(blocks: Element[]): string[] {
  const nextIds = new Map(blocks.map((block) => [block.getAttribute('ID'), block.getAttribute('IDNEXT')]));
  const successors = new Set(nextIds.values());
  const ordered = new Set<string>();
  for (const start of nextIds.keys().filter((id) => !successors.has(id))) {
    for (let id: typeof start | undefined = start; id && !ordered.has(id); id = nextIds.get(id)) ordered.add(id);
  }
  return [...ordered];
}

/** The page's size is optional. The print space and the margins together cover the page. */
function getPageSize(page: Element): Size {
  const width = getNumber(page, 'WIDTH') ?? 0;
  const height = getNumber(page, 'HEIGHT') ?? 0;
  if (isKnownSize({ width, height })) return { width, height };
  const extent = unionBoxes(getChildren(page, 'PrintSpace', ...MARGINS).flatMap((space) => getBox(space) ?? []));
  const isWholePage = extent.x === 0 && extent.y === 0;
  return isWholePage ? { width: getRight(extent), height: getBottom(extent) } : { width: 0, height: 0 };
}

function getBox(element: Element): Box | undefined {
  const [x, y, width, height] = ['HPOS', 'VPOS', 'WIDTH', 'HEIGHT'].map((name) => getNumber(element, name));
  return x !== undefined && y !== undefined && width && height ? { x, y, width, height } : undefined;
}

function getOutline(element: Element): Point[] {
  const polygon = parsePoints(getChild(getChild(element, 'Shape'), 'Polygon')?.getAttribute('POINTS'));
  if (polygon.length >= 3) return polygon;
  const declaredBox = getBox(element);
  const boxes = declaredBox ? [declaredBox] : getChildren(element, 'String').flatMap((string) => getBox(string) ?? []);
  return boxes.length > 0 ? getCorners(unionBoxes(boxes)) : [];
}

type StringTag = Omit<TextTag, 'offset' | 'length'>;

/** If the file has `SP` elements (`hasSpaces`), adjacent strings are parts of one word, as at a change of font. */
function joinStrings(line: Element, hasSpaces: boolean, getTags: (string: Element) => StringTag[]): TaggedText {
  let text = '';
  const tags: TextTag[] = [];
  const parts = getChildren(line, 'String', 'SP', 'HYP');
  for (const [i, part] of parts.entries()) {
    const content = part.getAttribute('CONTENT') ?? '';
    if (part.localName === 'HYP') text = appendHyphen(text.trimEnd(), content);
    if (part.localName !== 'String') continue;
    const previous = parts[i - 1];
    const continuesWord = hasSpaces && previous?.localName !== 'SP' && !(previous && hasGap(previous, part));
    if (text && !continuesWord) text += ' ';
    tags.push(...getTags(part).map((tag) => ({ ...tag, offset: text.length, length: content.length })));
    text += content;
  }
  return { text, tags };
}

function hasGap(first: Element, second: Element): boolean {
  const [a, b] = [first, second].map(getBox);
  return a !== undefined && b !== undefined && -computeOverlapX(a, b) > MAX_GAP_IN_WORD * Math.max(a.height, b.height);
}

/** `HYP` may repeat the string's own hyphen. Its content may be a soft hyphen, ABBYY's `¬`, a code such as 173, or empty. */
function appendHyphen(text: string, content: string): string {
  if (ENDS_WITH_HYPHEN.test(text.slice(-1))) return text;
  return text + (/^[\p{Pd}=]$/u.test(content) ? content : '-');
}

function getStringTags(string: Element, getTags: GetTags, reportOmission: ReportOmission): StringTag[] {
  const tags: StringTag[] = [];
  for (const { label } of getTags(string)) {
    const mark = MARKS.find((name) => name === label);
    if (mark) tags.push({ name: label, mark });
    else reportOmission(`tag "${label}"`);
  }
  for (const style of getIdList(string, 'STYLE')) {
    if (style === 'strikethrough') tags.push({ name: style, mark: 'deleted' });
    else reportOmission('text style');
  }
  const expansion = string.getAttribute('SUBS_CONTENT');
  if (expansion && string.getAttribute('SUBS_TYPE') === 'Abbreviation') tags.push({ name: 'Abbreviation', expansion });
  for (const _ of getChildren(string, 'ALTERNATIVE')) reportOmission('alternative reading');
  return tags;
}
