import { Fault } from '../domain/errors.ts';
import { selectPages } from '../domain/page-ranges.ts';
import type { SourceDocument } from '../domain/source.ts';
import type { Evaluation } from '../evaluation/report.ts';
import type { Fetcher } from '../net/fetcher.ts';
import { findGroundTruth, type GroundTruth, openLineTable } from '../sources/ground-truth.ts';
import { openSource } from '../sources/open-source.ts';
import type { Store } from '../store/database.ts';
import { findDocument, getSourceDocument, type StoredDocument } from '../store/documents.ts';
import { evaluateDocument } from './evaluate-document.ts';
import type { ReadingService } from './reading.ts';
import type { ReadingOverrides } from './reading-plan.ts';

interface Dependencies {
  store: Store;
  fetcher: Fetcher;
  reading: ReadingService;
}

export interface GroundTruthOptions {
  /** A ground-truth file or directory. Default: beside the images. */
  truth?: string;
  pages?: string;
}

export interface EvaluationInput {
  document: StoredDocument;
  truth: GroundTruth;
  /** The number of requested pages that have no ground truth. */
  omittedPageCount: number;
}

/** Scores readings against ground truth. */
export class EvaluationService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** Finds the ground truth of a stored document. */
  async prepareStored(key: string, options: GroundTruthOptions): Promise<EvaluationInput> {
    const { store } = this.#dependencies;
    const document = findDocument(store, key);
    return { document, ...(await this.#findGroundTruth(getSourceDocument(store, document.id), options)) };
  }

  /** Opens a source or a CSV of line images, and queues the pages that have ground truth. */
  async queueSource(input: string, options: GroundTruthOptions, overrides: ReadingOverrides): Promise<EvaluationInput> {
    const { source, truth, omittedPageCount } = await this.#openWithGroundTruth(input, options);
    const document = this.#dependencies.reading.queueDocument(source, {
      ...overrides,
      pages: [...truth.pages.keys()].join(),
      settings: { ...overrides.settings, ...(truth.hasLineImages && { lines: 'whole' }) },
    });
    return { document, truth, omittedPageCount };
  }

  score({ document, truth }: EvaluationInput): Evaluation {
    return evaluateDocument(this.#dependencies.store, document, truth);
  }

  async #openWithGroundTruth(
    input: string,
    options: GroundTruthOptions,
  ): Promise<Omit<EvaluationInput, 'document'> & { source: SourceDocument }> {
    if (/\.[ct]sv$/i.test(input)) return { ...(await openLineTable(input)), omittedPageCount: 0 };
    const source = await openSource(input, { fetcher: this.#dependencies.fetcher, allowFiles: true });
    if ('members' in source)
      throw new Fault('usage', `${input} is a collection. Score one of its manifests at a time.`);
    return { source, ...(await this.#findGroundTruth(source, options)) };
  }

  async #findGroundTruth(
    source: SourceDocument,
    options: GroundTruthOptions,
  ): Promise<Omit<EvaluationInput, 'document'>> {
    const pageNumbers = selectPages(source, options.pages);
    const truth = await findGroundTruth(source, pageNumbers, options.truth, this.#dependencies.fetcher);
    if (truth.pages.size === 0) {
      const advice =
        "Name each ALTO, PAGE or text file after its image, its page's label or its number, and give their directory with --truth";
      throw new Fault('input', `No ground truth was found for "${source.label}". ${advice}.`);
    }
    return { truth, omittedPageCount: pageNumbers.length - truth.pages.size };
  }
}
