import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { assignResponseWords } from '../../src/recognition/readers/word-assignment.ts';
import { type ScriptedReply, startChatEndpoint } from '../support/chat-endpoint.ts';
import { spawnCli } from '../support/cli.ts';
import { writeFiles } from '../support/external-models.ts';
import { createTempDirectory } from '../support/server.ts';
import { PICTURE, readWith, TRUTH } from './support.ts';

const PAGE = TRUTH.join('\n');

async function readAs(replies: ScriptedReply[], runs = replies.length, descriptor = {}) {
  const { url, calls } = await startChatEndpoint((call) => replies[Math.min(call, replies.length - 1)]);
  const path = writeFiles(createTempDirectory(), {
    'reader.json': JSON.stringify({ kind: 'chat', seconds: 1, ...descriptor }),
  });
  const page = await readWith([{ name: 'vlm', path, endpoint: url }], { runs });
  return { ...page, calls, run: (run: number) => page.lines.map((line) => line.runs[run]) };
}

const omitLines = (...lines: number[]) => TRUTH.map((line, i) => (lines.includes(i) ? null : line));

test('runs that drop, repeat, reorder and join lines are aligned to the detected lines', async () => {
  const [a, b, c, d, e, f] = TRUTH;
  const answers = [
    [a, b, d, e, f],
    [a, b, b, c, d, e, f],
    [f, e, a, c, b, d],
    [`${a} ${b} ${c}`, '', `${d} ${e} ${f}`],
  ];
  const page = await readAs(answers.map((lines) => lines.join('\r\n')));
  expect([0, 1, 2, 3].map(page.run)).toEqual([omitLines(2), TRUTH, TRUTH, TRUTH]);
  expect(page.texts).toEqual(TRUTH);
  expect(page.lines[2].flags).toContain('dropped-text');
  expect(page.lines[2].words[0].agreement).toBe(0.75);
  expect(page.lines[2].words[0].confidence).toBeLessThan(page.lines[3].words[0].confidence);
});

test('a truncated line, a loop, reasoning and commentary are excluded from the text', async () => {
  const page = await readAs([
    { text: PAGE.slice(0, -8), finish: 'length' },
    { text: `${TRUTH.slice(0, 3).join('\n')}\nin hunc`, loop: ' et mundus' },
    `<think>It may be "${TRUTH[0].toUpperCase()}".</think>Here is the transcription:\n\`\`\`text\n${PAGE}\n\`\`\`\nLet me know if you need more.`,
    'I am sorry, but I cannot make out the writing in this image.',
  ]);
  expect([0, 1, 2, 3].map(page.run)).toEqual([omitLines(5), omitLines(3, 4, 5), TRUTH, omitLines(0, 1, 2, 3, 4, 5)]);
  expect(page.flags).toContain('surplus-text');
});

test('a response without a transcription fails the page, and the error quotes it', async () => {
  await expect(readAs(['The image shows a medieval manuscript.'])).rejects.toThrow(/began "The image shows.*prompt/);
});

test('a page with the no-text response has no words, and its ink is marked as unread', async () => {
  const page = await readAs(['NO-TEXT']);
  expect(page.words).toEqual([]);
  expect(page.regions.map((region) => region.type)).toEqual(Array(6).fill('unread'));
});

test('a script that the guide cannot read is assigned by line order', async () => {
  const greek = TRUTH.map((line) =>
    line.toLowerCase().replace(/[a-z]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 848)),
  );
  const page = await readAs([`Transcription:\n${greek.join('\n')}`]);
  expect(page.texts).toEqual(greek);
  const starts = page.lines[2].words.map((word) => word.box.x);
  expect(starts).toEqual((await readAs([PAGE])).lines[2].words.map((word) => expect.closeTo(word.box.x, -1.7)));
});

