import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import {
  type Box,
  computeIntersectionArea,
  getArea,
  getBoundingBox,
  type Point,
  type Size,
  scaleBox,
  scalePoint,
} from '../../src/geometry/box.ts';
import { maxBy } from '../../src/util/numbers.ts';
import { appendServerQuery, DOCUMENT_IIIF, fetchJson, SHELL } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { getBox, getShortId } from '../api/types.ts';
import { useDocumentContext } from './document-context.ts';
import type { HeatmapPage } from './heatmap.ts';
import { Viewer } from './mirador.ts';

const MANIFEST = `${DOCUMENT_IIIF}/viewer/lines/manifest.json`;

/** Mirador is large, so the text does not wait for it. */
function loadMirador(): Promise<unknown> {
  if ('Mirador' in window) return Promise.resolve();
  const script = Object.assign(document.createElement('script'), { src: `${SHELL.root}/app/mirador.min.js` });
  return new Promise((resolve) => document.head.append(Object.assign(script, { onload: resolve })));
}

interface Props {
  isDrawing: boolean;
  onDrawn(): void;
}

export function ImagePane({ isDrawing, onDrawn }: Props): JSX.Element {
  const { canvases, selection, select, text, editor, measure } = useDocumentContext();
  const [viewer, setViewer] = useState<Viewer>();
  const [displayedCanvas, setDisplayedCanvas] = useState<Size & { page: number }>();
  const [dragStart, setDragStart] = useState<Point>();
  const pane = useRef<HTMLDivElement>(null);
  const marker = useRef<HTMLDivElement>(null);
  const markerBox = useRef<Box | undefined>(undefined);
  const canvas = canvases[selection.page - 1];
  const isReady = viewer && displayedCanvas?.page === selection.page && canvas?.width > 0;

  const positionMarker = (): void => {
    const bounds = viewer?.getViewportBounds();
    const box = markerBox.current;
    const element = marker.current as HTMLElement;
    element.hidden = !bounds || !box;
    if (!bounds || !box || !pane.current) return;
    const { view, screen } = bounds;
    const origin = pane.current.getBoundingClientRect();
    const scale = screen.width / view.width;
    const left = screen.x - origin.x + (box.x - view.x) * scale;
    const top = screen.y - origin.y + (box.y - view.y) * scale;
    Object.assign(element.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${box.width * scale}px`,
      height: `${box.height * scale}px`,
    });
  };
  const selectAtPoint = (point: Point): void => {
    if (!isReady) return;
    const [x, y] = scalePoint(point, displayedCanvas, canvas);
    const candidates = text.items?.filter(
      (item) =>
        (item.textGranularity !== 'block' || !item.body.value) &&
        computeIntersectionArea(getBox(item), { x, y, width: 1, height: 1 }) > 0,
    );
    const item = maxBy(candidates ?? [], (candidate) => -getArea(getBox(candidate)));
    select({ page: selection.page, shortId: item && getShortId(item.id) });
  };
  const latest = useRef({ selection, selectAtPoint, positionMarker });
  latest.current = { selection, selectAtPoint, positionMarker };

  const hasText = Boolean(text.items ?? text.error) || viewer !== undefined;
  useEffect(() => {
    if (!hasText) return;
    let isUnmounted = false;
    let instance: Viewer | undefined;
    void loadMirador().then(() => {
      if (isUnmounted) return;
      let lastPage = latest.current.selection.page;
      const handleCanvasChange = (page: number, size: Size): void => {
        setDisplayedCanvas({ ...size, page });
        if (page !== lastPage && page !== latest.current.selection.page) select({ page });
        lastPage = page;
      };
      const events = {
        onCanvasChange: handleCanvasChange,
        onClick: (point: Point) => latest.current.selectAtPoint(point),
        onViewportChange: () => latest.current.positionMarker(),
      };
      instance = new Viewer('viewer', SHELL.root + MANIFEST, lastPage, events);
      setViewer(instance);
    });
    return () => {
      isUnmounted = true;
      instance?.destroy();
    };
  }, [hasText]);
  useEffect(() => viewer?.setPage(selection.page), [viewer, selection.page, displayedCanvas === undefined]);

  const item = text.findById(selection.shortId);
  const box = isReady && item ? scaleBox(getBox(item), canvas, displayedCanvas) : undefined;
  useEffect(() => {
    markerBox.current = box;
    if (box) viewer?.showBox(box, Boolean(selection.zoom) && item?.textGranularity === 'word');
    positionMarker();
  }, [selection, JSON.stringify(box)]);

  const path = appendServerQuery(`${DOCUMENT_IIIF}/viewer/${selection.page}/annotations.json`, { measure });
  const heatmap = useApiQuery<HeatmapPage>(isReady ? path : undefined).data;
  useEffect(() => heatmap && viewer?.drawHeatmap(heatmap), [heatmap, displayedCanvas]);

  // Reading a page measures its image, which may show that the manifest had the wrong size for it.
  const unmeasuredPages = useRef(new Set<number>()).current;
  useEffect(() => {
    for (const { number, status } of canvases) if (status !== 'done') unmeasuredPages.add(number);
    if (!isReady || canvas.status !== 'done' || !unmeasuredPages.delete(selection.page)) return;
    const replaceIfResized = (manifest: { items: Size[] }): void => {
      const { width, height } = manifest.items[selection.page - 1];
      if (width !== displayedCanvas.width || height !== displayedCanvas.height) viewer.replaceManifest(manifest);
    };
    fetchJson<{ items: Size[] }>(MANIFEST).then(replaceIfResized, () => unmeasuredPages.add(selection.page));
  }, [canvases, isReady]);

  const handlePointerMove = (event: PointerEvent): void => {
    if (!dragStart || !viewer) return;
    markerBox.current = getBoundingBox([dragStart, viewer.toCanvasPoint(event)]);
    positionMarker();
  };
  const handlePointerUp = (): void => {
    const drawn = markerBox.current;
    setDragStart(undefined);
    if (!isReady || !dragStart || !drawn || drawn.width < 4 || drawn.height < 4) return;
    onDrawn();
    editor.saveOperation({ type: 'line', page: selection.page, box: scaleBox(drawn, displayedCanvas, canvas) });
  };
  const handlePointerDown = (event: PointerEvent): void => {
    (event.target as HTMLElement).setPointerCapture(event.pointerId);
    markerBox.current = undefined;
    setDragStart(viewer?.toCanvasPoint(event));
  };
  return (
    <div class="image" ref={pane}>
      <div id="viewer" />
      <div class="marker" ref={marker} hidden />
      {isDrawing && (
        <div
          class="drawing"
          onPointerDown={handlePointerDown}
          onPointerMove={handlePointerMove}
          onPointerUp={handlePointerUp}
        >
          <p role="status">Drag a box around one line. Esc cancels.</p>
        </div>
      )}
    </div>
  );
}
