// Opens a data directory that release 1.0.0 wrote, and compares with what that release returned.
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { openRecordedDirectory } from '../support/recorded-directory.ts';

/** By id, the edits that 1.0.0 listed as `confirm` and `undo`. */
const RECLASSIFIED_EDITS: Record<number, string> = { 39: 'mark', 45: 'redo' };

/** Differences from 1.0.0 that the changelog lists. */
function applyDocumentedChanges(key: string, value: unknown): unknown {
  if (key === 'source' && typeof value === 'string' && value.endsWith('/canvas')) return { id: value, type: 'Canvas' };
  const object = Object(value);
  if ('batch' in object && object.id in RECLASSIFIED_EDITS) return { ...object, kind: RECLASSIFIED_EDITS[object.id] };
  if (object.body?.value === 'duo' && object.machineText === 'uerba') {
    // 1.0.0 attached this corrected word to the machine's reading of its neighbor.
    const { machineText, readings, modified, revision, ...unchanged } = object;
    return { ...unchanged, agreement: 1 };
  }
  return value;
}

test('every recorded response is returned again, apart from new fields', async () => {
  const { responses, send, dataDirectory } = openRecordedDirectory();
  expect(Object.keys(responses)).toHaveLength(11);
  for (const [url, recorded] of Object.entries(responses)) {
    const { status, headers, json } = await send('GET', url);
    const expected = JSON.parse(
      JSON.stringify(recorded).replaceAll('/srv/dubia', dataDirectory),
      applyDocumentedChanges,
    );
    const actual = { status, location: headers.location ?? null, body: status === 200 ? json : null };
    expect.soft(actual, url).toMatchObject(expected);
  }
});

test('the database is copied before it is migrated', () => {
  const { dataDirectory } = openRecordedDirectory();
  const copy = new Database(join(dataDirectory, 'before-upgrade-2.sqlite'), { readonly: true });
  expect(copy.pragma('user_version', { simple: true })).toBe(2);
  const editKinds = copy.prepare('select distinct kind from edits order by kind').pluck().all();
  expect(editKinds).toEqual(['confirm', 'correct', 'delete', 'layout', 'undo']);
  copy.close();
});
