// Learns from the first page of each document, and scores the others before and after, through the command line.
//   learn.ts [--from-store]    takes the page as corrections to a stored document, not as a directory with its ALTO
import { cpSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { sum } from '../src/util/numbers.ts';
import { createTempDirectory, measureMilliseconds, runCliOrThrow, SAMPLE_PAGES } from './support.ts';

const { values } = parseArgs({ options: { 'from-store': { type: 'boolean' }, only: { type: 'string', default: '' } } });
const root = createTempDirectory();
const documents = [...new Set(SAMPLE_PAGES.map((page) => page.document))].filter((name) =>
  new RegExp(values.only).test(name),
);

interface EvaluationReport {
  cer: { value: number };
  characters: number;
  calibrationError: number;
  reliability: { words: number; confidence: number; accuracy: number }[];
}

const rows: { group: string; before: EvaluationReport; after: EvaluationReport }[] = [];

console.log(
  '| Document | Seconds | Kept | CER before | CER after | Calibration error before | After |\n|---|---|---|---|---|---|---|',
);
for (const name of documents) {
  const [first, ...others] = SAMPLE_PAGES.filter((page) => page.document === name);
  if (others.length === 0) continue;
  const documentDirectory = dirname(first.xml);
  const workDirectory = join(root, basename(name));
  const [page, model, data] = ['page', 'model', 'data'].map((part) => join(workDirectory, part));
  mkdirSync(page, { recursive: true });
  for (const file of [first.xml, first.image]) cpSync(file, join(page, basename(file)));
  const evaluateOtherPages = async (...flags: string[]): Promise<EvaluationReport> =>
    JSON.parse(
      await runCliOrThrow(
        'eval',
        documentDirectory,
        '--pages',
        `2-${others.length + 1}`,
        '--json',
        '--out',
        workDirectory,
        '--data',
        data,
        ...flags,
      ),
    );

  const input = values['from-store'] ? (await runCliOrThrow('read', documentDirectory, '--data', data)).trim() : page;
  if (input !== page) await runCliOrThrow('import', input, first.xml, '--pages', '1', '--confirm', '--data', data);
  let kept = false;
  const milliseconds = await measureMilliseconds(async () => {
    ({ kept } = JSON.parse(await runCliOrThrow('learn', input, '--out', model, '--json', '--data', data)));
  });
  const before = await evaluateOtherPages();
  const after = kept ? await evaluateOtherPages('--model', model) : before;
  rows.push({ group: first.group, before, after });
  const [cerBefore, cerAfter] = [before, after].map(({ cer }) => (100 * cer.value).toFixed(2));
  console.log(
    `| ${name} | ${(milliseconds / 1000).toFixed(0)} | ${kept ? 'yes' : 'no'} | ${cerBefore} | ${cerAfter} | ${before.calibrationError.toFixed(3)} | ${after.calibrationError.toFixed(3)} |`,
  );
}

/** Over the words of all these reports together. */
function formatPooledCalibrationError(reports: EvaluationReport[]): string {
  const bins = reports.flatMap((report) => report.reliability);
  const gaps = Array.from({ length: 10 }, (_, decile) =>
    sum(
      bins
        .filter((bin) => Math.min(9, Math.floor(10 * bin.confidence)) === decile)
        .map((bin) => bin.words * (bin.confidence - bin.accuracy)),
    ),
  );
  return (sum(gaps.map(Math.abs)) / sum(bins.map((bin) => bin.words))).toFixed(3);
}

for (const group of [...new Set(rows.map((row) => row.group)), 'all']) {
  const groupRows = rows.filter((row) => group === 'all' || row.group === group);
  const characters = sum(groupRows.map(({ before }) => before.characters));
  const [cerBefore, cerAfter] = (['before', 'after'] as const).map(
    (phase) => (100 * sum(groupRows.map((row) => row[phase].cer.value * row[phase].characters))) / characters,
  );
  console.log(
    `${group}: CER ${cerBefore.toFixed(2)} to ${cerAfter.toFixed(2)}, ${(100 * (1 - cerAfter / cerBefore)).toFixed(1)}% lower`,
  );
  console.log(
    `  Calibration error ${formatPooledCalibrationError(groupRows.map((row) => row.before))} to ${formatPooledCalibrationError(groupRows.map((row) => row.after))}`,
  );
}
console.log(
  `The worst change is ${(100 * Math.max(...rows.map(({ before, after }) => after.cer.value - before.cer.value))).toFixed(2)} points.`,
);
