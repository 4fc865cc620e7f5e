import { formatPercent } from '../../domain/confidence-bands.ts';
import { getLineText } from '../../domain/reading.ts';
import { openExistingDataDirectory } from '../../services/data-directory.ts';
import { DocumentService } from '../../services/documents.ts';
import { SearchService } from '../../services/search.ts';
import { redactUrls } from '../../util/redact.ts';
import type { DataFlags } from '../options.ts';
import { printRow, printStatus } from '../terminal.ts';

interface SearchFlags extends DataFlags {
  document?: string;
  limit: number;
}

export function runSearch(query: string, flags: SearchFlags): void {
  using data = openExistingDataDirectory(flags.data);
  const search = new SearchService(data);
  const document = flags.document === undefined ? undefined : new DocumentService(data).find(flags.document);
  const { hits, more } = search.findText({ q: query, document, readings: true, offset: 0, limit: flags.limit });
  for (const { documentLabel, words, before, after, found, probability } of hits) {
    const [{ page, canvas }] = words;
    const probabilityText = `${formatPercent(probability)}${found === 'reading' ? ', as another reading' : ''}`;
    const context = `${before}[${getLineText({ words })}]${after}`;
    printRow([redactUrls(documentLabel), canvas.label || page, probabilityText, context]);
  }
  if (more) printStatus('There are more hits. Raise --limit, or name a --document.');
  if (hits.length === 0) printStatus('Nothing was found.');
  const similarWords = search.findSimilarWords(query, document);
  if (similarWords.length > 0) printStatus(`Similar words: ${similarWords.join(', ')}`);
}
