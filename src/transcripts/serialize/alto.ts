import { type AnnotationNode, buildAnnotationTree, MARKS } from '../../domain/annotation.ts';
import {
  type Box,
  computeOverlapX,
  computeOverlapY,
  getBottom,
  getRight,
  type Point,
  unionBoxes,
} from '../../geometry/box.ts';
import { VERSION } from '../../util/assets.ts';
import { formatVersionStamp } from '../version-stamp.ts';
import {
  createPixelScaler,
  type ExportedPage,
  isVerified,
  listAlternatives,
  listConfidenceWarnings,
  type PixelScaler,
  ZONE_NAMES,
} from './exported-document.ts';
import {
  buildElement,
  buildSchemaAttributes,
  buildTextElement,
  XML_DECLARATION,
  type XmlAttributes,
} from './xml-writer.ts';

/** eScriptorium accepts only the schema versions that it knows. */
const SCHEMA_ATTRIBUTES = buildSchemaAttributes(
  'http://www.loc.gov/standards/alto/ns-v4#',
  'http://www.loc.gov/standards/alto/v4/alto-4-2.xsd',
);

/** eScriptorium splits points at spaces only. */
const formatSpacedPoints = (points: Point[]): string => points.flat().join(' ');

const toPosition = ({ x, y, width, height }: Box): XmlAttributes => ({
  HPOS: x,
  VPOS: y,
  WIDTH: width,
  HEIGHT: height,
});

export function serializeAlto(page: ExportedPage): string {
  const scaler = createPixelScaler(page);
  const blocks = buildAnnotationTree(page.annotations).map((region) =>
    buildElement(
      'TextBlock',
      { ID: `region_${region.id}`, ...toPosition(scaler.scaleBox(region.box)), TAGREFS: region.regionType },
      region.parts.map((line) => buildTextLine(line, scaler)),
    ),
  );
  const tags = [...Object.entries(ZONE_NAMES), ...MARKS.map((mark) => [mark, mark])];
  const size = { WIDTH: page.image.width, HEIGHT: page.image.height };
  const printSpace = buildElement('PrintSpace', { HPOS: 0, VPOS: 0, ...size }, blocks);
  return `${XML_DECLARATION}${buildElement('alto', SCHEMA_ATTRIBUTES, [
    buildDescription(page),
    buildElement(
      'Tags',
      {},
      tags.map(([ID, LABEL]) => buildElement('OtherTag', { ID, LABEL })),
    ),
    buildElement('Layout', {}, [
      buildElement('Page', { ID: `page_${page.page}`, PHYSICAL_IMG_NR: page.page, ...size }, [printSpace]),
    ]),
  ])}\n`;
}

function buildDescription(page: ExportedPage): string {
  const software = buildTextElement('softwareName', 'Dubia') + buildTextElement('softwareVersion', VERSION);
  return buildElement('Description', {}, [
    buildTextElement('MeasurementUnit', 'pixel'),
    buildElement('sourceImageInformation', {}, buildTextElement('fileName', page.image.name)),
    buildElement('Processing', { ID: 'dubia' }, [
      ...listConfidenceWarnings(page).map((text) => buildTextElement('processingStepDescription', text)),
      ...(page.version ? [buildTextElement('processingStepSettings', formatVersionStamp(page.version))] : []),
      buildElement('processingSoftware', {}, software),
    ]),
  ]);
}

function buildTextLine(line: AnnotationNode, scaler: PixelScaler): string {
  const position = toPosition(scaler.scaleBox(line.box));
  const boxes = line.parts.map((word) => scaler.scaleBox(word.box));
  const strings = line.parts.map((word, i) => {
    const space = i > 0 ? buildElement('SP', toPosition(getGapBox(boxes[i - 1], boxes[i], line))) : '';
    return space + buildString(word, boxes[i]);
  });
  const attributes = {
    ID: `line_${line.id}`,
    ...position,
    BASELINE: formatSpacedPoints(scaler.scalePoints(line.baseline ?? [])),
    CS: (strings.length > 0 && isVerified(line)) || undefined,
  };
  const polygon = buildElement('Polygon', { POINTS: formatSpacedPoints(scaler.scalePoints(line.outline ?? [])) });
  // The schema requires a String in every line.
  const content = strings.length > 0 ? strings : [buildElement('String', { ...position, CONTENT: '' })];
  return buildElement('TextLine', attributes, [buildElement('Shape', {}, polygon), ...content]);
}

/** The space between two words, in either direction of writing. Text overlays drop a space of size 0. */
function getGapBox(a: Box, b: Box, { turn = 0 }: AnnotationNode): Box {
  const union = unionBoxes([a, b]);
  return turn % 180 === 0
    ? { ...union, x: Math.min(getRight(a), getRight(b)), width: Math.max(1, -computeOverlapX(a, b)) }
    : { ...union, y: Math.min(getBottom(a), getBottom(b)), height: Math.max(1, -computeOverlapY(a, b)) };
}

function buildString(word: AnnotationNode, box: Box): string {
  const attributes = {
    ID: `word_${word.id}`,
    ...toPosition(box),
    CONTENT: word.text,
    WC: word.confidence,
    CS: isVerified(word) || undefined,
    TAGREFS: word.mark,
    ...(word.expansion && { SUBS_TYPE: 'Abbreviation', SUBS_CONTENT: word.expansion }),
  };
  const alternatives = listAlternatives(word).map((text) => buildTextElement('ALTERNATIVE', text));
  return buildElement('String', attributes, alternatives.join(''));
}
