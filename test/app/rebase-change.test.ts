// The app's conflict resolution, against the server's real edit routes.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Change, createChange, toChangeBase, toSnapshot } from '../../static-viewer/editing/change.ts';
import { rebaseChange } from '../../static-viewer/editing/rebase-change.ts';
import { createTestDocument } from '../support/server.ts';

const WORDS = ['beatus', 'uir', 'qui', 'non', 'abiit'];

const editArbitrary = fc.record({
  index: fc.nat(WORDS.length - 2),
  kind: fc.constantFrom('confirm', 'delete', 'join', 'retype', 'split'),
});

function buildChange(words, { index, kind }, typedText: string): Change {
  const base = toChangeBase(words[index], words);
  const { text } = base.target;
  if (kind === 'retype') return createChange(base, 'correct', { text: typedText });
  if (kind === 'split') return createChange(base, 'correct', { text: `${text[0]} ${text.slice(1)}` });
  return createChange(base, kind);
}

/** The line's text after `changes`, which replace different words. */
const applyChanges = (words, changes: Change[]): string =>
  words
    .map(({ id, body }) => {
      const change = changes.find(({ replaced }) => replaced.some((word) => word.id === id));
      return change ? (change.target.id === id ? change.text : '') : body.value;
    })
    .filter(Boolean)
    .join(' ');

test("a rebased change gives the user's text, keeps changes to other words, and reports what it overwrites", async () => {
  const document = createTestDocument([WORDS.join(' ')]);
  const listWords = async () => (await document.listAnnotations()).filter((item) => item.textGranularity === 'word');
  const property = fc.asyncProperty(editArbitrary, editArbitrary, async (theirEdit, myEdit) => {
    const words = await listWords();
    const theirs = buildChange(words, theirEdit, 'alius');
    const mine = buildChange(words, myEdit, 'meus');
    const batches = [(await document.applyEdits(theirs.request)).json.batch];
    const theirText = await document.getText();
    const { requests, conflict } = rebaseChange(mine, (await document.listAnnotations()).map(toSnapshot));
    if (requests.length > 0) batches.unshift((await document.applyEdits(...requests)).json.batch);
    const text = await document.getText();
    for (const batch of batches) await document.undoBatch(batch);

    const isOverlapping = mine.replaced.some((word) => theirs.replaced.some(({ id }) => id === word.id));
    const expectedText = applyChanges(words, isOverlapping ? [mine] : [mine, theirs]);
    expect(text).toBe(expectedText);
    expect(conflict !== undefined).toBe(isOverlapping && theirEdit.kind !== 'confirm' && theirText !== expectedText);
  });
  await fc.assert(property, {
    numRuns: 25,
    examples: [
      [
        { index: 1, kind: 'join' },
        { index: 2, kind: 'join' },
      ],
    ],
  });
});
