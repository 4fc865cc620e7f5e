// Labels the pages of a source from its ALTO or PAGE files.
import { Fault } from '../domain/errors.ts';
import { selectPages } from '../domain/page-ranges.ts';
import type { SourceDocument } from '../domain/source.ts';
import type { Fetcher } from '../net/fetcher.ts';
import { findGroundTruth } from '../sources/ground-truth.ts';
import { sampleEvenly } from '../util/numbers.ts';
import {
  hasCorrectedLines,
  type LabeledDocument,
  type LabeledPage,
  labelTranscriptLine,
  MAX_LABELED_PAGES,
  MAX_UNLABELED_PAGES,
} from './labeled-document.ts';

/** A page without a transcript has no lines. */
export async function loadLabelsFromSource(
  source: SourceDocument,
  fetcher: Fetcher,
  options: { pages?: string; truth?: string },
): Promise<LabeledDocument> {
  const pageNumbers = selectPages(source, options.pages);
  const { pages: transcripts } = await findGroundTruth(source, pageNumbers, options.truth, fetcher);
  const pages = pageNumbers.map((pageNumber): LabeledPage => {
    const canvas = source.canvases[pageNumber - 1];
    const transcript = transcripts.get(pageNumber);
    if (typeof transcript !== 'object') return { canvas, width: 0, height: 0, lines: [] };
    const { width, height, lines } = transcript;
    return { canvas, width, height, lines: lines.map(labelTranscriptLine), transcript };
  });
  const labeledPages = pages.filter(hasCorrectedLines);
  if (labeledPages.length === 0) {
    const advice =
      'Put an ALTO or PAGE file beside each image, with the same name, or give their directory with --truth';
    throw new Fault('input', `No transcribed lines were found for "${source.label}". ${advice}.`);
  }
  const unlabeledPages = pages.filter((page) => !hasCorrectedLines(page));
  return {
    label: source.label,
    location: source.location,
    hasDetectedLines: false,
    pages: [...sampleEvenly(labeledPages, MAX_LABELED_PAGES), ...sampleEvenly(unlabeledPages, MAX_UNLABELED_PAGES)],
  };
}
