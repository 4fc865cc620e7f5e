import * as fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { FAKE_ALPHABET } from './fake-model.ts';
import { readImageInProcess } from './pages.ts';
import { getExpectedText, getSampleText, paintPage, paintSamplePage } from './painted-page.ts';

test('the fake model reads every glyph, also when it is doubled', async () => {
  const word = fc.string({ unit: fc.constantFrom(...FAKE_ALPHABET.slice(1)), minLength: 2, maxLength: 5 });
  const line = fc.array(word, { minLength: 3, maxLength: 5 }).map((words) => `aa ${words.join(' ')}`);
  await fc.assert(
    fc.asyncProperty(fc.array(line, { minLength: 1, maxLength: 3 }), async (lines) => {
      const text = lines.join('\n');
      expect((await readImageInProcess(await paintPage(text))).text).toBe(text);
    }),
    { numRuns: 10 },
  );
});

test.each([0.6, 1, 3.3])('a page that is scaled by %d and compressed again reads the same', async (scale) => {
  const image = sharp(await paintSamplePage());
  const { width } = await image.metadata();
  const page = await readImageInProcess(
    await image
      .resize(Math.round(scale * width))
      .jpeg()
      .toBuffer(),
  );
  expect(page.text).toBe(getExpectedText(getSampleText()));
  expect(page.flags).toEqual([]);
  expect(page.words.filter((word) => word.confidence < 0.9).map((word) => word.text)).toEqual(['apud', 'factum']);
});
