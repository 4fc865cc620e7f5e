// Annotations for IIIF viewers: escaped HTML, with the motivations and targets that viewers list and draw.
import type { AnnotationPage, Annotation as WebAnnotation } from '@iiif/parser/presentation-3/types';
import { escape as escapeHtml } from 'html-escaper';
import type { Annotation } from '../../domain/annotation.ts';
import { formatPercent, getConfidenceBand } from '../../domain/confidence-bands.ts';
import type { Links } from '../../domain/links.ts';
import type { Note } from '../../domain/note.ts';
import type { Box } from '../../geometry/box.ts';
import { toResources, toStrings } from '../parse/json.ts';
import type { PublishedCanvas } from './canvas.ts';
import { buildContexts, type PageContent, type WithContext } from './data-annotations.ts';
import { type Face, getPublishedCanvas } from './manifest.ts';
import { buildFragmentSelector, buildRegionId, buildSvgSelector } from './selectors.ts';
import { convertAnnotation } from './source-annotations.ts';

/** The fill of annotations that have no confidence. It differs from every confidence band. */
const UNSCORED_COLOR = '#7a4fc9';

/** The heatmap: lines, then notes, then doubtful words and unread ink. Viewers are slow if given every word. */
export function serializeViewerPage(
  content: PageContent,
  links: Links,
  colorByAgreement = false,
): WithContext<AnnotationPage> {
  const canvas = getPublishedCanvas(content.canvas, content.page, links, 'viewer');
  const highlights = content.annotations.flatMap((annotation) => {
    const highlight = getHighlight(annotation, colorByAgreement);
    return highlight ? [serializeText(annotation, canvas, highlight.text, highlight.color)] : [];
  });
  const items = [...serializeLinesAndNotes(content, canvas, links, UNSCORED_COLOR), ...highlights];
  return { '@context': buildContexts(), id: links.viewerAnnotations(content.page), type: 'AnnotationPage', items };
}

/** The text for public readers: each line once, in reading order, then the notes. */
export function serializeLinesPage(content: PageContent, links: Links, face: Face): WithContext<AnnotationPage> {
  const canvas = getPublishedCanvas(content.canvas, content.page, links, face);
  const items = serializeLinesAndNotes(content, canvas, links);
  return { '@context': buildContexts(), id: canvas.linesUrl, type: 'AnnotationPage', items };
}

/** `unplacedColor` fills corrections that the current reading has no line for. */
function serializeLinesAndNotes(
  { annotations, notes }: PageContent,
  canvas: PublishedCanvas,
  links: Links,
  unplacedColor?: string,
): WebAnnotation[] {
  const lines = annotations
    .filter(({ granularity, text }) => granularity === 'line' && text !== '')
    .map((line) => {
      if (unplacedColor && line.flags.includes('unplaced')) {
        return serializeText(line, canvas, `${line.text} [a correction with no line under it]`, unplacedColor);
      }
      return serializeText(
        line,
        canvas,
        line.text + (line.flags.includes('unfamiliar') ? ' [unfamiliar writing]' : ''),
      );
    });
  return [...lines, ...notes.map((note) => serializeNote(note, canvas, links))];
}

function getHighlight(annotation: Annotation, colorByAgreement: boolean): { text: string; color: string } | undefined {
  const { granularity, text, flags, review } = annotation;
  if (flags.includes('unread')) return { text: '[not read]', color: UNSCORED_COLOR };
  if (granularity !== 'word') return undefined;
  const score = colorByAgreement && review === 'unreviewed' ? (annotation.agreement ?? 1) : annotation.confidence;
  const color = getConfidenceBand(score).colour;
  const caveat = flags.includes('uncalibrated') ? ', uncalibrated' : '';
  return color && { text: `${text} (${formatPercent(score)}${caveat})`, color };
}

function serializeText(annotation: Annotation, canvas: PublishedCanvas, text: string, color?: string): WebAnnotation {
  const id = canvas.getPartId(annotation.id);
  const box = canvas.scaleBox(annotation.box);
  return {
    id,
    type: 'Annotation',
    // Mirador draws `supplementing` annotations, but lists only comments and tags.
    motivation: ['supplementing', 'commenting'],
    textGranularity: annotation.granularity,
    // Mirador and TIFY render even text/plain as HTML.
    body: { type: 'TextualBody', format: 'text/html', value: `<span>${escapeHtml(text)}</span>` },
    target: color
      ? {
          // TIFY reads the box from the target's id.
          id: buildRegionId(`${id}/target`, box),
          type: 'SpecificResource',
          source: { id: canvas.id, type: 'Canvas' },
          selector: [buildFragmentSelector(box), buildFilledSelector(box, color)],
        }
      : buildRegionId(canvas.id, box),
  };
}

/** Mirador 4.0 fills a `<path>`, but not a `<rect>`. */
function buildFilledSelector({ x, y, width, height }: Box, color: string): ReturnType<typeof buildSvgSelector> {
  const attributes = ` fill='${color}' fill-opacity='0.35' stroke='${color}' stroke-width='1'`;
  return buildSvgSelector(`M${x} ${y}h${width}v${height}h-${width}z`, attributes);
}

function serializeNote({ id, content, location }: Note, canvas: PublishedCanvas, links: Links): WebAnnotation {
  const box = location?.box ? canvas.scaleBox(location.box) : { x: 0, y: 0, ...canvas.size };
  const body = toResources(content.body).map((part) => ('value' in part ? { format: 'text/plain', ...part } : part));
  const motivation = toStrings(content.motivation).includes('tagging') ? 'tagging' : 'commenting';
  return convertAnnotation({ body, bodyValue: content.bodyValue, motivation }, canvas.getPartId(id), {
    baseUrl: links.manifest,
    isViewerFace: true,
    resolveTarget: () => buildRegionId(canvas.id, box),
  });
}
