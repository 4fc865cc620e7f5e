import { expect, onTestFinished, test, vi } from 'vitest';
import { runTrashList } from '../../src/cli/commands/trash.ts';
import { createTestDocument } from '../support/server.ts';

test('`trash list` prints one row for each document, and masks a query in its label', async () => {
  const document = createTestDocument(['in principio'], {}, 'Psalter\tvol.\n1?token=secret');
  await document.applyEdits({ op: 'confirm', annotation: (await document.findWord('in')).id });
  await document.send('DELETE', `${document.api}?force=true`);
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());

  await runTrashList({ data: document.dataDirectory });

  expect(log.mock.calls.map(([row]) => row.split('\t'))).toEqual([
    [document.key, 'edits and notes: 1', expect.stringMatching(/^kept until /), 'Psalter vol. 1?token=***'],
  ]);
});
