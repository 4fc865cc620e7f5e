// Fits a bundled preset's calibration on documents that no network was trained on, and measures it on others.
//   calibrate.ts [DIRECTORY…]   also fits on these, which hold GROUP/DOCUMENT/PAGE.jpg, each beside its PAGE.xml
//   … --fast                    for dubia-fast
//   … --pages 2                 the maximum number of pages from each document
//   … --cache DIRECTORY         stores each page's readings there, or reuses them. Empty it when the model changes
//   … --shard 0/2               only fills one part of the cache, so that several cores can share the reading
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { fitCalibration } from '../src/calibration/fit-calibration.ts';
import { configureSharp } from '../src/image/configure-sharp.ts';
import { BUNDLED_DIRECTORY } from '../src/models/model-directory.ts';
import { CALIBRATION_FILE, FAST_CALIBRATION_FILE } from '../src/models/native-layout.ts';
import { loadModel } from '../src/models/node-runtime.ts';
import { predictConfidence } from '../src/recognition/confidence/calibration.ts';
import { getUncalibratedProbability } from '../src/recognition/confidence/features.ts';
import { sigmoid } from '../src/util/numbers.ts';
import { listDirectoryPages, listHeldOutPages } from './calibration/held-out-pages.ts';
import { DEGRADATIONS } from './calibration/labeled-pages.ts';
import {
  type Condition,
  listExamples,
  type MeasuredWord,
  type PageResult,
  readCalibrationPage,
} from './calibration/page-result.ts';
import { formatRow, TABLE_HEADER } from './calibration/report.ts';

const GREEDY = { runs: 1, temperature: 0, select: 'medoid' } as const;
/** Every second page is read again under one of these, so that the confidence stays calibrated under them too. */
const OTHER_CONDITIONS: Condition[] = [
  { settings: GREEDY },
  { settings: { runs: 2 } },
  { settings: { language: 'und' } },
  { settings: { select: 'medoid' } },
  { settings: { runs: 1 } },
  { settings: { runs: 3, select: 'medoid', temperature: 1.3 } },
  { settings: { runs: 8, temperature: 1.2 } },
  ...DEGRADATIONS.map((degradation) => ({ degradation })),
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    fast: { type: 'boolean', default: false },
    pages: { type: 'string', default: '2' },
    cache: { type: 'string' },
    shard: { type: 'string', default: '0/1' },
  },
});

const [shardIndex, shardCount] = values.shard.split('/').map(Number);

async function readPages(): Promise<PageResult[]> {
  configureSharp();
  const maxPageCount = Number(values.pages);
  const pages = [
    ...listHeldOutPages(maxPageCount),
    ...positionals.flatMap((path) => listDirectoryPages(path, maxPageCount)),
  ];
  const model = await loadModel(BUNDLED_DIRECTORY, values.fast);
  const results: PageResult[] = [];
  for (const [index, page] of pages.entries()) {
    // Pages are dealt in pairs, because every second page is read twice.
    if ((index >> 1) % shardCount !== shardIndex) continue;
    const cachePath = values.cache && join(values.cache, `${index}.json`);
    if (cachePath && existsSync(cachePath)) {
      results.push(...JSON.parse(readFileSync(cachePath, 'utf8')));
      continue;
    }
    const pageResults = [await readCalibrationPage(page, model)];
    if (page.use === 'fit' && index % 2 === 0) {
      const condition = OTHER_CONDITIONS[(index / 2) % OTHER_CONDITIONS.length];
      pageResults.push(await readCalibrationPage(page, model, condition));
    }
    if (cachePath) writeFileSync(cachePath, JSON.stringify(pageResults));
    results.push(...pageResults);
  }
  return results;
}

if (values.cache) mkdirSync(values.cache, { recursive: true });
const results = await readPages();
if (shardCount > 1) process.exit();
const { fit = [], test = [] } = Object.groupBy(results, (result) => result.use);
const examples = fit.flatMap(listExamples);
const calibration = fitCalibration(examples);
const path = join(BUNDLED_DIRECTORY, values.fast ? FAST_CALIBRATION_FILE : CALIBRATION_FILE);
writeFileSync(path, `${JSON.stringify(calibration)}\n`);
console.error(
  `Fitted ${path} on ${examples.length} words of ${new Set(fit.map((result) => result.document)).size} documents.`,
);

const getCalibrated = ({ features }: MeasuredWord): number => predictConfidence(features, calibration);
console.log(TABLE_HEADER);
console.log(formatRow('Agreement of five runs', test, (word) => word.agreement));
console.log(formatRow('Share among alternatives', test, ({ features }) => sigmoid(features.share)));
console.log(formatRow('Uncalibrated', test, ({ features }) => getUncalibratedProbability(features)));
console.log(formatRow('Calibrated', test, getCalibrated));
for (const [group, groupResults] of Map.groupBy(test, (result) => result.group))
  console.log(formatRow(`Calibrated, ${group}`, groupResults, getCalibrated));
