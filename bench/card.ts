// The model card's tables: the scorer's figures with intervals, and by script and century. Other flags go to `dubia read`.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quantile, sum } from '../src/util/numbers.ts';
import { createSeededRandom } from '../src/util/random.ts';
import { SHARED_DIRECTORY } from '../test/support/shared.ts';

/** Scripts are model-labelled, and so are the centuries that a source's catalogue does not give. */
const DOCUMENT_CATEGORIES: Record<string, [script: string, century: number]> = {
  'saint-omer-764': ['Caroline minuscule', 9],
  'bnf-lat-13388': ['Caroline minuscule', 9],
  'bnf-fr-12581': ['Gothic book hands', 13],
  'bnf-lat-16204': ['Gothic book hands', 13],
  'bnf-esp-256': ['Gothic book hands', 13],
  'cambridge-add-3020': ['Gothic book hands', 14],
  'bnf-arsenal-ms-3525': ['Gothic book hands', 14],
  'bnf-fr-619': ['Gothic book hands', 14],
  'bnf-nal-730': ['Gothic book hands', 14],
  'oxford-bodleian-canon-ital-160': ['Gothic book hands', 15],
  'bnf-it-434': ['Cursives before 1600', 14],
  'cccc-mss-165': ['Cursives before 1600', 16],
  'bnf-francais-3413': ['Cursives before 1600', 16],
  'bnf-naf-1992': ['Cursives before 1600', 16],
  'journal-mme-de-genlis': ['Later hands', 18],
  'le-sallon-de-1767-denis-diderot': ['Later hands', 18],
  'lettres-veuillot': ['Later hands', 19],
  'manuscrit-verne-20000': ['Later hands', 19],
  'stanford-letters': ['Later hands', 20],
  bpt6k8713143m: ['Print', 15],
  dracula: ['Print', 20],
};
const COLUMNS = ['cer', 'wer', 'whole', 'order', 'stray'] as const;
type Column = (typeof COLUMNS)[number];
type Row = Record<Column, number> & { name: string };

function runScorer(...flags: string[]): Row[] {
  const args = [join(SHARED_DIRECTORY, 'tools/score.mjs'), '--json', ...flags, '--', ...process.argv.slice(2)];
  return JSON.parse(execFileSync(process.execPath, args, { stdio: ['ignore', 'pipe', 'ignore'] }).toString()).rows;
}

const truth: { document: string; group: string; pages: { lines: { text: string }[] }[] }[] = JSON.parse(
  readFileSync(join(SHARED_DIRECTORY, 'pages/truth.json'), 'utf8'),
);
const documents = runScorer('--by-document').map((row) => {
  const [{ group, pages }] = truth.filter(({ document }) => document === row.name);
  const lines: string[] = pages.flatMap((page) => page.lines.map(({ text }) => text.normalize('NFD')));
  const words = lines.join(' ').split(' ').length;
  const weights = { cer: lines.join('').length, wer: words, whole: lines.length, order: lines.length, stray: words };
  return { ...row, group, weights };
});
type Documents = typeof documents;

const computePooledValue = (subset: Documents, column: Column): number =>
  sum(subset.map((entry) => entry[column] * entry.weights[column])) / sum(subset.map((entry) => entry.weights[column]));

/** Resamples documents, not lines, because the variance between hands dominates. */
function formatBootstrapInterval(subset: Documents, column: Column): string {
  const random = createSeededRandom('card');
  const resamples = Array.from({ length: 10_000 }, () =>
    computePooledValue(
      subset.map(() => subset[Math.floor(random() * subset.length)]),
      column,
    ),
  );
  return subset.length > 1
    ? ` (${[0.025, 0.975].map((fraction) => quantile(resamples, fraction).toFixed(1)).join('–')})`
    : '';
}

const printRow = (...cells: unknown[]): void => console.log(`| ${cells.join(' | ')} |`);

for (const row of runScorer()) {
  const subset = documents.filter(({ group }) => group === row.name);
  printRow(
    row.name,
    subset.length,
    ...COLUMNS.map((column) => row[column].toFixed(1) + formatBootstrapInterval(subset, column)),
  );
}
const CENTURIES = { '9th': 9, '13th': 13, '14th': 14, '15th and 16th': 16, '18th to 20th': 20 };
const getCenturyGroup = (name: string): string | undefined =>
  DOCUMENT_CATEGORIES[name][0] === 'Print'
    ? undefined
    : Object.entries(CENTURIES).find(([, last]) => DOCUMENT_CATEGORIES[name][1] <= last)?.[0];
for (const [categories, getCategory] of [
  [
    [...new Set(Object.values(DOCUMENT_CATEGORIES).map(([script]) => script))],
    (name: string) => DOCUMENT_CATEGORIES[name][0],
  ],
  [Object.keys(CENTURIES), getCenturyGroup],
] as const) {
  console.log();
  for (const category of categories) {
    const subset = documents.filter(({ name }) => getCategory(name) === category);
    printRow(
      category,
      subset.length,
      ...(['cer', 'wer'] as const).map(
        (column) => computePooledValue(subset, column).toFixed(1) + formatBootstrapInterval(subset, column),
      ),
    );
  }
}
