// Chooses how a file's coordinates map to its page, by comparing its lines with the detected ones.
import { Fault } from '../../domain/errors.ts';
import type { Transcript, TranscriptLine } from '../../domain/transcript.ts';
import { getArea, type Size } from '../../geometry/box.ts';
import { computePolylineLength, type LineShape } from '../../geometry/polyline.ts';
import { maxBy, sampleEvenly, sum } from '../../util/numbers.ts';
import { createOverlapFinder, hasKnownDirection } from './line-overlap.ts';
import {
  getDeclaredPlacement,
  isOnPage,
  listRotatedPlacements,
  listScaledPlacements,
  matchesAspectRatio,
  type Placement,
  placeLines,
} from './placements.ts';

/** An undeclared placement needs this score from `createPlacementScorer`. */
const MIN_SCORE = 0.5;
/** It must also beat the declared placement by this much, because lines of text overlap by chance. */
const MIN_SCORE_GAIN = 0.15;
/** A scale is the best of some 200, so it needs a higher score than a rotation. */
const SCALE_PENALTY = 0.1;
/** The fraction of its lines that a plausible placement may have outside the page. */
const MAX_OUTSIDE_RATIO = 0.2;
const MAX_SCORED_LINES = 100;
/** Fewer lines may be ones that the detector missed, and fit other lines by chance. */
export const MIN_COMPARED_LINES = 3;

export const createFitError = (name: string, reason: string): Fault =>
  new Fault('input', `${name} cannot be fitted to its page: ${reason}. Check that it was made for this image.`);

/** `textAngle` is the direction of `detectedLines` in radians. Throws a Fault if no placement is plausible. */
export function choosePlacement(
  transcript: Transcript,
  page: Size,
  detectedLines: LineShape[],
  textAngle: number,
): Placement {
  const { lines, isInPixels } = transcript;
  const declared = getDeclaredPlacement(transcript, page);
  if (lines.length === 0) return declared;
  const outsideCount = placeLines(lines, declared, page, textAngle).filter((line) => !isOnPage(line, page)).length;
  const defect = describeDefect(transcript, page, outsideCount);
  if (!defect && lines.length < Math.min(MIN_COMPARED_LINES, detectedLines.length)) return declared;

  const sample = sampleEvenly(lines, MAX_SCORED_LINES);
  const scoreLines = createPlacementScorer(detectedLines, lines.length / sample.length);
  const scorePlacement = (placement: Placement): number => scoreLines(placeLines(sample, placement, page, textAngle));
  const declaredScore = scorePlacement(declared);
  const minScore = Math.max(MIN_SCORE, declaredScore + MIN_SCORE_GAIN);
  if (minScore > 1) return declared;

  // Some programs declare the page's size in pixels, and the coordinates in a physical unit.
  const isScaleKnown = !defect && isInPixels && getArea(transcript) > 0;
  const scaledPlacements = isScaleKnown || detectedLines.length === 0 ? [] : listScaledPlacements(transcript, page);
  const candidates = [
    ...listRotatedPlacements(transcript, page).map((placement) => ({ placement, score: scorePlacement(placement) })),
    ...scaledPlacements.map((placement) => ({ placement, score: scorePlacement(placement) - SCALE_PENALTY })),
  ].filter(({ score }) => score >= minScore);
  if (candidates.length > 0) return maxBy(candidates, ({ score }) => score).placement;
  if (!defect || declaredScore >= MIN_SCORE) return declared;
  throw createFitError(transcript.name, `${defect}, and no rotation or scale puts its lines on the writing`);
}

/** Why the declared placement is implausible, or undefined. */
function describeDefect(transcript: Transcript, page: Size, outsideCount: number): string | undefined {
  const { width, height, lines, isInPixels } = transcript;
  if (!isInPixels && !(getArea(transcript) > 0)) return 'it uses a physical unit and declares no page size';
  if (!matchesAspectRatio(getDeclaredPlacement(transcript, page), page))
    return `it describes an image of ${width} by ${height}, but the page is ${page.width} by ${page.height}`;
  if (outsideCount > MAX_OUTSIDE_RATIO * lines.length)
    return `${outsideCount} of its ${lines.length} lines lie outside the page`;
  return undefined;
}

/**
 * Returns a function that scores lines from 0 to 1 by their overlap with `detectedLines`: the mean of precision and
 * recall, by length. `sampleWeight` is the number of the transcript's lines that each scored line stands for.
 */
function createPlacementScorer(detectedLines: LineShape[], sampleWeight: number): (lines: TranscriptLine[]) => number {
  const findOverlaps = createOverlapFinder(detectedLines);
  const sumLengths = (lines: LineShape[]): number => sum(lines.map(({ baseline }) => computePolylineLength(baseline)));
  const detectedLength = sumLengths(detectedLines);
  const measureOverlapLength = (line: TranscriptLine): number => {
    const weightedLengths = findOverlaps(line).map(
      ({ from, to, closeness, isReversed }) =>
        (to - from) * closeness * (isReversed && hasKnownDirection(line) ? 0.5 : 1),
    );
    return Math.min(sum(weightedLengths), computePolylineLength(line.baseline));
  };
  return (lines) => {
    const overlapLength = sum(lines.map(measureOverlapLength));
    const precision = overlapLength / sumLengths(lines);
    const recall = Math.min(1, (sampleWeight * overlapLength) / detectedLength);
    return (precision + recall) / 2 || 0;
  };
}
