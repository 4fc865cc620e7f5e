import { selectPages } from '../domain/page-ranges.ts';
import type { Fetcher } from '../net/fetcher.ts';
import type { Store } from '../store/database.ts';
import { getSourceDocument } from '../store/documents.ts';
import { type Export, type ExportRequest, exportDocument } from './export/export-document.ts';

interface Dependencies {
  store: Store;
  fetcher: Fetcher;
}

/** Exports documents as files. */
export class ExportService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** `pages` holds positions or labels, as in 1-10,14 or 13r-15v. Without it, all pages are exported. */
  exportDocument({ pages, ...request }: Omit<ExportRequest, 'pages'> & { pages?: string }): Export {
    const { store } = this.#dependencies;
    const pageNumbers = pages ? selectPages(getSourceDocument(store, request.document.id), pages) : undefined;
    return exportDocument(this.#dependencies, { ...request, pages: pageNumbers });
  }
}
