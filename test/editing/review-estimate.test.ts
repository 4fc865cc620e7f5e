// Simulates documents whose true error rate differs from the predicted one, and reviewers with different habits.
import { expect, test } from 'vitest';
import { createMachineLine, getLines, getWords, type Region, type Word } from '../../src/editing/page-elements.ts';
import { adjustToReview, computePageStatistics, sumStatistics } from '../../src/editing/page-statistics.ts';
import { getShiftedErrorProbability } from '../../src/recognition/confidence/review-shift.ts';
import { mean, sigmoid } from '../../src/util/numbers.ts';
import { createSeededRandom, type Random } from '../../src/util/random.ts';
import { buildLineReading } from '../support/readings.ts';
import { createTestDocument } from '../support/server.ts';

const PAGE_COUNT = 10;
const LINES_PER_PAGE = 25;
const LINE = buildLineReading('a b c d e f g h', 0);

function simulateDocument(shift: number, random: Random) {
  const wrongWords = new Set<Word>();
  const pages = Array.from({ length: PAGE_COUNT }, (): Region[] => {
    const lines = Array.from({ length: LINES_PER_PAGE }, (_, rowId) => {
      const words = LINE.words.map((word) => ({ ...word, confidence: sigmoid(2.6 + 4 * (random() + random() - 1)) }));
      return createMachineLine({ ...LINE, words }, [], rowId);
    });
    return [{ id: 0, type: 'main', box: LINE.box, flags: [], lines }];
  });
  const words = getWords(pages.flat());
  for (const word of words) if (random() < getShiftedErrorProbability(word.confidence, shift)) wrongWords.add(word);
  const reviewWord = (word: Word) => {
    const isWrong = wrongWords.delete(word);
    Object.assign(word, { confidence: 1, ...(isWrong ? { review: 'corrected', text: 'x' } : { review: 'confirmed' }) });
  };
  return { pages, words, wrongWords, review: reviewWord, random };
}

type Reviewer = (document: ReturnType<typeof simulateDocument>) => void;

const REVIEWERS: Record<string, Reviewer> = {
  'the 300 most doubtful words': ({ words, review }) =>
    words
      .toSorted((a, b) => a.confidence - b.confidence)
      .slice(0, 300)
      .forEach(review),
  'three whole pages': ({ pages, review }) => getWords(pages.slice(0, 3).flat()).forEach(review),
  'a random third of the words': ({ words, review, random }) => words.filter(() => random() < 1 / 3).forEach(review),
};

/** The mean ratio of estimated to true remaining errors on the pages from `firstPage`, without and with adjustment. */
function measureEstimates(shift: number, reviewer: Reviewer, firstPage = 0) {
  const trials = Array.from({ length: 12 }, (_, seed) => {
    const document = simulateDocument(shift, createSeededRandom('review', seed));
    reviewer(document);
    const statistics = document.pages.map((regions) => computePageStatistics(regions, 0));
    const remainingWords = getWords(document.pages.slice(firstPage).flat());
    return {
      actual: remainingWords.filter((word) => document.wrongWords.has(word)).length,
      raw: sumStatistics(statistics.slice(firstPage)).wrongWords,
      adjusted: sumStatistics(adjustToReview(statistics).slice(firstPage)).wrongWords,
    };
  });
  const getMean = (key: keyof (typeof trials)[0]) => mean(trials.map((trial) => trial[key]));
  return { raw: getMean('raw') / getMean('actual'), adjusted: getMean('adjusted') / getMean('actual') };
}

test.each(Object.keys(REVIEWERS))('reviewing %s corrects the estimate in both directions', (name) => {
  for (const shift of [-1, 1]) {
    const { raw, adjusted } = measureEstimates(shift, REVIEWERS[name]);
    expect(Math.abs(Math.log(raw))).toBeGreaterThan(0.5);
    expect(Math.abs(Math.log(adjusted))).toBeLessThan(0.2);
  }
});

const SELECTIVE_REVIEWERS: Record<string, Reviewer> = {
  'only the wrong words of three pages': ({ pages, wrongWords, review }) =>
    getWords(pages.slice(0, 3).flat())
      .filter((word) => wrongWords.has(word))
      .forEach(review),
  'only the lines with errors of three pages': ({ pages, wrongWords, review }) => {
    for (const line of getLines(pages.slice(0, 3).flat())) {
      line.isManual = line.words.some((word) => wrongWords.has(word));
      if (line.isManual) line.words.forEach(review);
    }
  },
};

test.each(Object.entries({ ...REVIEWERS, ...SELECTIVE_REVIEWERS }))(
  'reviewing %s does not bias the estimate of a calibrated document',
  (_, reviewer) => {
    expect(Math.abs(Math.log(measureEstimates(0, reviewer, 3).adjusted))).toBeLessThan(0.15);
  },
);

test("the API's figures follow the review, until the page is read again or the review is undone", async () => {
  const text = Array(10).fill('aa|ab ba|bb ca|cb da|db').join('\n');
  const { get, api, listAnnotations, applyEdits, undoBatch, storeTexts } = createTestDocument([text, text]);
  const getSecondPageRate = async () => (await get(api)).canvases[1].estimatedErrorRate.words;
  const confirmFirstPage = async () => {
    const words = (await listAnnotations()).filter((item) => item.textGranularity === 'word');
    return (await applyEdits(...words.map(({ id }) => ({ op: 'confirm', annotation: id })))).json;
  };
  expect(await getSecondPageRate()).toBe(0.6);
  const { batch } = await confirmFirstPage();
  const rate = await getSecondPageRate();
  expect(rate).toBeLessThan(0.35);
  expect((await get(api)).estimatedErrorRate.words).toBeCloseTo(rate / 2, 2);
  expect((await get(`${api}/statistics`)).remainingErrors).toBeCloseTo(40 * rate, 0);
  await undoBatch(batch);
  expect(await getSecondPageRate()).toBe(0.6);
  await confirmFirstPage();
  storeTexts([text.replaceAll('b', 'c'), text]);
  expect(await getSecondPageRate()).toBe(0.6);
});
