// Reads a source, lists its most doubtful words, and serves Dubia under /htr in an app of your own.
//   node embed.mjs SOURCE DATA_DIRECTORY PORT
import { randomUUID } from 'node:crypto';
import { serve } from '@hono/node-server';
import { openDubia } from 'dubia';
import { Hono } from 'hono';
import { mount } from 'hono/mount';

const [source, data, port] = process.argv.slice(2);
const dubia = await openDubia({ data });
const { documents } = await dubia.read(source, { pages: '1' });

const words = documents[0].page(1).regions.flatMap((region) => region.lines.flatMap((line) => line.words));
for (const { text, confidence } of words.sort((a, b) => a.confidence - b.confidence).slice(0, 5))
  console.log(confidence.toFixed(2), text);

const publicUrl = `http://127.0.0.1:${port}/htr`;
const token = randomUUID();
const app = new Hono().get('/', (c) => c.text('Your own pages'));
app.all('/htr/*', mount(dubia.app({ publicUrl, tokens: [token] }).fetch));
serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(port) }, () =>
  console.log(`${publicUrl}/view/${documents[0].id} takes the token ${token}`),
);
