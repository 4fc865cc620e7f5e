import { Fault } from '../domain/errors.ts';
import type { SourceCanvas } from '../domain/source.ts';
import { type Box, padBox, type Size } from '../geometry/box.ts';
import type { Rotation } from '../geometry/rotation.ts';
import { requiresImageServer } from '../iiif/image-server/image-info.ts';
import type { ImageRequest } from '../iiif/image-server/image-request.ts';
import { renderCrop, renderImage } from '../iiif/image-server/render.ts';
import type { Fetcher } from '../net/fetcher.ts';
import { findAnnotation } from '../store/annotations.ts';
import { findCanvas, toPublishedCanvas } from '../store/canvases.ts';
import type { Store } from '../store/database.ts';
import type { StoredDocument } from '../store/documents.ts';

/** The maximum size of a crop in pixels, and the rotation of its writing, which the crop undoes. */
type CropOptions = Size & { turn?: Rotation; signal?: AbortSignal };

/** Renders page images and parts of them. A render is abandoned when its `signal` fires. */
export class ImageService {
  readonly #store: Store;
  readonly #fetcher: Fetcher;

  constructor({ store, fetcher }: { store: Store; fetcher: Fetcher }) {
    this.#store = store;
    this.#fetcher = fetcher;
  }

  /** A JPEG of a page, or of `rectangle` in canvas units. */
  renderPage(
    document: StoredDocument,
    page: number,
    rectangle: Box | undefined,
    options: CropOptions,
  ): Promise<Buffer> {
    return this.#renderCrop(document, toPublishedCanvas(findCanvas(this.#store, document, page)), rectangle, options);
  }

  /** A JPEG of a word, line or region, with `margin` canvas units around it. */
  renderAnnotation(
    document: StoredDocument,
    id: string,
    margin: number,
    options: Omit<CropOptions, 'turn'>,
  ): Promise<Buffer> {
    const { canvas, box, turn } = findAnnotation(this.#store, document, id);
    return this.#renderCrop(document, canvas, padBox(box, margin, margin), { ...options, turn });
  }

  /** @throws A `missing` Fault unless Dubia's own Image API service shows this page. */
  getServedCanvas(document: StoredDocument, page: number): SourceCanvas {
    const canvas = toPublishedCanvas(findCanvas(this.#store, document, page));
    if (requiresImageServer(canvas)) return canvas;
    throw new Fault('missing', `The image of page ${page} is served by its library. The manifest has its URL.`);
  }

  /** Answers an Image API request. */
  renderImage(
    document: StoredDocument,
    page: number,
    request: ImageRequest,
    signal?: AbortSignal,
  ): Promise<{ bytes: Buffer; type: string }> {
    const context = { fetcher: this.#fetcher, location: document.location, signal };
    return renderImage(this.getServedCanvas(document, page), request, context);
  }

  async #renderCrop(
    { location }: StoredDocument,
    canvas: SourceCanvas,
    box: Box | undefined,
    { signal, ...options }: CropOptions,
  ): Promise<Buffer> {
    if (canvas.skip) throw new Fault('missing', `This page has no image. ${canvas.skip}`);
    return renderCrop(canvas, box, options, { fetcher: this.#fetcher, location, signal });
  }
}
