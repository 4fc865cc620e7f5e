import { createContext } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { type ApiError, appendServerQuery, CAN_EDIT, DOCUMENT_API, DOCUMENT_IIIF } from '../api/client.ts';
import { queryClient, useApiQuery } from '../api/queries.ts';
import {
  type Annotation,
  type CanvasSummary,
  type DocumentDetail,
  getShortId,
  isBeingRead,
  isTextAnnotation,
} from '../api/types.ts';
import type { DraftStore } from '../editing/drafts.ts';
import type { Editor } from '../editing/editor.ts';
import { applyOverlayToPage, type Overlay } from '../editing/overlay.ts';

/** The current page and annotation, as in the URL's fragment. */
export interface TextSelection {
  page: number;
  /** The selected annotation's short id. */
  shortId?: string;
  /** Whether the viewer should zoom to the annotation. */
  zoom?: boolean;
}

export type Measure = 'confidence' | 'agreement';

/** The state that all panels of a document share. */
export interface DocumentContextValue {
  canvases: CanvasSummary[];
  selection: TextSelection;
  select(selection: TextSelection): void;
  text: PageText;
  editor: Editor;
  drafts: DraftStore;
  measure: Measure;
}

export const DocumentContext = createContext<DocumentContextValue>(undefined as never);
export const useDocumentContext = (): DocumentContextValue => useContext(DocumentContext);

/** Prefixes a numeric label with "Page". A folio such as 13r is unchanged. */
export const formatPageLabel = (label: string): string => (/^\d+$/.test(label) ? `Page ${label}` : label);
export const getPageLabel = (canvases: CanvasSummary[], page: number): string =>
  formatPageLabel(canvases[page - 1]?.label || String(page));

/** `EditNotices` reports an unreachable server once for the whole screen. */
const getVisibleError = (error: ApiError | null): string | undefined => (error?.status ? error.message : undefined);

interface Manifest {
  label: Record<string, string[]>;
  items: { label?: Record<string, string[]>; width: number; height: number }[];
}

export type DocumentInfo = Pick<DocumentDetail, 'label' | 'warnings' | 'canvases'> & Partial<DocumentDetail>;

/** Without access to the API, the label and the canvases come from the manifest. */
export function useDocumentInfo(): { data?: DocumentInfo; error?: string } {
  const detailQuery = useApiQuery<DocumentDetail>(DOCUMENT_API, {
    enabled: CAN_EDIT,
    shouldPoll: isBeingRead,
  });
  const manifestQuery = useApiQuery<Manifest>(`${DOCUMENT_IIIF}/manifest.json`, { enabled: !CAN_EDIT });
  const manifest = manifestQuery.data;
  const getFirstLabel = (label?: Record<string, string[]>): string => Object.values(label ?? {})[0]?.[0] ?? '';
  const manifestInfo = useMemo(
    () =>
      manifest && {
        label: getFirstLabel(manifest.label),
        warnings: [],
        canvases: manifest.items.map(
          ({ label, width, height }, i): CanvasSummary => ({
            number: i + 1,
            label: getFirstLabel(label),
            status: 'done',
            width,
            height,
          }),
        ),
      },
    [manifest],
  );
  return { data: detailQuery.data ?? manifestInfo, error: getVisibleError(detailQuery.error ?? manifestQuery.error) };
}

export interface PageText {
  /** Absent while loading. */
  items?: Annotation[];
  error?: string;
  findById(shortId?: string): Annotation | undefined;
  /** A page's regions, a region's lines or a line's words. */
  getChildren(parent?: Annotation): Annotation[];
}

/** Loads the plain text first and then, with `detail`, its runs and characters. */
export function usePageText(page: number, detail: boolean, overlay: Overlay): PageText {
  const path = `${DOCUMENT_IIIF}/${page}/annotations.json`;
  const detailPath = appendServerQuery(path, { detail: true });
  const hasDetail = detail && queryClient.getQueryData([detailPath]) !== undefined;
  const plainQuery = useApiQuery<{ items: Annotation[] }>(path, { enabled: !hasDetail });
  const needsDetail = hasDetail || (detail && Boolean(plainQuery.data?.items.length));
  const detailQuery = useApiQuery<{ items: Annotation[] }>(detailPath, { enabled: needsDetail });
  const { data } = detailQuery.dataUpdatedAt >= plainQuery.dataUpdatedAt ? detailQuery : plainQuery;
  const error = getVisibleError((needsDetail ? detailQuery : plainQuery).error);
  const index = useMemo(() => {
    const items = data && applyOverlayToPage(data.items.filter(isTextAnnotation), overlay);
    const itemsByShortId = new Map(items?.map((item) => [getShortId(item.id), item]));
    const itemsByParentId = Map.groupBy(items ?? [], (item) => item.containedIn);
    return {
      items,
      findById: (shortId = '') => itemsByShortId.get(shortId),
      getChildren: (parent?: Annotation) => itemsByParentId.get(parent?.id) ?? [],
    };
  }, [data, overlay]);
  return { ...index, error };
}
