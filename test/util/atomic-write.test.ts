import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createAtomically, writeFileAtomically, writeFileAtomicallySync } from '../../src/util/atomic-write.ts';
import { createTempDirectory } from '../support/server.ts';

test('a stream that fails midway leaves the old content and no temporary file', async () => {
  const directory = createTempDirectory();
  const path = join(directory, 'text.txt');
  writeFileAtomicallySync(path, 'old');
  async function* failMidway(): AsyncIterable<string> {
    yield 'new';
    throw new Error('The source failed.');
  }
  await expect(writeFileAtomically(path, failMidway())).rejects.toThrow('The source failed.');
  expect(readFileSync(path, 'utf8')).toBe('old');
  expect(readdirSync(directory)).toEqual(['text.txt']);
});

test('parent directories are created, and a file name of the maximum length is accepted', async () => {
  const path = join(createTempDirectory(), 'a', 'b', 'x'.repeat(255));
  await writeFileAtomically(path, ['one ', Buffer.from('two')]);
  expect(readFileSync(path, 'utf8')).toBe('one two');
});

test('without overwrite, exactly one of several concurrent writes succeeds, and its content stays', async () => {
  const directory = createTempDirectory();
  const path = join(directory, 'page.jpg');
  const contents = ['first', 'second', 'third'];
  const results = await Promise.allSettled(
    contents.map((text) => writeFileAtomically(path, text, { overwrite: false })),
  );
  const errorCodes = results.flatMap((result) => (result.status === 'rejected' ? result.reason.code : []));
  expect(errorCodes).toEqual(['EEXIST', 'EEXIST']);
  expect(readFileSync(path, 'utf8')).toBe(contents[results.findIndex(({ status }) => status === 'fulfilled')]);
  expect(() => writeFileAtomicallySync(path, 'fourth', { overwrite: false })).toThrow(/EEXIST/);
  expect(readdirSync(directory)).toEqual(['page.jpg']);
});

test('a directory appears complete or not at all', async () => {
  const parent = createTempDirectory();
  const fillDirectory = (directory: string): void => {
    mkdirSync(directory);
    writeFileSync(join(directory, 'weights'), 'data');
  };
  const failing = createAtomically(join(parent, 'broken'), (directory) => {
    fillDirectory(directory);
    throw new Error('The disk is full.');
  });
  await expect(failing).rejects.toThrow('The disk is full.');
  await createAtomically(join(parent, 'model'), fillDirectory);
  expect(readdirSync(parent, { recursive: true })).toEqual(['model', join('model', 'weights')]);
});
