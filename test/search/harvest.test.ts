// A harvester that applies `modifiedSince` responses to its copy must end with what a full harvest gives.
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTestDocument } from '../support/server.ts';

test('an incremental harvest follows deletions, new readings, moved and removed pages, and the trash', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const book = createTestDocument(['alpha\nbeta\ngamma\ndelta', 'epsilon\nzeta\neta']);
  const copy = new Map<string, string>();
  let since = new Date(0);

  const harvestInto = async (lines: Map<string, string>, query: string): Promise<void> => {
    for (let url = `/api/annotations?granularity=line&limit=2${query}`; url; ) {
      const { items, removed = [], removedDocuments = [], next } = await book.get(url);
      for (const { id, body, target } of items) lines.set(id, `${body.value} ${target.source.id}`);
      for (const { id } of removed) lines.delete(id);
      for (const id of lines.keys()) if (removedDocuments.some((key: string) => id.includes(key))) lines.delete(id);
      url = next;
    }
  };
  const expectCopyToMatch = async (expectedCount: number): Promise<void> => {
    await harvestInto(copy, `&modifiedSince=${since.toISOString()}`);
    vi.setSystemTime(Date.now() + 1000);
    since = new Date();
    const expected = new Map<string, string>();
    await harvestInto(expected, '');
    expect(copy).toEqual(expected);
    expect(copy.size).toBe(expectedCount);
  };

  await expectCopyToMatch(7);
  const [{ id: deletedId }] = await book.listLines();
  const { batch } = (await book.applyEdits({ op: 'delete', annotation: deletedId })).json;
  const { removed } = await book.get(`/api/annotations?granularity=line&modifiedSince=${since.toISOString()}`);
  expect(removed).toEqual([{ id: deletedId, removed: since.toISOString() }]);
  await expectCopyToMatch(6);
  await book.undoBatch(batch);
  await expectCopyToMatch(7);
  book.storeTexts(['alpha', 'epsilon\nzeta\neta']);
  await expectCopyToMatch(4);
  book.storeTexts(['epsilon\nzeta\neta'], 0, [2]);
  await expectCopyToMatch(3);
  await book.send('DELETE', `${book.api}?force=true`);
  await expectCopyToMatch(0);
  await book.send('POST', `/api/trash/${book.key}/restore`);
  await expectCopyToMatch(3);
  await book.send('DELETE', `${book.api}?force=true`);
  await book.send('DELETE', `/api/trash/${book.key}`);
  await expectCopyToMatch(0);
});

test('a cursor that no response gave is refused', async () => {
  const { send } = createTestDocument(['alpha']);
  const { status, json } = await send('GET', '/api/annotations?modifiedSince=2020-01-01&cursor=removed-!');
  expect([status, json.detail]).toEqual([400, expect.stringContaining('cursor: "removed-!"')]);
});
