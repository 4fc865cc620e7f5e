// The input of every serializer, and the rules that they share.
import { type Annotation, buildAnnotationTree, isTrainableLine } from '../../domain/annotation.ts';
import type { RegionType } from '../../domain/reading.ts';
import { listOfferedReadings } from '../../domain/reading-span.ts';
import type { SourceCanvas } from '../../domain/source.ts';
import { type Box, type Point, type Size, scaleBox, scalePoint } from '../../geometry/box.ts';
import { formatPageFlags } from '../../messages/page-warnings.ts';
import { clamp } from '../../util/numbers.ts';

export interface ExportedPage {
  /** Counts from 1. */
  page: number;
  canvas: SourceCanvas;
  annotations: Annotation[];
  /** Identifies the reading and the edit log position, for a later import. */
  version?: string;
  /** ALTO and PAGE name this image and count in its pixels, not in canvas units. TEI has its URL. */
  image: Size & { name: string; url: string };
}

export interface ExportedDocument<Page extends ExportedPage = ExportedPage> {
  label: string;
  /** The URL of the source manifest, if it is on the web. */
  manifestUrl?: string;
  /** The authors of its edits. */
  editors: string[];
  /** Loads one page at a time, so that memory use is constant. It may be called more than once. */
  iteratePages(): Iterable<Page & { canvasId: string }>;
}

/** The SegmOnto names, which are conventional in eScriptorium. */
export const ZONE_NAMES: Record<RegionType, string> = {
  main: 'MainZone',
  aside: 'MarginTextZone',
  gloss: 'CustomZone:interlinear',
  initial: 'DropCapitalZone',
  unread: 'CustomZone:unread',
};

/** Converts from canvas units to integer pixels inside the page's image. */
export interface PixelScaler {
  scaleBox(box: Box): Box;
  scalePoints(points: Point[]): Point[];
}

export function createPixelScaler({ canvas, image }: ExportedPage): PixelScaler {
  const toPixel = ([x, y]: Point): Point => [
    clamp(Math.round(x), 0, image.width),
    clamp(Math.round(y), 0, image.height),
  ];
  return {
    scaleBox: (box) => scaleBox(box, canvas, image),
    scalePoints: (points) => points.map((point) => toPixel(scalePoint(point, canvas, image))),
  };
}

/** Whether a person has accepted or typed its text. */
export const isVerified = ({ review }: Annotation): boolean => review === 'confirmed' || review === 'corrected';

/** The warnings that must accompany this page's confidence values. */
export const listConfidenceWarnings = ({ annotations }: ExportedPage): string[] =>
  annotations.some(({ flags }) => flags.includes('uncalibrated')) ? formatPageFlags(['uncalibrated']) : [];

/** The machine's other readings of an unreviewed word, most probable first. */
export function listAlternatives({ text, review, machine }: Annotation): string[] {
  if (review !== 'unreviewed' || machine?.word?.text !== text) return [];
  // A reading with a span also replaces the word's neighbours, which no export format can express.
  const others = listOfferedReadings(machine.line, machine.word).filter(
    ({ value, span }) => value && value !== text && !span,
  );
  return others.toSorted((a, b) => b.share - a.share).map(({ value }) => value);
}

/** The file stem of a page that is exported by number. */
export const formatPageFileStem = (page: number): string => `page-${String(page).padStart(4, '0')}`;

/** For ground truth: every line keeps its geometry, but only completely reviewed lines keep their words. */
export function keepReviewedLines(page: ExportedPage): ExportedPage {
  const unusableLines = buildAnnotationTree(page.annotations)
    .flatMap((region) => region.parts)
    .filter((line) => !isVerified(line) || !isTrainableLine(line, line.parts));
  const unusableIds = new Set<string | undefined>(unusableLines.map(({ id }) => id));
  return { ...page, annotations: page.annotations.filter(({ parent }) => !unusableIds.has(parent)) };
}