test('the client honours Retry-After, and retries after a timeout or a broken stream', async () => {
  const faults = [
    { status: 429, headers: { 'retry-after': '0.4' } },
    { text: 'il', hang: true },
    { text: 'illum', drop: true },
  ];
  const { texts, calls } = await readAs([...faults, PAGE], 1);
  expect(texts).toEqual(TRUTH);
  expect(calls[1].at - calls[0].at).toBeGreaterThan(390);
  expect(new Set(calls.map(({ body }) => body.seed)).size).toBe(1);
  await expect(readAs([{ hang: true }], 1, { seconds: 0.1 })).rejects.toThrow(/timed out/);
});

test('a field that the server rejects is omitted, and a redirect is not followed', async () => {
  const { calls } = await readAs([{ status: 400, text: 'Unrecognized argument: chat_template_kwargs' }, PAGE], 2);
  expect(calls.map(({ body }) => 'chat_template_kwargs' in body)).toEqual([true, false, false]);
  const other = await startChatEndpoint(() => PAGE);
  await expect(readAs([{ status: 307, headers: { location: `${other.url}/chat/completions` } }])).rejects.toThrow(
    /answered 307/,
  );
  expect(other.calls).toEqual([]);
});

test('comma-qwen gets its prompt unchanged after the image, and its key is in no output or file', async () => {
  const directory = createTempDirectory();
  const key = 'sk-only-for-this-test';
  const prompt = 'Follow the rules.\n\nKeep ꝑ and ⁊.\n';
  writeFiles(directory, { 'page.png': PICTURE, 'prompt.txt': `\ufeff${prompt}` });
  const { url, calls } = await startChatEndpoint((call) =>
    call === 0 ? { status: 401, text: `Wrong key ${key}` } : PAGE,
  );
  const data = join(directory, 'data');
  const read = (...more: string[]) =>
    spawnCli(['read', join(directory, 'page.png'), '--data', data, '--model', `comma-qwen@${url}`, ...more], {
      DUBIA_API_KEY: key,
    }).ended;
  expect(await read()).toMatchObject({ status: 2, stderr: expect.stringMatching(/needs the prompt.*--prompt/) });
  const refused = await read('--prompt', join(directory, 'prompt.txt'));
  expect(refused).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/answered 401.*Wrong key \[key\].*DUBIA_API_KEY/),
  });
  const done = await read('--prompt', join(directory, 'prompt.txt'));
  expect(done).toMatchObject({ status: 0, stderr: expect.stringContaining('no calibration') });

  const { body, headers } = calls[1];
  expect(headers.authorization).toBe(`Bearer ${key}`);
  expect(body).toMatchObject({
    model: 'comma-qwen',
    stream: true,
    temperature: 0.7,
    top_p: 0.95,
    max_tokens: 3072,
    repeat_penalty: 1.1,
  });
  const [picture, text] = body.messages[0].content;
  expect(text).toEqual({ type: 'text', text: prompt });
  expect(await sharp(Buffer.from(picture.image_url.url.split(',')[1], 'base64')).metadata()).toMatchObject({
    format: 'jpeg',
  });
  expect(new Set(calls.slice(1).map((call) => call.body.seed)).size).toBe(5);
  const files = readdirSync(data, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const kept = files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'));
  expect(kept.join()).toContain(url);
  expect([refused.stderr, done.stderr, ...kept].join()).not.toContain(key);
});

test('no word is assigned to two lines, and distinct lines are found in any order', async () => {
  const word = fc.stringMatching(/^[a-h]{2,7}$/);
  const line = fc.array(word, { minLength: 5, maxLength: 8 }).map((words) => words.join(' '));
  const lines = fc.uniqueArray(line, { maxLength: 8 });
  await fc.assert(
    fc.property(
      lines.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all))),
      ([guides, written]) => {
        const words = written.flatMap((text, row) => text.split(' ').map((one) => ({ text: one, line: row })));
        const places = assignResponseWords(words, guides);
        const claimed = places.flatMap((place) => (place ? [...words.keys()].slice(place.from, place.to) : []));
        expect(new Set(claimed).size).toBe(claimed.length);
        const found = places.map(
          (place) =>
            place &&
            words
              .slice(place.from, place.to)
              .map(({ text }) => text)
              .join(' '),
        );
        expect(found).toEqual(guides.map((guide) => (written.includes(guide) ? guide : undefined)));
      },
    ),
  );
});
