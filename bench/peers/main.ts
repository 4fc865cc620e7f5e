// Times Dubia against kraken and Tesseract, on the same pages and two cores, from images on disk to words with boxes.
//   --every N           takes every Nth page; accuracy is scored only on them all
//   --rounds N          how often each is timed (3). kraken, which takes minutes, is timed once
//   --without kraken    leaves a peer out
//   --recogniser FILE   a trained kraken model, in place of its default architecture with random weights

import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import sharp from 'sharp';
import { formatXywh, scaleBox } from '../../src/geometry/box.ts';
import { getAssetPath } from '../../src/util/assets.ts';
import { median } from '../../src/util/numbers.ts';
import { SHARED_DIRECTORY } from '../../test/support/shared.ts';
import { readGroundTruth } from '../../training/calibration/labeled-pages.ts';
import { createTempDirectory, SAMPLE_PAGES } from '../support.ts';
import { type Command, measureCommand, type ResourceUsage } from './measure.ts';

const { values } = parseArgs({
  options: {
    every: { type: 'string', default: '1' },
    rounds: { type: 'string', default: '3' },
    without: { type: 'string', multiple: true, default: [] },
    recogniser: { type: 'string' },
  },
});
const PEERS_DIRECTORY = process.env.DUBIA_PEERS ?? join(homedir(), '.cache', 'dubia-peers');
const KRAKEN_PYTHONS = ['python3.13', 'python3.12', 'python3.11', 'python3.10'];
const pages = await Promise.all(
  SAMPLE_PAGES.filter((_, i) => i % Number(values.every) === 0).map(async (page) => {
    const { width, height } = readGroundTruth(page);
    const size = await sharp(page.image).metadata();
    // The scorer knows a page by this id, and counts in the units of its ground truth.
    const id = `https://library.example/canvas/${relative(join(SHARED_DIRECTORY, 'pages'), page.image).replace('.jpg', '')}`;
    return { ...page, size, canvas: { id, width, height } };
  }),
);

/** `out` holds annotations for the scorer. */
type Run = ResourceUsage & { out?: string };

async function runDubia(cores: number): Promise<Run> {
  const dataDirectory = createTempDirectory();
  const out = createTempDirectory();
  const items = pages.map(({ canvas, image, size: { width, height } }) => {
    const body = { id: pathToFileURL(image).href, type: 'Image', format: 'image/jpeg', width, height };
    const painting = { id: `${canvas.id}/image`, type: 'Annotation', motivation: 'painting', target: canvas.id, body };
    return {
      ...canvas,
      type: 'Canvas',
      items: [{ id: `${canvas.id}/page`, type: 'AnnotationPage', items: [painting] }],
    };
  });
  const manifest = {
    '@context': 'http://iiif.io/api/presentation/3/context.json',
    id: 'https://library.example/all',
    type: 'Manifest',
    items,
  };
  writeFileSync(join(dataDirectory, 'manifest.json'), JSON.stringify(manifest));
  const read: Command = [
    process.execPath,
    getAssetPath('dist/cli/main.js'),
    'read',
    join(dataDirectory, 'manifest.json'),
    '--data',
    dataDirectory,
    '--workers',
    `${cores}`,
  ];
  const cost = await measureCommand([read], 1, cores);
  const id = execFileSync(read[0], read.slice(1), { stdio: ['ignore', 'pipe', 'ignore'] })
    .toString()
    .trim();
  const all = JSON.parse(
    execFileSync(read[0], [read[1], 'export', id, '--format', 'json', '--data', dataDirectory], {
      maxBuffer: 2 ** 30,
    }).toString(),
  );
  for (const [i, page] of all.pages.entries()) writeAnnotations(out, i, page.annotations);
  return { ...cost, out };
}

function writeAnnotations(out: string, page: number, items: object[]): void {
  mkdirSync(join(out, `${page}`));
  writeFileSync(join(out, `${page}`, 'annotations.json'), JSON.stringify({ items }));
}

