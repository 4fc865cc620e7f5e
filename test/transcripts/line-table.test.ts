import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseLineTable } from '../../src/transcripts/parse/line-table.ts';

const text = fc.stringMatching(/^[a-zé][a-zé ,;"<&']{0,20}[a-zé]$/);

test('a table of lines is read whatever its delimiter, line ends and column order', async () => {
  const table = fc
    .array(text, { minLength: 1 })
    .map((texts) => texts.map((content, i) => ({ image: `line ${i}.PNG`, text: content })));
  const options = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t'),
    record_delimiter: fc.constantFrom('unix', 'windows'),
    header: fc.boolean(),
    columns: fc.constantFrom(['image', 'text'], ['text', 'image']),
  });
  await fc.assert(
    fc.property(
      table,
      options,
      (rows, format) => void expect(parseLineTable(stringify(rows, format), 'lines.csv')).toEqual(rows),
    ),
  );
});

test.each(['jp2', 'J2K', 'avif', 'jfif'])('a table may name .%s files', (extension) => {
  const image = `1.${extension}`;
  for (const csv of [`${image};a, b`, `a, b;${image}`])
    expect(parseLineTable(csv, 'lines.csv')).toEqual([{ image, text: 'a, b' }]);
});
