import { openExistingDataDirectory } from '../../services/data-directory.ts';
import { DocumentService } from '../../services/documents.ts';
import type { DataFlags } from '../options.ts';
import { printStatus } from '../terminal.ts';

export function runBackup(destination: string, flags: DataFlags): void {
  using data = openExistingDataDirectory(flags.data);
  new DocumentService(data).createBackup(destination);
  printStatus(`Copied to ${destination}. To use the copy, start Dubia with --data ${destination}`);
}
