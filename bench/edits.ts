// How the time of one edit and one undo depends on the length of its page's edit log.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '../src/domain/limits.ts';
import { openServices } from '../src/services/index.ts';
import { median } from '../src/util/numbers.ts';
import { buildReadingFromText, buildSource, storeReadings } from '../test/support/readings.ts';

const LOG_LENGTHS = [10, 10_000];
const SAMPLE_COUNT = 60;
const PAGE_TEXT = Array(30).fill('beatus uir qui non|nun abiit in consilio|consilia impiorum et in').join('\n');
const AUTHOR = { author: 'benchmark' };

const dataDirectory = mkdtempSync(join(tmpdir(), 'dubia-bench-'));
const services = openServices({ dataDirectory, workerCount: 1 });

const pages = LOG_LENGTHS.map((logLength) => {
  const document = storeReadings(services, buildSource(`Log of ${logLength}`, [1]), () =>
    buildReadingFromText(PAGE_TEXT),
  );
  const words = services.annotations.listOnPage(document, 1).filter(({ granularity }) => granularity === 'word');
  let editCount = 0;
  const editWords = (count: number): string => {
    const corrections = Array.from({ length: count }, () => {
      editCount++;
      return { op: 'correct', annotation: words[editCount % words.length].id, text: `w${editCount}` } as const;
    });
    return services.corrections.applyCorrections(document, corrections, AUTHOR).batch;
  };
  while (editCount < logLength) editWords(Math.min(LIMITS.changesPerBatch, logLength - editCount));
  return { logLength, document, editWords, editTimes: [] as number[], undoTimes: [] as number[] };
});

/** CPU time in milliseconds, which other processes do not affect. */
function measureCpuTime<T>(times: number[], run: () => T): T {
  const start = process.cpuUsage();
  const result = run();
  const { user, system } = process.cpuUsage(start);
  times.push((user + system) / 1000);
  return result;
}

for (let sample = 0; sample < SAMPLE_COUNT; sample++) {
  for (const { document, editWords, editTimes, undoTimes } of pages) {
    const batch = measureCpuTime(editTimes, () => editWords(1));
    measureCpuTime(undoTimes, () => services.corrections.undoBatch(document, batch, AUTHOR.author));
  }
}
console.table(
  pages.map(({ logLength, editTimes, undoTimes }) => ({
    logLength,
    editMs: median(editTimes),
    undoMs: median(undoTimes),
  })),
);
await services.close();
rmSync(dataDirectory, { recursive: true });
