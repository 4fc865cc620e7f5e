// Formats the quality of a confidence measure as a Markdown table.
import { scoreLines } from '../../src/evaluation/score.ts';
import type { MeasuredWord, PageResult } from './page-result.ts';

export const TABLE_HEADER = `| Confidence | Documents | Words | CER % | WER % | AUROC | Calibration error | Alarms at 90% | Offered % |
|---|---|---|---|---|---|---|---|---|`;

const formatPercent = (fraction: number | null): string => (100 * (fraction ?? Number.NaN)).toFixed(1);

export function formatRow(name: string, results: PageResult[], getConfidence: (word: MeasuredWord) => number): string {
  const pairs = results
    .flatMap((result) => result.pairs)
    .map(({ truth, words }) => ({ truth, words: words.map((word) => ({ ...word, confidence: getConfidence(word) })) }));
  const { cer, wer, auroc, calibrationError, alarmsAt90, offered } = scoreLines(pairs);
  const cells = [
    name,
    new Set(results.map((result) => result.document)).size,
    pairs.flatMap((pair) => pair.words).length,
    ...[cer.value, wer.value].map(formatPercent),
    auroc?.toFixed(3),
    calibrationError.toFixed(3),
    ...[alarmsAt90, offered].map(formatPercent),
  ];
  return `| ${cells.join(' | ')} |`;
}
