// Times the server over HTTP on a store of ten million words, beside one of a hundred thousand.
//   store.ts [DIRECTORY]    keeps the stores there, and uses them again
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { PageReading } from '../src/domain/reading.ts';
import { DATABASE_FILE } from '../src/store/data-directory.ts';
import { withWriteTransaction } from '../src/store/database.ts';
import { sum } from '../src/util/numbers.ts';
import { createSeededRandom } from '../src/util/random.ts';
import { startServer } from '../test/support/cli.ts';
import { buildSource, storeReadings } from '../test/support/readings.ts';
import {
  computeP95,
  createTempDirectory,
  getMemoryMegabytes,
  measureMilliseconds,
  openDataDirectory,
  readSamplePages,
} from './support.ts';

const PAGE_NUMBERS = Array.from({ length: 400 }, (_, i) => i + 1);
const CONSONANTS = 'bcfghlp';
const SAMPLE_COUNT = 300;

const countWords = (page: PageReading): number =>
  sum(page.regions.flatMap((region) => region.lines.map((line) => line.words.length)));

/** Other words of the same shape, so that the vocabulary grows while the commonest words stay common. */
function rotateConsonants(page: PageReading, shift: number): PageReading {
  const rotateText = (text: string): string =>
    text.replace(/[bcfghlp]/g, (letter) => CONSONANTS[(CONSONANTS.indexOf(letter) + shift) % CONSONANTS.length]);
  return JSON.parse(JSON.stringify(page), (key, value) =>
    key === 'text' || key === 'value' ? rotateText(value) : key === 'runs' ? value.map(rotateText) : value,
  );
}

let sampleReadings: PageReading[] | undefined;

async function generateStore(dataDirectory: string, words: number): Promise<void> {
  sampleReadings ??= await readSamplePages();
  const services = openDataDirectory(dataDirectory);
  for (let stored = 0, book = 0; stored < words; book++) {
    const pages = sampleReadings.map((page) => rotateConsonants(page, book));
    const getNextReading = (page: number): PageReading => {
      stored += countWords(pages[page % pages.length]);
      return pages[page % pages.length];
    };
    withWriteTransaction(services.resources.store, () =>
      storeReadings(services, buildSource(`Book ${book}`, PAGE_NUMBERS), getNextReading),
    );
  }
  await services.close();
}

async function measureStore(dataDirectory: string): Promise<Record<string, number>> {
  const bytes = statSync(join(dataDirectory, DATABASE_FILE)).size;
  const server = await startServer(dataDirectory, '--workers', '1');
  const { documents }: { documents: { id: string; words: number }[] } = await server.api('/api/documents?limit=1000');
  const random = createSeededRandom('store');
  const pickRandom = <T>(items: T[]): T => items[Math.floor(random() * items.length)];
  const get = async (path: string, init?: RequestInit): Promise<void> => {
    const response = await fetch(server.base + path, init);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    await response.arrayBuffer();
  };
  const times: Record<string, number[]> = {};
  for (let i = -30; i < SAMPLE_COUNT; i++) {
    const { id } = pickRandom(documents);
    const page = pickRandom(PAGE_NUMBERS);
    const { items } = await server.api(`/api/annotations?document=${id}&canvas=${page}&limit=200`);
    const wordIndex = Math.floor(random() * (items.length - 2));
    // Words are drawn from the text, so common ones are searched for most often.
    const [word, phrase] = [1, 2].map((length) =>
      encodeURIComponent(
        items
          .slice(wordIndex, wordIndex + length)
          .map((item: { body: { value: string } }) => item.body.value)
          .join(' '),
      ),
    );
    const body = JSON.stringify({ changes: [{ op: 'correct', annotation: items.at(-1).id, text: `verbum${i}` }] });
    const tasks = {
      "a page's annotations": () => get(`/iiif/${id}/${pickRandom(PAGE_NUMBERS)}/annotations.json`),
      'the next 20 doubtful words of a document': () =>
        get(`/api/annotations?document=${id}&sort=confidence&review=unreviewed&limit=20`),
      'the same, of all documents': () => get('/api/annotations?sort=confidence&review=unreviewed&limit=20'),
      'search in a document': () => get(`/iiif/${id}/search/2?q=${word}`),
      'search in all documents': () => get(`/api/search?q=${word}`),
      'similar words in all documents': () => get(`/api/search/similar?q=${word}`),
      'a phrase in all documents': () => get(`/api/search?q=${phrase}`),
      autocomplete: () =>
        get(`/iiif/${id}/search/2/autocomplete?q=${encodeURIComponent(items[wordIndex].body.value.slice(0, 2))}`),
      'a correction': () =>
        get(`/api/documents/${id}/edits`, { method: 'POST', headers: { 'content-type': 'application/json' }, body }),
    };
    for (const [name, task] of Object.entries(tasks)) {
      const time = await measureMilliseconds(task);
      if (i >= 0) times[name] = [...(times[name] ?? []), time];
    }
  }
  const words = sum(documents.map((document) => document.words));
  const metrics = Object.fromEntries(Object.entries(times).map(([name, all]) => [`${name}, p95 ms`, computeP95(all)]));
  metrics['server before exports, peak MB'] = getMemoryMegabytes(server.child.pid, 'VmHWM');
  for (const format of ['text', 'tei', 'alto', 'json']) {
    metrics[`export of 400 pages as ${format}, s`] =
      (await measureMilliseconds(() => get(`/api/documents/${documents[0].id}/export/${format}`))) / 1000;
  }
  metrics['server after exports, peak MB'] = getMemoryMegabytes(server.child.pid, 'VmHWM');
  await server.stop();
  return { words, 'bytes a word': bytes / words, ...metrics };
}

const root = process.argv[2] ?? createTempDirectory();
const results: Record<string, number>[] = [];
for (const words of [1e5, 1e7]) {
  const dataDirectory = join(root, String(words));
  if (!existsSync(dataDirectory)) await generateStore(dataDirectory, words);
  results.push(await measureStore(dataDirectory));
}
const [small, large] = results;
const roundSignificant = (value: number): number => Number(value.toPrecision(3));
console.table(
  Object.fromEntries(
    Object.keys(small).map((name) => [
      name,
      {
        small: roundSignificant(small[name]),
        large: roundSignificant(large[name]),
        ratio: roundSignificant(large[name] / small[name]),
      },
    ]),
  ),
);
