import { formatPercent } from '../../domain/confidence-bands.ts';
import { openExistingDataDirectory } from '../../services/data-directory.ts';
import { DocumentService } from '../../services/documents.ts';
import { redactUrls } from '../../util/redact.ts';
import type { DataFlags } from '../options.ts';
import { formatCount, printRow } from '../terminal.ts';

export function runList(flags: DataFlags): void {
  using data = openExistingDataDirectory(flags.data);
  const documents = new DocumentService(data);
  for (const document of documents.list()) {
    const { id, label, progress, estimatedErrorRate } = documents.getReport(document);
    const errorRate = estimatedErrorRate ? `${formatPercent(estimatedErrorRate.words)} of words wrong` : '';
    // An untitled source that release 1.0.0 stored has the query of its URL in its label.
    printRow([id, `${formatCount(progress.done, 'page')} read`, errorRate, redactUrls(label)]);
  }
}
