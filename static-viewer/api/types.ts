// The API's types, derived from the server's schemas. The imports are type-only, so no schema reaches the bundle.
import { type Box, parseXywh } from '../../src/geometry/box.ts';
import type { CanvasSummary, DocumentSummary } from '../../src/http/responses.ts';
import type { TextAnnotation } from '../../src/iiif/serialize/annotation-schema.ts';

export type {
  AddedCollection,
  CanvasSummary,
  CharacterStatistics,
  Document as DocumentDetail,
  DocumentList,
  DocumentStatistics,
  DocumentSummary,
  ModelList,
  SearchHit,
  ServerSettings,
  SimilarWords,
  Upload,
} from '../../src/http/responses.ts';

export type Annotation = TextAnnotation;
export type Reading = NonNullable<TextAnnotation['readings']>[number];
export type Scores = Pick<TextAnnotation, 'confidence' | 'agreement'>;

/** One page of any paged response. */
export interface PagedResponse<T> {
  items: T[];
  total?: number;
  next?: string;
}

/** The last path segment of an annotation's id. */
export const getShortId = (id: string): string => id.slice(id.lastIndexOf('/') + 1);
/** A page's annotations also include notes and those of its source. */
export const isTextAnnotation = (item: Annotation): boolean => Boolean(item.textGranularity && item.revision);
export const getBox = (item: Annotation): Box => parseXywh(item.target.selector[0].value) as Box;
export const isBeingRead = ({ status }: DocumentSummary | CanvasSummary): boolean =>
  status === 'queued' || status === 'reading';
