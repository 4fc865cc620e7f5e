import type { SearchHit } from '../domain/search-hit.ts';
import { listCompletions } from '../search/phrase-query.ts';
import { findSimilarWords } from '../search/similar-words.ts';
import { listLinesAsHits, type SearchQuery, searchText } from '../search/text-search.ts';
import type { Store } from '../store/database.ts';
import { findDocument, type StoredDocument } from '../store/documents.ts';

export interface SearchRequest extends Omit<SearchQuery, 'document'> {
  /** Without it, all documents are searched. */
  document?: StoredDocument;
}

export interface SearchResults {
  hits: (SearchHit & { documentLabel: string })[];
  /** Whether there are hits after these. */
  more: boolean;
  total?: number;
}

/** Searches the text of one document or of all. */
export class SearchService {
  readonly #store: Store;

  constructor({ store }: { store: Store }) {
    this.#store = store;
  }

  findText({ document, ...query }: SearchRequest): SearchResults {
    const results = searchText(this.#store, { ...query, document: document?.id });
    const labels = new Map<string, string>();
    const getLabel = (key: string): string =>
      labels.getOrInsertComputed(key, () => findDocument(this.#store, key).label);
    return {
      ...results,
      hits: results.hits.map((hit) => ({ ...hit, documentLabel: getLabel(hit.words[0].document) })),
    };
  }

  /** What Content Search returns for an empty query. */
  listLinesAsHits(document: StoredDocument, offset: number, limit: number): { hits: SearchHit[]; total: number } {
    return listLinesAsHits(this.#store, { document: document.id, offset, limit });
  }

  /** The published terms that start with `prefix` and occur at least `minCount` times, most frequent first. */
  listCompletions(
    document: StoredDocument,
    prefix: string,
    minCount: number,
    limit: number,
  ): { term: string; count: number }[] {
    return listCompletions(this.#store, document.id, prefix, minCount, limit);
  }

  /** Published words within a small edit distance of `word`, nearest first. */
  findSimilarWords(word: string, document?: StoredDocument): string[] {
    return findSimilarWords(this.#store, word, document?.id);
  }
}