/** One process a core, each with one thread, is its fastest. It is told each page's language as well as Debian's models allow. */
async function runTesseract(cores: number): Promise<Run> {
  const out = createTempDirectory();
  const getTesseractLanguage = ({ group, document }: (typeof pages)[number]): string =>
    /dracula|stanford/.test(document) ? 'eng' : group === 'medieval' ? 'lat' : 'fra';
  const commands = pages.map(
    (page, i): Command => ['tesseract', page.image, join(out, `${i}`), '-l', getTesseractLanguage(page), 'tsv'],
  );
  const cost = await measureCommand(commands, cores, cores, { OMP_THREAD_LIMIT: '1' });
  for (const [i, { canvas, size }] of pages.entries()) {
    const rows = readFileSync(join(out, `${i}.tsv`), 'utf8')
      .split('\n')
      .map((row) => row.split('\t'));
    const items = rows.flatMap(([level, , , , , , ...rest]): object[] => {
      const [x, y, width, height, confidence] = rest.map(Number);
      if (level !== '5' || !rest[5].trim()) return level === '4' ? [{ textGranularity: 'line' }] : [];
      const selector = {
        type: 'FragmentSelector',
        value: `xywh=${formatXywh(scaleBox({ x, y, width, height }, size, canvas))}`,
      };
      return [
        {
          textGranularity: 'word',
          body: { value: rest[5].trim() },
          confidence: confidence / 100,
          target: { source: canvas.id, selector },
        },
      ];
    });
    writeAnnotations(out, i, items);
  }
  return { ...cost, out };
}

/** One process a core, each with one thread and its part of the pages, so that the models load once. */
function runKraken(cores: number): Promise<Run> {
  const bin = join(PEERS_DIRECTORY, 'kraken', 'bin');
  const out = createTempDirectory();
  if (!existsSync(join(bin, 'kraken'))) {
    const python = KRAKEN_PYTHONS.find((name) => spawnSync(name, ['-m', 'ensurepip', '--version']).status === 0);
    if (!python) throw new Error(`kraken needs one of ${KRAKEN_PYTHONS.join(', ')}. Or add --without kraken.`);
    execFileSync(python, ['-m', 'venv', join(PEERS_DIRECTORY, 'kraken')], { stdio: 'inherit' });
    execFileSync(join(bin, 'pip'), ['install', '-q', 'kraken==7.1.1'], { stdio: 'inherit' });
  }
  const model = values.recogniser ?? join(out, 'untrained.mlmodel');
  if (!values.recogniser)
    execFileSync(join(bin, 'python'), [getAssetPath('bench/peers/untrained.py'), model], { stdio: 'pipe' });
  const commands = Array.from({ length: cores }, (_, processIndex): Command => {
    const files = pages.flatMap((page, i) =>
      i % cores === processIndex ? ['-i', page.image, join(out, `${i}.xml`)] : [],
    );
    return [
      join(bin, 'kraken'),
      '--raise-on-error',
      '--device',
      'cpu',
      '--threads',
      '1',
      '--alto',
      ...files,
      'segment',
      '-bl',
      'ocr',
      '-m',
      model,
      '--num-line-workers',
      '0',
    ];
  });
  return measureCommand(commands, cores, cores, { OMP_NUM_THREADS: '1' });
}

function formatErrorRates(out?: string): string {
  if (!out || pages.length < SAMPLE_PAGES.length) return '';
  const { rows } = JSON.parse(
    execFileSync(process.execPath, [join(SHARED_DIRECTORY, 'tools/score.mjs'), '--from', out, '--json']).toString(),
  );
  return rows.map(({ cer }: { cer: number }) => cer.toFixed(1)).join(' / ');
}

const CONFIGURATIONS = [
  ['Dubia', runDubia, 2],
  ['Dubia', runDubia, 1],
  ['Tesseract', runTesseract, 2],
  ['kraken', runKraken, 2],
] as const;

console.log(
  `${pages.length} pages, start-up included.${values.recogniser ? '' : " kraken's recogniser has random weights."}\n`,
);
// A shared machine's speed drifts by a tenth within minutes, so the runs are interleaved.
const configurations = CONFIGURATIONS.filter(([name]) => !values.without.includes(name.toLowerCase()));
const runs = configurations.map((): Run[] => []);
for (let round = 0; round < Number(values.rounds); round++) {
  for (const [i, [name, run, cores]] of configurations.entries())
    if (round === 0 || name !== 'kraken') runs[i].push(await run(cores));
}

console.log(
  '| | Cores | Pages a minute | Dubia on two is | In each round | CPU s a page | Largest process, MB | CER % |\n|---|---|---|---|---|---|---|---|',
);
for (const [i, [name, , cores]] of configurations.entries()) {
  const ratios = runs[i].map(({ seconds }, round) => seconds / runs[0][round].seconds);
  const getMedian = (cost: keyof ResourceUsage): number => median(runs[i].map((run) => run[cost]));
  const cells = [
    name,
    cores,
    ((60 * pages.length) / getMedian('seconds')).toFixed(1),
    `${median(ratios).toFixed(2)}×`,
    ratios.map((ratio) => ratio.toFixed(2)).join(', '),
    (getMedian('cpuSeconds') / pages.length).toFixed(2),
    Math.max(...runs[i].map((run) => run.megabytes)),
    formatErrorRates(runs[i][0].out),
  ];
  console.log(`| ${cells.join(' | ')} |`);
}
