import type { SourceCanvas } from '../../domain/source.ts';
import { Fetcher } from '../../net/fetcher.ts';
import { describeSource } from '../../sources/describe-source.ts';
import { openSource } from '../../sources/open-source.ts';
import { redactUrls } from '../../util/redact.ts';
import { toSingleLine } from '../../util/terminal-text.ts';
import type { NetworkFlags } from '../options.ts';
import { formatCount, printJson, printResult, printStatus } from '../terminal.ts';

function formatCanvas({ label, width, height, skip }: SourceCanvas): string {
  if (skip) return `${label}  skipped: ${skip}`;
  return `${label}  ${width ? `${width} × ${height}` : 'size not given'}`;
}

export async function runInspect(location: string, flags: NetworkFlags & { json?: boolean }): Promise<void> {
  const fetcher = new Fetcher({ allowHosts: flags.allowHost, headers: flags.header });
  const source = await openSource(location, { fetcher, allowFiles: true }).finally(() => fetcher.close());
  // The JSON is input for other programs, so its URLs must work and are not redacted.
  if (flags.json) return printJson(describeSource(source));
  const isCollection = 'members' in source;
  const rows = isCollection
    ? source.members.map((member) => `${member.label}  ${member.location}`)
    : source.canvases.map(formatCanvas);
  const heading = `${source.label}: ${formatCount(rows.length, isCollection ? 'member' : 'page')}`;
  const numberedRows = rows.map((row, index) => `${String(index + 1).padStart(6)}  ${row}`);
  printResult(redactUrls([heading, ...numberedRows].map(toSingleLine).join('\n')));
  for (const warning of source.warnings) printStatus(`Warning: ${warning}`);
}
