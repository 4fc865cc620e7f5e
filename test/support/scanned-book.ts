// A directory of painted pages, which the fake model reads.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { paintPage } from './painted-page.ts';
import { createTempDirectory, createTestServer } from './server.ts';

/** Four leaves that share no phrase. */
export const LEAF_TEXTS = {
  A: 'Beatus homo qui timet deum\nin mandatis eius cupit nimis',
  B: 'Quare fremuerunt gentes\net populi meditati sunt',
  C: 'Domine quid multiplicati\nqui tribulant animam meam',
  D: 'Cum inuocarem exaudiuit\ndilatasti mihi miserere',
};
export type Leaf = keyof typeof LEAF_TEXTS;

/** Writes each leaf under its file name. Another `lineHeight` gives another scan of the same leaves. */
export async function writeScans(directory: string, leaves: Record<string, Leaf>, lineHeight?: number): Promise<void> {
  mkdirSync(directory, { recursive: true });
  for (const [name, leaf] of Object.entries(leaves)) {
    writeFileSync(join(directory, name), await paintPage(LEAF_TEXTS[leaf], { lineHeight }));
  }
}

/** A test server whose workers are running. */
export function createReadingServer(dataDirectory = createTempDirectory()) {
  const server = createTestServer({}, dataDirectory);
  const { services, get, send } = server;
  services.workers.start();
  const listWords = async (key: string, page: number) =>
    (await get(`/api/annotations?document=${key}&canvas=${page}`)).items;
  return {
    ...server,
    dataDirectory,
    /** Adds a source, waits until it is read, and returns its document's public id. */
    async readSource(source: string, again = false): Promise<string> {
      const { documents } = await services.reading.addSource({
        source,
        allowFiles: true,
        again,
        settings: { runs: 1 },
      });
      await services.workers.waitUntilRead([documents[0].id]);
      return documents[0].key;
    },
    /** Returns the id of the word. */
    async correctFirstWord(key: string, page: number, text: string): Promise<string> {
      const [{ id }] = await listWords(key, page);
      await send('POST', `/api/documents/${key}/edits`, { changes: [{ op: 'correct', annotation: id, text }] });
      return id;
    },
    /** The first two words of each page. */
    async listIncipits(key: string): Promise<string[]> {
      const { canvases } = await get(`/api/documents/${key}`);
      const pages = await Promise.all(canvases.map((_: unknown, index: number) => listWords(key, index + 1)));
      return pages.map((words) => `${words[0]?.body.value} ${words[1]?.body.value}`);
    },
    countReadings: () => services.resources.store.$client.prepare('select count(*) from readings').pluck().get(),
  };
}
