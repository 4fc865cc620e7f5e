import { Fault } from '../domain/errors.ts';
import type { Transcript } from '../domain/transcript.ts';
import { normalizePairConventions } from '../evaluation/conventions.ts';
import { type LineMatching, matchByPosition, matchByText, type RecognisedWord } from '../evaluation/line-matching.ts';
import type { Evaluation } from '../evaluation/report.ts';
import { scoreLines } from '../evaluation/score.ts';
import { fitTranscript } from '../recognition/supplied-lines/fit-transcript.ts';
import type { GroundTruth } from '../sources/ground-truth.ts';
import { listPageAnnotations } from '../store/annotations.ts';
import { findCanvas, type StoredCanvas, toPublishedCanvas } from '../store/canvases.ts';
import type { Store } from '../store/database.ts';
import type { StoredDocument } from '../store/documents.ts';
import { listPublishedLines } from './transcript-fitting.ts';

/** Scores the published text. A page that is unread, or whose ground truth cannot be fitted, gives a warning instead. */
export function evaluateDocument(store: Store, document: StoredDocument, truth: GroundTruth): Evaluation {
  const matchings: LineMatching<RecognisedWord>[] = [];
  const warnings: string[] = [];
  for (const [number, expected] of truth.pages) {
    const canvas = findCanvas(store, document, number);
    try {
      matchings.push(matchPage(store, canvas, expected));
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      warnings.push(`Page ${number} (${canvas.label}) is not scored. ${error.message}`);
    }
  }
  const pairs = matchings.flatMap((matching) => matching.pairs);
  if (pairs.length === 0)
    throw new Fault('input', `There is nothing to score. ${warnings[0] ?? 'The ground truth has no text.'}`);
  const { cer, wer, score, auroc, calibrationError } = scoreLines(pairs.map(normalizePairConventions));
  return {
    label: document.label,
    pages: matchings.length,
    strayWords: matchings.flatMap((matching) => matching.unassigned).length,
    warnings,
    ...scoreLines(pairs),
    ignoringConventions: { cer, wer, score, auroc, calibrationError },
  };
}

function matchPage(store: Store, canvas: StoredCanvas, expected: Transcript | string): LineMatching<RecognisedWord> {
  if (canvas.reading === null) throw new Fault('conflict', `It has not been read. ${canvas.error ?? ''}`.trim());
  const annotations = listPageAnnotations(store, canvas);
  const words = annotations
    .filter(({ granularity }) => granularity === 'word')
    .map((word) => ({ ...word, readings: word.machine?.word?.readings ?? [] }));
  if (typeof expected === 'string') return matchByText(words, expected);
  // Unlike an import, this does not refuse lines or text that disagree: that would hide the worst pages from the score.
  const fitted = fitTranscript(expected, toPublishedCanvas(canvas), listPublishedLines(annotations));
  return matchByPosition(words, fitted, fitted);
}
