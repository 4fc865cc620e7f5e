import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { type AnnotationNode, buildAnnotationTree } from '../domain/annotation.ts';
import { getEnsembleName } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import { parseBaseUrl } from '../domain/links.ts';
import { parseSettingsOverrides } from '../domain/settings-schema.ts';
import { createApp } from '../http/app.ts';
import { parseTokens } from '../http/tokens.ts';
import { ModelRegistry } from '../models/registry.ts';
import { resolveReaders } from '../models/resolve-readers.ts';
import { openServices, type Services, type StoredDocument } from '../services/index.ts';
import { createLogger } from '../util/logger.ts';
import { toPublicWord } from './public-word.ts';
import type { Document, Dubia, DubiaOptions, Page, Word } from './types.ts';

/**
 * Opens a data directory, creating it if necessary. Until it is closed, child processes read whatever is queued in it.
 *
 * @param options The data directory, and optionally the number of workers and the models.
 * @throws {@link Fault} of kind `usage` for an invalid option, or `system` if the directory cannot be used.
 * @example
 * ```js
 * await using dubia = await openDubia({ data: 'readings' });
 * const { documents } = await dubia.read('scans', { pages: '1-10' });
 * console.log(documents[0].page(1).regions[0].lines[0].text);
 * ```
 */
export async function openDubia(options: DubiaOptions): Promise<Dubia> {
  const { data, workers = availableParallelism(), models } = options;
  if (!data) throw new Fault('usage', 'data: expected the path of the directory in which readings are stored.');
  if (!Number.isInteger(workers) || workers < 1)
    throw new Fault('usage', `workers: expected an integer of at least 1, but got ${workers}.`);
  const dataDirectory = resolve(data);
  const readers = models?.length
    ? await resolveReaders(new ModelRegistry(dataDirectory), { model: models }, () => {})
    : undefined;
  const services = openServices({ dataDirectory, workerCount: workers, defaultReaders: readers });
  services.workers.start();
  return {
    async read(source, { pages, again, ...settings } = {}) {
      const { documents, failures = [] } = await services.reading.addSource({
        source,
        allowFiles: true,
        pages,
        again,
        model: readers && getEnsembleName(readers),
        settings: parseSettingsOverrides(settings),
      });
      await services.workers.waitUntilRead(documents.map(({ id }) => id));
      return { documents: documents.map((document) => toPublicDocument(services, document)), failures };
    },
    app({ publicUrl, tokens }) {
      const baseUrl = parseBaseUrl(publicUrl);
      if (!baseUrl)
        throw new Fault('usage', 'publicUrl: expected a URL such as https://example.org/dubia, with no query.');
      // The address on which the host program listens is unknown, so no caller is trusted for being on this machine.
      const auth = { host: '0.0.0.0', publicUrl: baseUrl, tokens: parseTokens(tokens) };
      return createApp(services, auth, createLogger({ logLevel: 'error' }));
    },
    close: services.close,
    [Symbol.asyncDispose]: services.close,
  };
}

function toPublicDocument(services: Services, document: StoredDocument): Document {
  const { id, label, canvases } = services.documents.getReport(document);
  const pages = canvases.map(({ number, label, status, error }) => ({ number, label, status, error }));
  return { id, label, pages, page: (number) => loadPublicPage(services, document, number) };
}

function loadPublicPage({ documents, annotations }: Services, document: StoredDocument, pageNumber: number): Page {
  const { width, height } = documents.getCanvas(document, pageNumber);
  const toWord = (word: AnnotationNode): Word =>
    toPublicWord({ ...word, readings: word.machine?.word?.readings ?? [] });
  const regions = buildAnnotationTree(annotations.listOnPage(document, pageNumber)).map((region) => ({
    type: region.regionType ?? 'main',
    box: region.box,
    lines: region.parts.map(({ text, language, box, parts }) => ({ text, language, box, words: parts.map(toWord) })),
  }));
  return { width, height, regions, warnings: documents.getPageWarnings(document, pageNumber) };
}
