// The contract of src/recognition/readers/reader.ts, for every kind of reader.
import { expect, test } from 'vitest';
import { computeIou } from '../../src/geometry/box.ts';
import { reorderBidi } from '../../src/text/direction.ts';
import { sum } from '../../src/util/numbers.ts';
import { startChatEndpoint } from '../support/chat-endpoint.ts';
import { FAMILY_FILES, writeFiles } from '../support/external-models.ts';
import { createTempDirectory } from '../support/server.ts';
import { DUBIA, readWith, TRUTH } from './support.ts';

const createExternalReader = (family, ...options) => ({
  name: family,
  path: writeFiles(createTempDirectory(), FAMILY_FILES[family](...options)),
});
const createChatReader = async (scope) => {
  const { url } = await startChatEndpoint((call) =>
    scope === 'line' ? TRUTH[Math.floor(call / 3) % 6] : TRUTH.join('\n'),
  );
  return { name: 'vlm', endpoint: url, scope };
};

const READER_KINDS = {
  'the bundled model': async () => [DUBIA],
  ...Object.fromEntries(
    Object.keys(FAMILY_FILES).map((family) => [`the ${family} layout`, async () => [createExternalReader(family)]]),
  ),
  ...Object.fromEntries(
    ['page', 'region', 'line'].map((scope) => [
      `a vision-language model with scope ${scope}`,
      async () => [await createChatReader(scope)],
    ]),
  ),
  'three together': async () => [DUBIA, createExternalReader('paddle'), await createChatReader('page')],
};

const bundled = await readWith([DUBIA]);

test.each(Object.entries(READER_KINDS))(
  '%s gives each word a text, a box and a confidence',
  async (_, createReaders) => {
    const readers = await createReaders();
    const page = await readWith(readers);
    expect(page.errors).toBeLessThan(0.08);
    expect(page.flags).toEqual(readers.length === 1 && readers[0] === DUBIA ? [] : ['uncalibrated']);
    for (const line of page.lines) {
      expect(line.runs).toHaveLength(3 * readers.length);
      expect(line.flags).toEqual(page.flags);
    }
    for (const { text, confidence, agreement, readings, flags } of page.words) {
      expect(text).toBe(text.normalize().replace(/\s/g, ''));
      expect(confidence).toBeGreaterThan(0);
      expect(confidence).toBeLessThan(1);
      expect(sum(readings.map(({ count }) => count))).toBe(3 * readers.length);
      expect(readings.find(({ value }) => value === text).count / (3 * readers.length)).toBe(agreement);
      expect(flags).toEqual(page.flags);
    }
    const matchedWords = bundled.words.filter((word) =>
      page.words.some((other) => other.text === word.text && computeIou(word.box, other.box) > 0.7),
    );
    expect(matchedWords.length / bundled.words.length).toBeGreaterThan(0.75);
    expect(await readWith(readers)).toEqual(page);
  },
);

test.each(Object.entries(READER_KINDS))('%s publishes one of its runs with select=medoid', async (_, createReaders) => {
  const { lines, texts } = await readWith(await createReaders(), { select: 'medoid' });
  expect(texts).toHaveLength(6);
  for (const [i, text] of texts.entries()) expect(lines[i].runs).toContain(text);
});

test('right-to-left text is in logical order, with its first word on the right', async () => {
  // Each Latin letter is relabelled as a Hebrew one, so the recogniser outputs Hebrew in visual order.
  const toHebrew = (text: string) =>
    text.replace(/[a-z]/g, (letter) => String.fromCharCode(0x5d0 + letter.charCodeAt(0) - 97));
  const page = await readWith([createExternalReader('kraken', toHebrew)]);
  const expected = [...toHebrew('que illuminat omnem hominem uenientem')].reverse().join('');
  const line = page.lines[2];
  expect(
    line.words.map((word) => word.text).filter((word) => expected.split(' ').includes(word)).length,
  ).toBeGreaterThan(2);
  expect(line.words.at(-1).text).toBe(expected.split(' ').at(-1));
  expect(line.words.map((word) => word.box.x)).toEqual(line.words.map((word) => word.box.x).sort((a, b) => b - a));
  expect(line.words.at(-1).agreement).toBe(1);
});

test.each([
  ['םולש', 'שלום', [0]],
  ['.1948 תנשב (םולש)', '(שלום) בשנת 1948.', [2, 1, 0]],
  ['רמא Magna Carta ןושארה ךלמה', 'המלך הראשון Magna Carta אמר', [4, 3, 1, 2, 0]],
  ['he said םולש םכילע to me', 'he said עליכם שלום to me', [0, 1, 3, 2, 4, 5]],
])('%s in visual order is %s in logical order', (visualText, logicalText, words) => {
  expect(reorderBidi(visualText)).toEqual({ text: logicalText, words });
  expect(reorderBidi(logicalText).text).toBe(visualText);
});

test('a second reader that reads another word lowers confidence, and its word is among the readings', async () => {
  const introduceError = (text: string) => text.replace('illuminat', 'illustrat');
  const [agreeing, differing] = await Promise.all(
    [String, introduceError].map(async (change) => {
      const { url } = await startChatEndpoint(() => change(TRUTH.join('\n')));
      return (await readWith([DUBIA, { name: 'vlm', endpoint: url }])).lines[2].words[1];
    }),
  );
  expect([agreeing.agreement, differing.agreement]).toEqual([1, 0.5]);
  expect(agreeing.confidence).toBeGreaterThan(0.8);
  expect(1 - differing.confidence).toBeGreaterThan(3 * (1 - agreeing.confidence));
  expect(
    differing.readings
      .slice(0, 2)
      .map(({ value }) => value)
      .sort(),
  ).toEqual(['illuminat', 'illustrat']);
});
