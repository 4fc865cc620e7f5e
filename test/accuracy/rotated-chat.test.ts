import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { getBaselineRotation } from '../../src/geometry/rotation.ts';
import { loadEnsemble } from '../../src/models/load-ensemble.ts';
import { startChatEndpoint } from '../support/chat-endpoint.ts';
import { readDemoPage } from '../support/cli.ts';
import { readImageInProcess, readImageWithEnsemble } from '../support/pages.ts';

const TRUTH = readFileSync('iiif/demo/1.txt', 'utf8').trim();

test.each(['page', 'region'] as const)('a rotated %s is sent upright to a vision-language model', async (scope) => {
  const { url, calls } = await startChatEndpoint(() => TRUTH);
  const ensemble = await loadEnsemble({ readers: [{ name: 'vlm', endpoint: url, scope }] });
  const page = await readImageWithEnsemble(await sharp(readDemoPage(1)).rotate(90).toBuffer(), ensemble, { runs: 1 });
  expect(page.text.split('\n').slice(-6)).toEqual(TRUTH.split('\n').slice(-6));
  const dataUrl = calls[0].body.messages[0].content[0].image_url.url;
  const sent = await readImageInProcess(Buffer.from(dataUrl.split(',')[1], 'base64'), { runs: 1 });
  expect(new Set(sent.lines.map((line) => getBaselineRotation(line.baseline)))).toEqual(new Set([0]));
});
