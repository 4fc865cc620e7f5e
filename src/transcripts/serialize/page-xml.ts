import { type AnnotationNode, buildAnnotationTree, type Mark } from '../../domain/annotation.ts';
import { getCorners } from '../../geometry/box.ts';
import { formatPoints } from '../../geometry/polyline.ts';
import { VERSION } from '../../util/assets.ts';
import { formatVersionStamp } from '../version-stamp.ts';
import { createPixelScaler, type ExportedPage, listConfidenceWarnings, ZONE_NAMES } from './exported-document.ts';
import { buildElement, buildSchemaAttributes, buildTextElement, XML_DECLARATION } from './xml-writer.ts';

type TranskribusTag = [name: string, properties: string];

const MARK_TAGS: Record<Mark, TranskribusTag> = {
  illegible: ['unclear', 'reason:illegible;'],
  deleted: ['textStyle', 'strikethrough:true;'],
  supplied: ['supplied', ''],
};

/** Transkribus supports PAGE only up to 2013. The two versions differ here only in their namespace. */
export function serializePageXml(page: ExportedPage, schemaYear: '2013' | '2019'): string {
  const namespace = `http://schema.primaresearch.org/PAGE/gts/pagecontent/${schemaYear}-07-15`;
  const scaler = createPixelScaler(page);
  const buildNode = (name: string, node: AnnotationNode, index: number, tags: string[], children: string[]): string => {
    const outline = node.outline ? scaler.scalePoints(node.outline) : getCorners(scaler.scaleBox(node.box));
    const custom = [`readingOrder {index:${index};}`, ...tags].join(' ');
    return buildElement(name, { id: `${name}_${node.id}`, custom }, [
      buildElement('Coords', { points: formatPoints(outline) }),
      ...children,
      // Only one, because eScriptorium would concatenate a word's alternatives into the line's text.
      buildElement('TextEquiv', { conf: node.confidence }, buildTextElement('Unicode', node.text)),
    ]);
  };
  const buildLine = (line: AnnotationNode, index: number): string =>
    buildNode('TextLine', line, index, formatTextTags(line.parts), [
      buildElement('Baseline', { points: formatPoints(scaler.scalePoints(line.baseline ?? [])) }),
      ...line.parts.map((word, i) => buildNode('Word', word, i, formatTextTags([word]), [])),
    ]);
  const buildRegion = (region: AnnotationNode, index: number): string => {
    const structure = `structure {type:${ZONE_NAMES[region.regionType ?? 'main']};}`;
    return buildNode('TextRegion', region, index, [structure], region.parts.map(buildLine));
  };
  const regions = buildAnnotationTree(page.annotations);
  const { name: imageFilename, width: imageWidth, height: imageHeight } = page.image;
  return `${XML_DECLARATION}${buildElement('PcGts', buildSchemaAttributes(namespace, `${namespace}/pagecontent.xsd`), [
    buildMetadata(page),
    buildElement('Page', { imageFilename, imageWidth, imageHeight }, [
      ...(regions.length > 0 ? [buildReadingOrder(regions)] : []),
      ...regions.map(buildRegion),
    ]),
  ])}\n`;
}

function buildMetadata(page: ExportedPage): string {
  const lastModified = page.annotations.reduce((latest, { modified }) => Math.max(latest, modified.getTime()), 0);
  const lastChange = new Date(lastModified || Date.now());
  const comments = [...listConfidenceWarnings(page), ...(page.version ? [formatVersionStamp(page.version)] : [])];
  return buildElement('Metadata', {}, [
    buildTextElement('Creator', `Dubia ${VERSION}`),
    buildTextElement('Created', (page.annotations[0]?.created ?? lastChange).toISOString()),
    buildTextElement('LastChange', lastChange.toISOString()),
    ...(comments.length > 0 ? [buildTextElement('Comments', comments.join(' '))] : []),
  ]);
}

function buildReadingOrder(regions: AnnotationNode[]): string {
  const references = regions.map(({ id }, index) =>
    buildElement('RegionRefIndexed', { index, regionRef: `TextRegion_${id}` }),
  );
  return buildElement('ReadingOrder', {}, buildElement('OrderedGroup', { id: 'order' }, references));
}

/** The marks and expansions of `words`, with offsets into their texts joined by spaces. */
function formatTextTags(words: AnnotationNode[]): string[] {
  const formattedTags: string[] = [];
  let offset = 0;
  for (const { text, mark, expansion } of words) {
    const tags: TranskribusTag[] = mark ? [MARK_TAGS[mark]] : [];
    if (expansion) tags.push(['abbrev', `expansion:${escapePropertyValue(expansion)};`]);
    for (const [name, properties] of tags)
      formattedTags.push(`${name} {offset:${offset}; length:${text.length}; ${properties}}`);
    offset += text.length + 1;
  }
  return formattedTags;
}

const escapePropertyValue = (value: string): string =>
  value.replace(/[\\{}:; ]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
