// Records what a model was fine-tuned on. Only hashes are stored, because a model may be shared and must not reveal
// the paths of its owner's files.
import type { FineTuneMetadata } from '../domain/fine-tuning.ts';
import { computeSha256 } from '../models/model-identity.ts';
import { sampleEvenly } from '../util/numbers.ts';
import { hasCorrectedLines, isCorrected, type LabeledDocument } from './labeled-document.ts';

const LINE_SAMPLE_SIZE = 32;

const computeShortHash = (text: string): string => computeSha256(text).slice(0, 16);

export const hashCanvasId = (location: string, canvasId: string): string => computeShortHash(`${location} ${canvasId}`);

const listCanvasHashes = ({ location, pages }: LabeledDocument): string[] =>
  pages.filter(hasCorrectedLines).map(({ canvas }) => hashCanvasId(location, canvas.id));

const listLineHashes = ({ pages }: LabeledDocument): string[] =>
  pages.flatMap(({ lines }) => lines.filter(isCorrected)).map(({ text }) => computeShortHash(text));

export function buildFineTuneMetadata(document: LabeledDocument, base?: FineTuneMetadata): FineTuneMetadata {
  return {
    label: document.label,
    source: computeSha256(document.location),
    canvases: [...new Set([...(base?.canvases ?? []), ...listCanvasHashes(document)])],
    lines: sampleEvenly(listLineHashes(document), LINE_SAMPLE_SIZE),
    created: new Date().toISOString(),
  };
}

export const isSameSource = (document: LabeledDocument, metadata: FineTuneMetadata): boolean =>
  metadata.source === computeSha256(document.location);

/**
 * Whether `document` includes the training data of an earlier model, so that replacing that model loses nothing. Other
 * pages of the same source, or other images under the same file names, may be another scribe's. Half of the lines
 * must match, not all, because some may have been corrected again.
 */
export function includesTrainingData(document: LabeledDocument, metadata: FineTuneMetadata): boolean {
  const { canvases, lines = [] } = metadata;
  const lineHashes = new Set(listLineHashes(document));
  return (
    isSameSource(document, metadata) &&
    new Set(listCanvasHashes(document)).isSupersetOf(new Set(canvases)) &&
    lines.filter((line) => lineHashes.has(line)).length >= lines.length / 2
  );
}
