import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { CAN_EDIT, fetchJson, SHELL } from '../api/client.ts';
import { connection } from '../api/connection.ts';
import { invalidateQueries } from '../api/queries.ts';
import { type Annotation, getShortId, isBeingRead } from '../api/types.ts';
import { DraftStore } from '../editing/drafts.ts';
import { EditNotices } from '../editing/EditNotices.tsx';
import { Editor, handleUndoKey } from '../editing/editor.ts';
import { ComparePanel } from '../panels/compare/ComparePanel.tsx';
import { HistoryPanel } from '../panels/HistoryPanel.tsx';
import { LearnPanel } from '../panels/LearnPanel.tsx';
import { LinesPanel } from '../panels/lines/LinesPanel.tsx';
import { ReviewPanel } from '../panels/review/ReviewPanel.tsx';
import { SearchPanel } from '../panels/SearchPanel.tsx';
import { SharePanel } from '../panels/SharePanel.tsx';
import { TextPanel } from '../panels/text/TextPanel.tsx';
import { Alert, Button } from '../widgets/controls.tsx';
import { useDebouncedValue, useWindowListener } from '../widgets/hooks.ts';
import { useObservable } from '../widgets/observable.ts';
import { DocumentContext, type Measure, type TextSelection, useDocumentInfo, usePageText } from './document-context.ts';
import { Header } from './Header.tsx';
import { ImagePane } from './ImagePane.tsx';
import { PageStrip } from './PageStrip.tsx';

const REVIEW_REFETCH_DELAY_MS = 1000;
const TABS = CAN_EDIT
  ? (['Text', 'Lines', 'Review', 'Compare', 'Learn', 'Search', 'History', 'Share'] as const)
  : (['Text', 'Share'] as const);

function parseLocationHash(): TextSelection {
  const [page, shortId] = location.hash.slice(1).split('/');
  return { page: Math.max(1, Number.parseInt(page, 10) || 1), shortId, zoom: true };
}

export function DocumentScreen(): JSX.Element {
  const [selection, select] = useState(parseLocationHash);
  const [tab, setTab] = useState<(typeof TABS)[number]>('Text');
  const [measure, setMeasure] = useState<Measure>('confidence');
  const [isDrawing, setIsDrawing] = useState(false);
  const [isHeatmapHidden, setIsHeatmapHidden] = useState(false);
  const [editor] = useState(() => new Editor());
  const [drafts] = useState(() => new DraftStore());
  const { overlay, settledCount, lastEvent } = useObservable(editor);
  const { reconnectCount } = useObservable(connection);
  const documentInfo = useDocumentInfo();
  const canvases = documentInfo.data?.canvases ?? [];
  const text = usePageText(selection.page, tab === 'Text', overlay);
  // Fetching and rendering the page again would delay the next word or line.
  const refetchDelayMs = tab === 'Review' || tab === 'Lines' ? REVIEW_REFETCH_DELAY_MS : 0;
  const refetchCount = useDebouncedValue(settledCount, refetchDelayMs) + reconnectCount;
  useEffect(() => void (refetchCount > 0 && invalidateQueries()), [refetchCount]);
  useLayoutEffect(() => {
    if (lastEvent?.page) select({ page: lastEvent.page, shortId: lastEvent.shortId });
  }, [lastEvent]);
  const canvas = canvases.at(selection.page - 1);
  const isPagePending = canvas !== undefined && isBeingRead(canvas);
  useEffect(() => (isPagePending ? () => void invalidateQueries() : undefined), [isPagePending]);

  useWindowListener('hashchange', () => select(parseLocationHash()));
  useWindowListener('focus', () => void invalidateQueries());
  useWindowListener('keydown', (event) => {
    if (event.key === 'Escape') setIsDrawing(false);
    const isTyping = (event.target as Element).matches('textarea, input:not([type=checkbox])');
    if (!event.defaultPrevented && !isTyping) handleUndoKey(event, editor);
    const isHeatmapKey = event.key === 'F2' || (!isTyping && event.key === 'h' && !event.ctrlKey && !event.metaKey);
    if (isHeatmapKey) setIsHeatmapHidden(!isHeatmapHidden);
  });
  useWindowListener('beforeunload', (event) => {
    if (editor.pendingCount > 0 || editor.outbox.hasWriteFailed || drafts.hasWriteFailed) event.preventDefault();
  });
  useEffect(
    () => history.replaceState(null, '', `#${selection.page}${selection.shortId ? `/${selection.shortId}` : ''}`),
    [selection],
  );
  // The server redirects the id of a replaced annotation to its successor.
  useEffect(() => {
    const { shortId } = parseLocationHash();
    if (!shortId || SHELL.access === 'static') return;
    const selectAnnotation = (item: Annotation): void =>
      select({ page: item.canvasNumber, shortId: getShortId(item.id), zoom: true });
    fetchJson<Annotation>(`/annotations/${SHELL.document}/${shortId}`).then(selectAnnotation, () => {});
  }, []);

  return (
    <DocumentContext.Provider value={{ canvases, selection, select, text, editor, drafts, measure }}>
      <div class="document-screen">
        <Header documentInfo={documentInfo.data} />
        <main aria-label="The manuscript" class={isHeatmapHidden ? 'heatmap-hidden' : undefined}>
          {/* Mirador does not retry an image that failed to load, so a reconnection mounts it again. */}
          <ImagePane key={reconnectCount} isDrawing={isDrawing} onDrawn={() => setIsDrawing(false)} />
          <div class="image-footer">
            {CAN_EDIT && <PageStrip />}
            <Button class="flat" aria-pressed={isHeatmapHidden} onClick={() => setIsHeatmapHidden(!isHeatmapHidden)}>
              Hide tints <kbd>F2</kbd>
            </Button>
          </div>
        </main>
        <aside aria-label="The text and its tools">
          <nav class="tabs" aria-label="Tools">
            {TABS.map((name) => (
              <Button key={name} aria-pressed={name === tab} onClick={() => setTab(name)}>
                {name}
              </Button>
            ))}
          </nav>
          <Alert text={documentInfo.error ?? text.error} />
          <EditNotices onShowDraft={() => setTab('Text')} />
          {tab === 'Text' && (
            <TextPanel warnings={documentInfo.data?.warnings} {...{ setMeasure, isDrawing, setIsDrawing }} />
          )}
          {tab === 'Lines' && <LinesPanel />}
          {tab === 'Review' && <ReviewPanel />}
          {tab === 'Compare' && <ComparePanel />}
          {tab === 'Learn' && <LearnPanel />}
          {tab === 'Search' && <SearchPanel />}
          {tab === 'History' && <HistoryPanel />}
          {tab === 'Share' && <SharePanel />}
        </aside>
      </div>
    </DocumentContext.Provider>
  );
}
