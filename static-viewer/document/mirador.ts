// The adapter to Mirador. It uses only Mirador's exported actions and selectors, and OpenSeadragon's public API.
// Coordinates are in the units of the viewer manifest's canvases.
import { type Box, getBottom, getRight, type Point, padBox, type Size } from '../../src/geometry/box.ts';
import { type HeatmapPage, listPlainAnnotations, renderHeatmap } from './heatmap.ts';

interface Store {
  getState(): { windows: Record<string, { canvasId?: string } | undefined> };
  dispatch(action: unknown): void;
  subscribe(listener: () => void): void;
}

interface Canvas {
  id: string;
  index: number;
  getWidth(): number;
  getHeight(): number;
}

interface OsdViewer {
  element: HTMLElement;
  world: {
    addHandler(name: string, handler: () => void): void;
    getItemAt(index: number): { getBounds(): Box } | undefined;
  };
  addOverlay(options: { element: HTMLElement; location: Box; checkResize: boolean }): void;
  removeOverlay(element: HTMLElement): void;
  viewport: { getBounds(current?: boolean): Box; fitBounds(box: Box, immediately?: boolean): void };
  addHandler(name: string, handler: (event: { quick: boolean; originalEvent: PointerEvent }) => void): void;
}

type Selector<T> = (state: unknown, props: { windowId: string }) => T;

/** The part of Mirador 4's global that is used here. */
declare const Mirador: {
  viewer(config: object): { store: Store; unmount(): void };
  getCurrentCanvas: Selector<Canvas | undefined>;
  getCanvases: Selector<Canvas[]>;
  setCanvas(windowId: string, canvasId: string): unknown;
  receiveAnnotation(canvasId: string, pageId: string, json: object): unknown;
  receiveManifest(manifestId: string, json: object): unknown;
  OSDReferences: { get(windowId: string): { current?: OsdViewer } | undefined };
};

const windowId = 'main';

function buildConfig(id: string, manifestId: string, page: number): object {
  const palette = {
    // Mirador's default yellow could be mistaken for a confidence band.
    annotations: {
      default: { strokeStyle: '#8a8a8a44' },
      selected: { strokeStyle: '#8a8a8a' },
      hovered: { strokeStyle: '#8a8a8a' },
    },
    search: { selected: { fillStyle: '#0033cc' } },
  };
  return {
    id,
    // Book view misplaces boxes when facing pages differ in height, so the menu that leads there is off.
    windows: [{ id: windowId, manifestId, view: 'single', canvasIndex: page - 1 }],
    window: {
      forceDrawAnnotations: true,
      highlightAllAnnotations: true,
      allowClose: false,
      allowMaximize: false,
      allowTopMenuButton: false,
      sideBarPanel: 'info',
    },
    // Mirador redraws every annotation on each animation frame, which delays keyboard input.
    osdConfig: { drawer: 'canvas', animationTime: 0, blendTime: 0, immediateRender: true },
    workspaceControlPanel: { enabled: false },
    selectedTheme: matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light',
    themes: {
      light: {
        palette: { primary: { main: '#8c2318' }, shades: { dark: '#e9e3d5', main: '#f3eee2', light: '#fbf8f1' } },
      },
      dark: {
        palette: {
          mode: 'dark',
          primary: { main: '#e8a394' },
          shades: { dark: '#14120f', main: '#1d1a16', light: '#27231e' },
        },
      },
    },
    theme: { typography: { fontFamily: 'system-ui, sans-serif' }, palette },
  };
}

export interface ViewerEvents {
  /** A page is shown, or its size has changed. */
  onCanvasChange(page: number, size: Size): void;
  onClick(point: Point): void;
  onViewportChange(): void;
}

export class Viewer {
  private readonly store: Store;
  private readonly instance: { unmount(): void };
  private attachTimer?: number;
  private canvas?: Canvas;
  private osdViewer?: OsdViewer;
  /** Mirador resets the zoom when an image loads, so this box is restored until the user pans or zooms. */
  private pendingZoom?: Box;
  private heatmap?: HTMLElement;
  private readonly initialPage: number;
  private readonly manifest: string;
  private readonly listeners: ViewerEvents;

  constructor(element: string, manifest: string, page: number, listeners: ViewerEvents) {
    this.manifest = manifest;
    this.listeners = listeners;
    this.initialPage = page;
    const instance = Mirador.viewer(buildConfig(element, manifest, page));
    this.instance = instance;
    this.store = instance.store;
    this.store.subscribe(() => this.handleStateChange());
  }

  destroy(): void {
    clearInterval(this.attachTimer);
    this.instance.unmount();
  }

  setPage(page: number): void {
    const canvas = Mirador.getCanvases(this.store.getState(), { windowId })[page - 1];
    if (canvas && canvas.id !== this.canvas?.id) this.store.dispatch(Mirador.setCanvas(windowId, canvas.id));
  }

