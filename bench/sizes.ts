// Times each command on a typical input and on one about ten times as large, to show what grows faster than its input.
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { EXPORT_FORMATS } from '../src/domain/settings.ts';
import { buildSource, storeReadings } from '../test/support/readings.ts';
import {
  createTempDirectory,
  measureMilliseconds,
  openDataDirectory,
  readSamplePages,
  runCliOrThrow,
  SAMPLE_PAGES,
} from './support.ts';

const directory = createTempDirectory();
const page = SAMPLE_PAGES.find(({ document }) => document.endsWith('bnf-it-434')) ?? SAMPLE_PAGES[0];
const { width, height } = await sharp(page.image).metadata();

console.log('| | Typical | Large | Seconds | Seconds | Ratio |\n|---|---|---|---|---|---|');
async function compareSizes(
  name: string,
  sizes: [string, string],
  task: (sizeIndex: number) => unknown,
): Promise<void> {
  const smallTime = await measureMilliseconds(() => task(0));
  const largeTime = await measureMilliseconds(() => task(1));
  console.log(
    `| ${name} | ${sizes.join(' | ')} | ${(smallTime / 1000).toFixed(2)} | ${(largeTime / 1000).toFixed(2)} | ${(largeTime / smallTime).toFixed(1)} |`,
  );
}
const runRead = (...args: string[]) => runCliOrThrow('read', ...args, '--data', createTempDirectory());

const [huge, dense] = ['huge.jpg', 'dense.jpg'].map((name) => join(directory, name));
await sharp(page.image)
  .resize(Math.round(width * Math.sqrt(1e8 / (width * height))))
  .toFile(huge);
const tiles = [...Array(8).keys()].map((i) => ({ input: page.image, left: width * (i % 4), top: height * (i >> 2) }));
await sharp({ create: { width: 4 * width, height: 2 * height, channels: 3, background: 'white' } })
  .composite(tiles)
  .toFile(dense);
await compareSizes('`read`: pixels', [`${Math.round((width * height) / 1e6)} million`, '100 million'], (sizeIndex) =>
  runRead(sizeIndex ? huge : page.image),
);
await compareSizes('`read`: lines', ['40', '320'], (sizeIndex) => runRead(sizeIndex ? dense : page.image));
await compareSizes('`read`: runs', ['5', '50'], (sizeIndex) => runRead(page.image, '--runs', sizeIndex ? '50' : '5'));

const truthDirectories = [1, 10].map((copies) => {
  const truthDirectory = join(directory, `${copies}`);
  mkdirSync(truthDirectory);
  for (let i = 0; i < copies; i++)
    for (const kind of ['xml', 'image'] as const) cpSync(page[kind], join(truthDirectory, i + page[kind].slice(-4)));
  return truthDirectory;
});
await compareSizes('`eval`: pages', ['1', '10'], (sizeIndex) =>
  runCliOrThrow('eval', truthDirectories[sizeIndex], '--out', createTempDirectory(), '--data', directory),
);
await compareSizes('`learn`: pages', ['1', '10'], (sizeIndex) =>
  runCliOrThrow('learn', truthDirectories[sizeIndex], '--out', createTempDirectory(), '--data', directory),
);

const services = openDataDirectory(directory);
const readings = await readSamplePages(10);
const documents = [50, 500].map((pages) =>
  storeReadings(services, buildSource(`${pages}`, [...Array(pages).keys()]), (i) => readings[i % readings.length]),
);
for (const format of EXPORT_FORMATS.filter((name) => name !== 'truth')) {
  await compareSizes(`\`export\` as ${format}: pages`, ['50', '500'], (sizeIndex) =>
    runCliOrThrow(
      'export',
      documents[sizeIndex].key,
      '--format',
      format,
      '--out',
      join(createTempDirectory(), 'out'),
      '--data',
      directory,
    ),
  );
}
await compareSizes('Deleting: pages', ['50', '500'], (sizeIndex) =>
  services.trash.deleteDocument(documents[sizeIndex], false),
);
await services.close();
