// What searching the other readings finds, and what it costs, on real pages with ground truth.
// Each distinct true word of four letters or more is searched for. A hit is correct if its true line has that word.

import { assignWordsToLines } from '../src/geometry/assign-words.ts';
import { searchText } from '../src/search/text-search.ts';
import { listPageAnnotations } from '../src/store/annotations.ts';
import { findCanvas } from '../src/store/canvases.ts';
import { normalizeText, splitWords, toSearchKey } from '../src/text/normalise.ts';
import { buildSource, CANVAS_SIZE, storeReadings } from '../test/support/readings.ts';
import { readGroundTruth } from '../training/calibration/labeled-pages.ts';
import { createTempDirectory, openDataDirectory, readSamplePages, SAMPLE_PAGES } from './support.ts';

const services = openDataDirectory(createTempDirectory());
const { store } = services.resources;
const readings = await readSamplePages();
const document = storeReadings(services, buildSource('All', [...SAMPLE_PAGES.keys()]), (page) => readings[page - 1]);

const lineKeyByWordId = new Map<string, string>();
const lineKeysByTerm = new Map<string, Set<string>>();
for (const [i, page] of SAMPLE_PAGES.entries()) {
  const truth = readGroundTruth(page);
  const words = listPageAnnotations(store, findCanvas(store, document, i + 1)).filter(
    (item) => item.granularity === 'word',
  );
  for (const [line, found] of assignWordsToLines(words, CANVAS_SIZE, truth).byLine.entries()) {
    for (const word of found) lineKeyByWordId.set(word.id, `${i} ${line}`);
    for (const term of splitWords(normalizeText(truth.lines[line].text))
      .map(toSearchKey)
      .filter((term) => /^\p{L}{4,}$/u.test(term))) {
      lineKeysByTerm.set(term, (lineKeysByTerm.get(term) ?? new Set<string>()).add(`${i} ${line}`));
    }
  }
}

const MIN_PROBABILITY_BY_MODE = { 'published text': 2, 'and readings from 20% likely': 0.2, 'and all readings': 0 };
const totals = Object.values(MIN_PROBABILITY_BY_MODE).map(() => ({ expected: 0, found: 0, correct: 0 }));
for (const [q, expectedLines] of lineKeysByTerm) {
  // The truth leaves abbreviations and broken words as they are, so it cannot judge those hits.
  const hits = searchText(store, { q, readings: true, offset: 0, limit: 1000 }).hits.filter(
    (hit) => hit.found !== 'abbreviation' && hit.words.length === 1,
  );
  for (const [i, minProbability] of Object.values(MIN_PROBABILITY_BY_MODE).entries()) {
    const found = new Set(
      hits
        .filter((hit) => hit.found === 'text' || hit.probability >= minProbability)
        .map((hit) => lineKeyByWordId.get(hit.words[0].id) ?? hit.words[0].id),
    );
    totals[i].expected += expectedLines.size;
    totals[i].found += found.size;
    totals[i].correct += [...found].filter((line) => expectedLines.has(line)).length;
  }
}
const formatPercent = (part: number, total: number): string => ((100 * part) / total).toFixed(1);
console.log(`${lineKeysByTerm.size} searches`);
console.table(
  Object.fromEntries(
    Object.keys(MIN_PROBABILITY_BY_MODE).map((name, i) => [
      name,
      {
        recall: formatPercent(totals[i].correct, totals[i].expected),
        precision: formatPercent(totals[i].correct, totals[i].found),
      },
    ]),
  ),
);
await services.close();
