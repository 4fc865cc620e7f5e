// Annotations for programs: plain text, confidence and review state, in the source canvas's coordinates.

import type { AnnotationPage, JsonLDContext, Annotation as WebAnnotation } from '@iiif/parser/presentation-3/types';
import type { Annotation } from '../../domain/annotation.ts';
import type { Links } from '../../domain/links.ts';
import type { Note } from '../../domain/note.ts';
import { getLineText } from '../../domain/reading.ts';
import { listOfferedReadings } from '../../domain/reading-span.ts';
import type { SourceCanvas } from '../../domain/source.ts';
import { formatPoints } from '../../geometry/polyline.ts';
import { computeRunSimilarityMatrix } from '../../recognition/confidence/agreement.ts';
import { buildCharacterDetails } from '../../recognition/confidence/characters.ts';
import { memoizeLast } from '../../util/memoize.ts';
import { round } from '../../util/numbers.ts';
import { ANNOTATION_CONTEXT, PRESENTATION_CONTEXT } from '../parse/contexts.ts';
import type { TextAnnotation } from './annotation-schema.ts';
import { getPublishedCanvasId } from './manifest.ts';
import { buildFragmentSelector, buildSvgSelector } from './selectors.ts';

/** A top-level resource. @iiif/parser types `@context` on annotations and pages as one string, but it may be a list. */
export type WithContext<Resource> = Omit<Resource, '@context'> & JsonLDContext;

/** Annotations need the W3C context. `supplementing` is defined only in the IIIF context, which must come last. */
export const buildContexts = (...extensions: string[]): string[] => [
  ANNOTATION_CONTEXT,
  ...extensions,
  'http://iiif.io/api/extension/text-granularity/context.json',
  PRESENTATION_CONTEXT,
];

/** Everything that is published on one canvas. */
export interface PageContent {
  page: number;
  canvas: SourceCanvas;
  annotations: Annotation[];
  notes: Note[];
  /** Identifies the reading and the edit log position. ALTO and PAGE carry it for a later import. */
  version?: string;
}

/** Each region, followed by its lines, each followed by its words; then the notes. */
export function serializeDataPage(
  { page, annotations, notes }: PageContent,
  links: Links,
  includeDetail = false,
): WithContext<AnnotationPage> {
  return {
    '@context': buildContexts(links.context),
    id: links.annotations(page),
    type: 'AnnotationPage',
    items: [
      ...annotations.map((annotation) => serializeAnnotation(annotation, links, includeDetail)),
      ...notes.map((note) => serializeEmbeddedNote(note, links)),
    ],
  };
}

/** A note's content was validated as a Web Annotation before it was stored. */
export const serializeStandaloneNote = ({ id, content }: Note, links: Links): WebAnnotation =>
  ({ '@context': content['@context'], id: links.annotation(id), ...content }) as WebAnnotation;

/** Inside a page, a note keeps its own context only if that adds terms. */
export function serializeEmbeddedNote(note: Note, links: Links): WebAnnotation {
  const standalone = serializeStandaloneNote(note, links);
  const { '@context': context, ...embedded } = standalone;
  return context === ANNOTATION_CONTEXT ? embedded : standalone;
}

export const serializeStandaloneAnnotation = (
  annotation: Annotation,
  links: Links,
  includeDetail = false,
): WithContext<TextAnnotation> => ({
  '@context': buildContexts(links.context),
  ...serializeAnnotation(annotation, links, includeDetail),
});

// Consecutive annotations usually share their timestamps and their line.
const formatTime = (epochMs: number): string => new Date(epochMs).toISOString();
const formatCreated = memoizeLast(formatTime);
const formatModified = memoizeLast(formatTime);
const getWordDetails = memoizeLast(buildCharacterDetails);

/** With `includeDetail`, a word has its characters and insertions, and a line has its runs and their matrix. */
export function serializeAnnotation(annotation: Annotation, links: Links, includeDetail = false): TextAnnotation {
  const { id, granularity, text, confidence, flags, model, machine, parent, baseline, outline } = annotation;
  const machineText = machine && (machine.word?.text ?? getLineText(machine.line));
  const hasErrorRates = granularity !== 'word' && text !== '';
  return {
    id: links.annotation(id),
    type: 'Annotation',
    motivation: 'supplementing',
    textGranularity: granularity,
    body: { type: 'TextualBody', format: 'text/plain', value: text, language: annotation.language },
    confidence,
    agreement: annotation.agreement,
    readings:
      machine?.word &&
      listOfferedReadings(machine.line, machine.word).map(({ value, count, span }) => ({ value, count, span })),
    machineText: machineText === text ? undefined : machineText,
    estimatedErrorRate: hasErrorRates
      ? { words: round(1 - confidence, 3), characters: annotation.characterErrorRate ?? 0 }
      : undefined,
    regionType: annotation.regionType,
    flags: flags.length > 0 ? flags : undefined,
    mark: annotation.mark,
    expansion: annotation.expansion,
    turn: annotation.turn,
    baseline: baseline && formatPoints(baseline),
    ...(includeDetail && machine && serializeDetail(machine, text)),
    canvasNumber: annotation.page,
    containedIn: parent && links.annotation(parent),
    reviewState: annotation.review,
    reviewer: annotation.reviewer,
    revision: annotation.revision,
    generator: { id: `urn:sha256:${model.hash}`, type: 'Software', name: model.name },
    created: formatCreated(annotation.created.getTime()),
    modified: formatModified(annotation.modified.getTime()),
    target: {
      type: 'SpecificResource',
      // Clover throws if `source` is a bare id.
      source: { id: getPublishedCanvasId(annotation.canvas, annotation.page, links), type: 'Canvas' },
      selector: [
        buildFragmentSelector(annotation.box),
        ...(outline ? [buildSvgSelector(`M${formatPoints(outline)}z`)] : []),
      ],
    },
  };
}

/** Character details describe the machine's text, so a corrected word has none. */
function serializeDetail(
  { line, word }: NonNullable<Annotation['machine']>,
  text: string,
): Pick<TextAnnotation, 'characters' | 'insertions' | 'runs' | 'runMatrix'> | undefined {
  if (word) return word.text === text ? getWordDetails(line)[line.words.indexOf(word)] : undefined;
  const similarities = computeRunSimilarityMatrix(line.runs.map((run) => run ?? ''));
  return { runs: line.runs, runMatrix: similarities.map((row) => row.map((similarity) => round(similarity, 3))) };
}
