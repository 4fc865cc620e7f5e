import { join, resolve } from 'node:path';
import { formatPercent } from '../../domain/confidence-bands.ts';
import type { CanvasReport, DocumentReport } from '../../services/document-report.ts';
import { writeOutputFiles } from '../../services/export/write-files.ts';
import type { StoredDocument } from '../../services/index.ts';
import { addSources, mergeErrors } from '../add-sources.ts';
import { warnOfDefaultBaseUrl } from '../base-url.ts';
import type { ReadingFlags } from '../options.ts';
import { readWithProgress } from '../reading-progress.ts';
import { exitOnSignal, getReadingOverrides, openServicesFromFlags } from '../session.ts';
import { formatCount, printResult, printStatus } from '../terminal.ts';

interface ReadFlags extends ReadingFlags {
  out?: string;
  baseUrl: string;
}

/** The maximum number of page numbers that are listed before one message. */
const MAX_LISTED_PAGES = 10;

export async function runRead(sources: string[], flags: ReadFlags): Promise<void> {
  await using services = await openServicesFromFlags(flags);
  exitOnSignal(services, 1, () =>
    printStatus('\nStopped. The pages that were read are stored, and the same command goes on from there.'),
  );
  services.workers.preloadModel();
  printStatus(`Readings are kept in ${resolve(flags.data)}, and \`dubia serve\` shows them.`);
  const documents = new Map<number, StoredDocument>();
  const documentIds: number[] = [];
  // Printed afterwards, so that they do not break up the progress bar.
  const warnings: string[] = [];
  const request = { ...getReadingOverrides(services, flags), pages: flags.pages };
  const adding = addSources(services.reading, sources, request, {
    onDocument(document) {
      documents.set(document.id, document);
      documentIds.push(document.id);
    },
    onWarning: (warning) => warnings.push(warning),
  });
  await readWithProgress(services.workers, documentIds, adding);
  for (const warning of warnings) printStatus(warning);
  for (const document of documents.values()) {
    const report = services.documents.getReport(document);
    printSummary(report);
    if (report.progress.failed > 0) process.exitCode = 1;
    if (flags.out) {
      const site = services.export.exportDocument({
        document,
        base: flags.baseUrl,
        format: 'site',
        pages: flags.pages,
      });
      if ('files' in site) await writeOutputFiles(flags.out, site.files);
    }
    printResult(flags.out ? join(flags.out, 'iiif', document.key, 'manifest.json') : document.key);
  }
  if (flags.out && documents.size > 0) warnOfDefaultBaseUrl(flags.baseUrl);
  const faults = await adding;
  if (faults.length > 0) throw mergeErrors(faults);
}

function printSummary({ label, progress, words, estimatedErrorRate, canvases }: DocumentReport): void {
  const errors = estimatedErrorRate ? `, of which about ${formatPercent(estimatedErrorRate.words)} are wrong` : '';
  const failures =
    progress.failed > 0 ? ` ${formatCount(progress.failed, 'page')} failed; run this again to retry.` : '';
  printStatus(
    `${label}: ${formatCount(progress.done, 'page')} read, ${formatCount(words, 'word')}${errors}.${failures}`,
  );
  const pageMessages = canvases.flatMap((canvas) =>
    listMessages(canvas).map((text) => ({ text, page: canvas.number })),
  );
  for (const [text, group] of Map.groupBy(pageMessages, (message) => message.text)) {
    const pageList = group.slice(0, MAX_LISTED_PAGES).map(({ page }) => page);
    const overflow = group.length > MAX_LISTED_PAGES ? ` and ${group.length - MAX_LISTED_PAGES} more` : '';
    printStatus(`  ${group.length > 1 ? 'Pages' : 'Page'} ${pageList.join(', ')}${overflow}${text}`);
  }
}

/** Each continues the words "Page N". */
function listMessages({ status, skipReason, error, warnings = [] }: CanvasReport): string[] {
  if (skipReason === 'not-requested') return [];
  return error ? [` ${status}: ${error}`] : warnings.map((warning) => `: ${warning}`);
}
