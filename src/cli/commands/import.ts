import { assertDataDirectoryExists } from '../../services/data-directory.ts';
import type { DataFlags } from '../options.ts';
import { openServicesFromFlags } from '../session.ts';
import { formatCount, printStatus } from '../terminal.ts';

interface ImportFlags extends DataFlags {
  pages?: string;
  author: string;
  overwrite?: boolean;
  confirm?: boolean;
}

export async function runImport(key: string, path: string, flags: ImportFlags): Promise<void> {
  assertDataDirectoryExists(flags.data);
  await using services = await openServicesFromFlags(flags);
  const document = services.documents.find(key);
  const { batch, edits, conflicts, omissions, skippedFiles, fileCount } = await services.corrections.importPath(
    document,
    path,
    flags,
  );
  const batchText = edits > 0 ? `, as batch ${batch}` : '';
  printStatus(`${formatCount(edits, 'edit')} taken from ${formatCount(fileCount, 'file')}${batchText}.`);
  for (const { page, here, file } of conflicts)
    printStatus(`  Page ${page}: kept "${here}", where the file has "${file}".`);
  if (conflicts.length > 0) printStatus('Those words had been reviewed here. With --overwrite, the file wins.');
  if (omissions.length + skippedFiles.length > 0) printStatus('Not imported:');
  for (const { page, description, count } of omissions) printStatus(`  Page ${page}: ${description} (${count})`);
  for (const file of skippedFiles) printStatus(`  ${file.path}: ${file.reason}`);
}
