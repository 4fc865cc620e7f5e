import { mkdirSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Evaluation, listSummaryRows, renderHtmlReport } from '../../evaluation/report.ts';
import { isStoredDocumentId } from '../../services/documents.ts';
import type { ReadingFlags } from '../options.ts';
import { readWithProgress } from '../reading-progress.ts';
import { exitOnSignal, getReadingOverrides, openServicesFromFlags } from '../session.ts';
import { formatCount, printJson, printResult, printStatus } from '../terminal.ts';

interface EvalFlags extends ReadingFlags {
  truth?: string;
  out: string;
  json?: boolean;
}

export async function runEval(input: string, flags: EvalFlags): Promise<void> {
  const isStored = isStoredDocumentId(input);
  // Trying settings on a source must not replace its published reading.
  using temporaryData = isStored ? undefined : mkdtempDisposableSync(join(tmpdir(), 'dubia-eval-'));
  await using services = await openServicesFromFlags(flags, temporaryData?.path);
  exitOnSignal(services, 1, () => temporaryData?.remove());
  const { evaluation, workers } = services;
  const prepared = isStored
    ? await evaluation.prepareStored(input, flags)
    : await evaluation.queueSource(input, flags, getReadingOverrides(services, flags));
  if (prepared.omittedPageCount > 0)
    printStatus(`Left out for lack of ground truth: ${formatCount(prepared.omittedPageCount, 'page')}.`);
  if (!isStored) await readWithProgress(workers, [prepared.document.id]);
  writeReport(evaluation.score(prepared), flags);
}

function writeReport(result: Evaluation, { out, json }: EvalFlags): void {
  mkdirSync(out, { recursive: true });
  writeFileSync(join(out, 'report.json'), `${JSON.stringify(result, null, 2)}\n`);
  writeFileSync(join(out, 'report.html'), renderHtmlReport(result));
  if (json) printJson(result);
  else for (const [name, value] of listSummaryRows(result)) printResult(`${name.padEnd(44)}${value}`);
  for (const warning of result.warnings) printStatus(`Warning: ${warning}`);
  if (result.warnings.length > 0) process.exitCode = 1;
  printStatus(`The report is ${join(out, 'report.html')}`);
}
