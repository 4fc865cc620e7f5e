// Keeps the `terms` table in step with the published words of a page.
import { and, eq, getTableColumns, inArray, sql } from 'drizzle-orm';
import { TERM_KINDS } from '../domain/search-terms.ts';
import type { Region } from '../editing/page-elements.ts';
import { whereIdOnCanvases } from '../store/annotation-ids.ts';
import type { AnnotationWriteResult } from '../store/annotation-writer.ts';
import { createPlaceholders, memoizePerStore, type Store, toSqlList } from '../store/database.ts';
import { terms } from '../store/schema.ts';
import { expandToNeighborIds, extractTerms, type Term } from './page-terms.ts';

const getStatements = memoizePerStore((store) => ({
  insertTerm: store
    .insert(terms)
    .values(createPlaceholders(...(Object.keys(getTableColumns(terms)) as (keyof Term)[])))
    .prepare(),
  deleteTerm: store
    .delete(terms)
    .where(and(eq(terms.annotation, sql.placeholder('annotation')), eq(terms.term, sql.placeholder('term'))))
    .prepare(),
}));

/** The values of a term's row, in column order. */
const toRowKey = ({ annotation, term, kind, rank, behind, ahead, half }: Term): string =>
  [annotation, term, TERM_KINDS.indexOf(kind), rank, behind, ahead, half].join(' ');

/** Writes only the terms that differ. If no word has moved, it compares only the changed words and their neighbors. */
export function updateSearchIndex(
  store: Store,
  canvasId: number,
  regions: Region[],
  written: AnnotationWriteResult,
): void {
  const wordIds = written.isOrderUnchanged ? expandToNeighborIds(regions, new Set(written.changedIds)) : undefined;
  const isInScope = wordIds
    ? inArray(terms.annotation, toSqlList([...wordIds]))
    : whereIdOnCanvases(terms.annotation, canvasId);
  const storedRows = store.select().from(terms).where(isInScope).values();
  const obsoleteRows = new Map(storedRows.map((row) => [row.join(' '), row]));
  const newTerms = extractTerms(regions, wordIds).filter((term) => !obsoleteRows.delete(toRowKey(term)));
  const { insertTerm, deleteTerm } = getStatements(store);
  for (const [annotation, term] of obsoleteRows.values()) deleteTerm.run({ annotation, term });
  for (const term of newTerms) insertTerm.run({ ...term });
}
