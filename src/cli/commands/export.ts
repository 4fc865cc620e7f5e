import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Fault } from '../../domain/errors.ts';
import type { ExportFormat } from '../../domain/settings.ts';
import { assertDataDirectoryExists } from '../../services/data-directory.ts';
import { writeOutputFile, writeOutputFiles } from '../../services/export/write-files.ts';
import { warnOfDefaultBaseUrl } from '../base-url.ts';
import type { DataFlags, NetworkFlags } from '../options.ts';
import { openServicesFromFlags } from '../session.ts';
import { printStatus } from '../terminal.ts';

interface ExportFlags extends DataFlags, NetworkFlags {
  format: ExportFormat;
  pages?: string;
  out?: string;
  images?: boolean;
  baseUrl: string;
}

export async function runExport(key: string, flags: ExportFlags): Promise<void> {
  assertDataDirectoryExists(flags.data);
  await using services = await openServicesFromFlags(flags);
  const { format, pages, out, images, baseUrl } = flags;
  const document = services.documents.find(key);
  const result = services.export.exportDocument({ document, base: baseUrl, format, pages, images });
  if ('files' in result) {
    if (!out) throw new Fault('usage', `The format "${format}" makes several files. Name their directory with --out.`);
    await writeOutputFiles(out, result.files);
  } else if (out) await writeOutputFile(out, result.chunks);
  else await pipeline(Readable.from(result.chunks), process.stdout);
  if (out) printStatus(`Written to ${out}`);
  if (format === 'site') warnOfDefaultBaseUrl(baseUrl);
}