  /** Shows the heatmap and refreshes Mirador's list of lines, unless `page` belongs to another canvas. */
  drawHeatmap(page: HeatmapPage): void {
    const { canvas } = this;
    if (!canvas || page.id !== new URL('annotations.json', canvas.id).href) return;
    this.setHeatmap(renderHeatmap(page, { width: canvas.getWidth(), height: canvas.getHeight() }));
    const id = new URL('lines.json', canvas.id).href;
    this.store.dispatch(Mirador.receiveAnnotation(canvas.id, id, { ...page, id, items: listPlainAnnotations(page) }));
  }

  replaceManifest(json: object): void {
    this.store.dispatch(Mirador.receiveManifest(this.manifest, json));
  }

  /** With `zoom`, zooms to `box`. Otherwise pans to it if it is outside the viewport. */
  showBox(box: Box, zoom: boolean): void {
    this.pendingZoom = zoom ? box : undefined;
    if (!this.osdViewer) return;
    const { viewport } = this.osdViewer;
    const view = viewport.getBounds();
    const isVisible =
      box.x >= view.x && box.y >= view.y && getRight(box) <= getRight(view) && getBottom(box) <= getBottom(view);
    const bounds = zoom
      ? padBox(box, 7 * box.height, 3 * box.height)
      : padBox(box, Math.max(box.height, (view.width - box.width) / 2), (view.height - box.height) / 2);
    // The bundle does not export OpenSeadragon, so its `Rect` instance is reused.
    if (zoom || !isVisible) viewport.fitBounds(Object.assign(view, bounds), true);
  }

  /** The part of the canvas that is in view, and where that is in the window. */
  getViewportBounds(): { view: Box; screen: DOMRect } | undefined {
    return (
      this.osdViewer && {
        view: this.osdViewer.viewport.getBounds(true),
        screen: this.osdViewer.element.getBoundingClientRect(),
      }
    );
  }

  toCanvasPoint({ clientX, clientY }: PointerEvent): Point {
    const { view, screen } = this.getViewportBounds() ?? { view: new DOMRect(), screen: new DOMRect(0, 0, 1, 1) };
    const scale = view.width / screen.width;
    return [view.x + (clientX - screen.x) * scale, view.y + (clientY - screen.y) * scale];
  }

  /** Replaces the overlay. It is added again whenever the image is, because closing an image removes all overlays. */
  private setHeatmap(element: HTMLElement | undefined): void {
    if (this.heatmap) this.osdViewer?.removeOverlay(this.heatmap);
    this.heatmap = element;
    const location = this.osdViewer?.world.getItemAt(0)?.getBounds();
    if (element && location) this.osdViewer?.addOverlay({ element, location, checkResize: false });
  }

  private handleStateChange(): void {
    const canvas = Mirador.getCurrentCanvas(this.store.getState(), { windowId });
    // Until the window has a `canvasId`, the selector returns the first canvas.
    if (!canvas || !this.store.getState().windows[windowId]?.canvasId) return;
    const previousCanvas = this.canvas;
    // Mirador prefers a manifest's `start` to the configured canvas.
    const initialCanvas = previousCanvas
      ? undefined
      : Mirador.getCanvases(this.store.getState(), { windowId })[this.initialPage - 1];
    if (initialCanvas && initialCanvas.id !== canvas.id) {
      this.setPage(this.initialPage);
      return;
    }
    this.canvas = canvas;
    if (canvas.id !== previousCanvas?.id) {
      this.pendingZoom = undefined;
      this.setHeatmap(undefined);
    }
    if (
      canvas.id !== previousCanvas?.id ||
      canvas.getWidth() !== previousCanvas.getWidth() ||
      canvas.getHeight() !== previousCanvas.getHeight()
    ) {
      this.listeners.onCanvasChange(canvas.index + 1, { width: canvas.getWidth(), height: canvas.getHeight() });
    }
    if (!previousCanvas) this.attachTimer = window.setInterval(() => this.attachOsdViewer(), 100);
  }

  /** Mirador creates and replaces its OpenSeadragon viewer asynchronously and emits no event, so this is polled. */
  private attachOsdViewer(): void {
    const osdViewer = Mirador.OSDReferences.get(windowId)?.current;
    if (!osdViewer || osdViewer === this.osdViewer) return;
    this.osdViewer = osdViewer;
    osdViewer.addHandler(
      'canvas-click',
      ({ quick, originalEvent }) => quick && this.listeners.onClick(this.toCanvasPoint(originalEvent)),
    );
    osdViewer.addHandler('update-viewport', () => this.listeners.onViewportChange());
    for (const name of ['canvas-press', 'canvas-scroll'])
      osdViewer.addHandler(name, () => (this.pendingZoom = undefined));
    let isImageLoading = true;
    const restoreZoom = (): void => this.pendingZoom && this.showBox(this.pendingZoom, true);
    osdViewer.world.addHandler('add-item', () => {
      isImageLoading = true;
      this.setHeatmap(this.heatmap);
    });
    osdViewer.addHandler('tile-loaded', () => {
      if (isImageLoading) setTimeout(restoreZoom, 80);
      isImageLoading = false;
    });
    restoreZoom();
    this.setHeatmap(this.heatmap);
  }
}
