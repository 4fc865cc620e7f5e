import { Fault } from '../domain/errors.ts';
import type { StoredDocument } from '../services/index.ts';
import { isSourceFault, type QueueRequest, type ReadingService } from '../services/reading.ts';

interface Listeners {
  onDocument(document: StoredDocument): void;
  onWarning(message: string): void;
}

/** Queues each source, and returns the errors of those that could not be added. One failure stops no other source. */
export async function addSources(
  reading: ReadingService,
  sources: string[],
  request: QueueRequest,
  { onDocument, onWarning }: Listeners,
): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const source of sources) {
    try {
      const { failures = [], warnings } = await reading.addSource({ ...request, source, allowFiles: true }, onDocument);
      for (const warning of warnings) onWarning(`Warning: ${warning}`);
      for (const { source: member, error } of failures)
        faults.push(new Fault('input', error.includes(member) ? error : `${member}: ${error}`));
    } catch (error) {
      if (!isSourceFault(error)) throw error;
      faults.push(error);
    }
  }
  return faults;
}

/** One Fault with each distinct message. It is a usage error only if all of them are. */
export function mergeErrors(faults: Fault[]): Fault {
  const messages = new Set(faults.map((fault) => fault.message));
  const kind = faults.every((fault) => fault.kind === 'usage') ? 'usage' : 'input';
  return new Fault(kind, [...messages].join('\ndubia: '));
}
