import { LIMITS } from '../../domain/limits.ts';
import { openExistingDataDirectory } from '../../services/data-directory.ts';
import { TrashService } from '../../services/trash.ts';
import { redactUrls } from '../../util/redact.ts';
import type { DataFlags } from '../options.ts';
import { printRow, printStatus } from '../terminal.ts';

async function withTrash(flags: DataFlags, use: (trash: TrashService) => void | Promise<void>): Promise<void> {
  using data = openExistingDataDirectory(flags.data);
  const trash = new TrashService(data);
  await use(trash);
  await trash.purgeExpired();
}

export const runDelete = (key: string, flags: DataFlags): Promise<void> =>
  withTrash(flags, async (trash) => {
    const outcome = await trash.deleteDocument({ key }, true);
    const restoreHint = `For ${LIMITS.trashDays} days, \`dubia trash restore ${key}\` brings it back.`;
    printStatus(outcome === 'trashed' ? `Moved to the trash. ${restoreHint}` : 'Deleted. It had no edits or notes.');
  });

export const runTrashList = (flags: DataFlags): Promise<void> =>
  withTrash(flags, async (trash) => {
    await trash.purgeExpired();
    const entries = trash.list();
    if (entries.length === 0) printStatus('The trash is empty.');
    for (const { id, label, editCount, expires } of entries) {
      printRow([id, `edits and notes: ${editCount}`, `kept until ${expires.slice(0, 10)}`, redactUrls(label)]);
    }
  });

export const runTrashRestore = (key: string, flags: DataFlags): Promise<void> =>
  withTrash(flags, (trash) => printStatus(`Restored "${trash.restore(key).label}".`));

export const runTrashPurge = (key: string, flags: DataFlags): Promise<void> =>
  withTrash(flags, async (trash) => {
    await trash.purge(key);
    printStatus(`Purged ${key}. Backups and learned models still hold their copies.`);
  });
