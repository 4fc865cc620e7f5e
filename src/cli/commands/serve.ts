import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import type { ServerType } from '@hono/node-server';
import { Fault, getErrorMessage } from '../../domain/errors.ts';
import { buildLinks } from '../../domain/links.ts';
import { isExposed } from '../../http/auth.ts';
import { parseTokens, readOrCreateToken } from '../../http/tokens.ts';
import type { DocumentService } from '../../services/documents.ts';
import type { Services } from '../../services/index.ts';
import type { WorkerService } from '../../services/workers.ts';
import { DEMO_MANIFEST_PATH, VERSION } from '../../util/assets.ts';
import { createLogger, type Logger } from '../../util/logger.ts';
import { addSources, mergeErrors } from '../add-sources.ts';
import type { ReadingFlags } from '../options.ts';
import { exitOnSignal, getReadingOverrides, openServicesFromFlags } from '../session.ts';
import { printResult } from '../terminal.ts';

interface ServeFlags extends ReadingFlags {
  port: number;
  host: string;
  publicUrl?: string;
  token?: string[];
}

/** Resolves when the sources are queued. The server then runs until the process is signalled. */
export async function runServe(sources: string[], flags: ServeFlags): Promise<void> {
  const { host, publicUrl } = flags;
  await using onFailure = new AsyncDisposableStack();
  const services = onFailure.use(await openServicesFromFlags(flags));
  const log = createLogger(flags);
  const tokenFile = isExposed(flags) && !flags.token ? resolve(flags.data, 'token') : undefined;
  const tokens = parseTokens(tokenFile ? [readOrCreateToken(tokenFile)] : (flags.token ?? []));
  // A worker loads the model while the HTTP modules load.
  if (sources.length > 0) services.workers.preloadModel();
  const [{ createAdaptorServer }, { createApp }] = await Promise.all([
    import('@hono/node-server'),
    import('../../http/app.ts'),
  ]);
  const server = createAdaptorServer(createApp(services, { host, publicUrl, tokens }, log));
  onFailure.defer(() => void server.close());
  const localUrl = await listen(server, flags);
  const baseUrl = publicUrl ?? localUrl;
  exitOnSignal(services, 0, () => log.info({}, 'Stopped.'));
  printResult(`Dubia is at ${baseUrl}/${publicUrl ? ` and listens on ${localUrl}/` : ''}`);
  log.info({ url: localUrl, version: VERSION }, `Its data is in ${resolve(flags.data)}`);
  if (tokenFile) log.info({}, `Changes and the API need the token in ${tokenFile}`);
  logWorkerEvents(services.workers, log);
  services.workers.start({ isInteractive: true });
  await addInitialSources(services, sources, flags, baseUrl, log);
  onFailure.move();
}

function logWorkerEvents({ events }: WorkerService, log: Logger): void {
  events.on('storeError', (error) => log.error({}, getErrorMessage(error)));
  events.on('outage', (notice) => log.warn({}, notice));
  events.on('page', ({ number: page, location: source }, { error, seconds }) => {
    if (error) log.warn({ source, page, error }, `Page ${page} of ${source} failed: ${error}`);
    else log.debug({ source, page, seconds }, `Page ${page} of ${source} is read.`);
  });
}

/** Adds the sources of the command line, or else the demo. Throws only if none of them could be added. */
async function addInitialSources(
  services: Services,
  sources: string[],
  flags: ServeFlags,
  baseUrl: string,
  log: Logger,
): Promise<void> {
  const hasSources = sources.length > 0;
  const locations = hasSources || isExposed(flags) ? sources : listDemoSources(services.documents);
  // Without a source, the flags are the server's defaults, and do not replace the demo's stored reading.
  const request = hasSources ? { ...getReadingOverrides(services, flags), pages: flags.pages } : {};
  let addedCount = 0;
  const faults = await addSources(services.reading, locations, request, {
    onDocument(document) {
      addedCount++;
      printResult(`${document.label}: ${buildLinks(baseUrl, document.key).view}`);
    },
    onWarning: (warning) => log.warn({}, warning),
  });
  if (faults.length > 0 && addedCount === 0) throw mergeErrors(faults);
  for (const fault of faults) log.error({}, fault.message);
}

/** The demo opens in an empty data directory, and does not return once it has been deleted from one that is in use. */
function listDemoSources(documents: DocumentService): string[] {
  const manifestPath = realpathSync.native(DEMO_MANIFEST_PATH);
  return documents.list(1).length === 0 || documents.findByLocation(manifestPath) ? [manifestPath] : [];
}

/** @returns The server's URL on this machine. */
async function listen(server: ServerType, { port, host }: ServeFlags): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Fault(
      'system',
      `Dubia cannot listen on ${host}, port ${port} (${getErrorMessage(error)}). Choose another --port or --host.`,
    );
  }
  const bound = server.address() as AddressInfo;
  if (['0.0.0.0', '::'].includes(bound.address)) return `http://localhost:${bound.port}`;
  return `http://${host.includes(':') ? `[${host}]` : host}:${bound.port}`;
}
