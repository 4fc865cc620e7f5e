import { type AnnotationNode, buildAnnotationTree } from '../../domain/annotation.ts';
import { CONFIDENCE_BANDS } from '../../domain/confidence-bands.ts';
import { getBottom, getRight } from '../../geometry/box.ts';
import { VERSION } from '../../util/assets.ts';
import {
  type ExportedDocument,
  type ExportedPage,
  isVerified,
  listAlternatives,
  listConfidenceWarnings,
  ZONE_NAMES,
} from './exported-document.ts';
import { buildElement, buildStartTag, buildTextElement, escapeXml, XML_DECLARATION } from './xml-writer.ts';

const MAX_ALTERNATIVES = 3;
/** A word with a lower confidence is `unclear`. */
const MIN_CLEAR_CONFIDENCE = CONFIDENCE_BANDS[0].floor;

/** From an editor's name to its `xml:id`. */
type EditorIds = Map<string, string>;

export function* serializeTei(document: ExportedDocument): Iterable<string> {
  const editorIds = new Map(document.editors.map((name, i) => [name, `editor-${i + 1}`]));
  const startTag = buildStartTag('TEI', { xmlns: 'http://www.tei-c.org/ns/1.0' });
  yield `${XML_DECLARATION}${startTag}\n${buildHeader(document, editorIds)}\n<facsimile>\n`;
  for (const page of document.iteratePages()) yield `${buildSurface(page)}\n`;
  yield '</facsimile>\n<text>\n<body>\n<div>\n';
  for (const page of document.iteratePages()) {
    const elements = [
      buildElement('pb', { n: page.canvas.label || page.page, facs: `#page-${page.page}` }),
      ...listConfidenceWarnings(page).map((text) => buildTextElement('note', text, { type: 'confidence' })),
      ...buildAnnotationTree(page.annotations).map((region) => buildBlock(region, editorIds)),
    ];
    yield `${elements.join('\n')}\n`;
  }
  yield '</div>\n</body>\n</text>\n</TEI>\n';
}

function buildHeader({ label, manifestUrl }: ExportedDocument, editorIds: EditorIds): string {
  const buildSection = (name: string, text: string): string => buildElement(name, {}, buildTextElement('p', text));
  const encodingDescription =
    `Read by Dubia ${VERSION}. An unreviewed word whose probability of being correct is under ${MIN_CLEAR_CONFIDENCE} is unclear, ` +
    'with that probability in cert, and in a choice with its likeliest alternatives. A word that a person has verified has resp.';
  const credits = [...editorIds].map(([name, id]) =>
    buildElement('respStmt', { 'xml:id': id }, buildTextElement('resp', 'Review') + buildTextElement('name', name)),
  );
  return buildElement('teiHeader', {}, [
    buildElement('fileDesc', {}, [
      buildElement('titleStmt', {}, [buildTextElement('title', label), ...credits]),
      buildSection('publicationStmt', 'Unpublished transcription.'),
      buildSection('sourceDesc', manifestUrl ?? label),
    ]),
    buildSection('encodingDesc', encodingDescription),
  ]);
}

function buildSurface({ page, canvas, canvasId, annotations, image }: ExportedPage & { canvasId: string }): string {
  const edges = { ulx: 0, uly: 0, lrx: canvas.width, lry: canvas.height };
  return buildElement('surface', { 'xml:id': `page-${page}`, sameAs: canvasId, ...edges }, [
    buildElement('graphic', { url: image.url }),
    ...buildAnnotationTree(annotations).map(buildZone),
  ]);
}

function buildZone({ id, granularity, box, parts }: AnnotationNode): string {
  const edges = { ulx: box.x, uly: box.y, lrx: getRight(box), lry: getBottom(box) };
  return buildElement('zone', { 'xml:id': `zone-${id}`, type: granularity, ...edges }, parts.map(buildZone));
}

const getZoneReference = ({ id }: AnnotationNode): string => `#zone-${id}`;

function buildBlock(region: AnnotationNode, editorIds: EditorIds): string {
  const lines = region.parts.map((line) => {
    const words = line.parts.map((word) => buildWord(word, editorIds));
    return buildElement('lb', { facs: getZoneReference(line) }) + words.join(' ');
  });
  const content = lines.length > 0 ? lines : buildElement('gap', { reason: 'unread' });
  return buildElement('ab', { type: ZONE_NAMES[region.regionType ?? 'main'], facs: getZoneReference(region) }, content);
}

function buildWord(word: AnnotationNode, editorIds: EditorIds): string {
  const { text, mark, expansion, reviewer = '' } = word;
  const reading = expansion
    ? buildElement('choice', {}, buildTextElement('abbr', text) + buildTextElement('expan', expansion))
    : buildReading(word);
  const content = {
    none: reading,
    illegible: buildElement('gap', { reason: 'illegible', n: text }),
    deleted: buildElement('del', {}, reading),
    supplied: buildElement('supplied', {}, reading),
  }[mark ?? 'none'];
  const resp = isVerified(word) ? `#${editorIds.get(reviewer)}` : undefined;
  return buildElement('w', { facs: getZoneReference(word), resp }, content);
}

function buildReading(word: AnnotationNode): string {
  if (word.confidence >= MIN_CLEAR_CONFIDENCE) return escapeXml(word.text);
  const selected = buildTextElement('unclear', word.text, { cert: word.confidence });
  const alternatives = listAlternatives(word)
    .slice(0, MAX_ALTERNATIVES)
    .map((text) => buildTextElement('unclear', text));
  return alternatives.length > 0 ? buildElement('choice', {}, selected + alternatives.join('')) : selected;
}
