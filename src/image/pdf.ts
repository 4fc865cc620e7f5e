import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { fitArea, getArea, type Size } from '../geometry/box.ts';
import { sum } from '../util/numbers.ts';
import type { DecodedImage, DecodeOptions } from './decode.ts';
import { assertPageCount } from './image-errors.ts';
import { findImageDamage } from './pdf-image-validation.ts';
import { collectPageImages, type PdfImage } from './pdf-images.ts';
import { allocateBuffer, createHandle, getHeap, type Pdfium, withPdfDocument } from './pdfium.ts';
import type { ChannelCount, Raster } from './raster.ts';

/** Pixels per point for a page that is not a scan: 300 dpi. */
const VECTOR_SCALE = 300 / 72;
/** Images with fewer pixels in total are a background or an illustration, not a scan of the page. */
const MIN_SCAN_PIXELS = 500_000;
/** Images that cover a smaller fraction of the page, such as a logo, do not determine its resolution. */
const MIN_COVERAGE = 0.1;
/** Images with fewer pixels are not validated. */
const MIN_VALIDATED_PIXELS = 10_000;

// From fpdfview.h.
const BITMAP_BGR = 2;
const RENDER_ANNOTATIONS = 0x01;
const REVERSE_BYTE_ORDER = 0x10;

/** Returns each page's size in pixels, at the resolution of its scan if it has one; 0 × 0 for a damaged page. */
export function measurePdfPages(path: string, signal?: AbortSignal): Promise<Size[]> {
  return withPdfDocument(path, async (pdfium, document) => {
    const pageCount = pdfium.FPDF_GetPageCount(document);
    assertPageCount(pageCount, path);
    const sizes: Size[] = [];
    for (let pageIndex = 0; pageIndex < pageCount; pageIndex++) {
      await yieldToEventLoop(undefined, { signal });
      using resources = new DisposableStack();
      const page = resources.use(
        createHandle(pdfium.FPDF_LoadPage(document, pageIndex), pdfium.FPDF_ClosePage),
      ).pointer;
      sizes.push(
        page ? computePixelSize(pdfium, page, collectPageImages(pdfium, page, resources)) : { width: 0, height: 0 },
      );
    }
    return sizes;
  });
}

export function renderPdfPage(path: string, channels: ChannelCount, options: DecodeOptions): Promise<DecodedImage> {
  const { pageIndex = 0, maxPixels, signal } = options;
  return withPdfDocument(path, async (pdfium, document) => {
    const createPageError = (problem: string): Fault =>
      new Fault('input', `Page ${pageIndex + 1} of ${path} ${problem}. Export the PDF again.`);
    using resources = new DisposableStack();
    const page = resources.use(createHandle(pdfium.FPDF_LoadPage(document, pageIndex), pdfium.FPDF_ClosePage)).pointer;
    if (!page) throw createPageError('is missing or damaged');
    const images = collectPageImages(pdfium, page, resources);
    for (const image of images.filter(({ pixelSize }) => getArea(pixelSize) >= MIN_VALIDATED_PIXELS)) {
      const damage = await findImageDamage(pdfium, page, image);
      signal?.throwIfAborted();
      if (damage) throw createPageError(`has a damaged image (${damage})`);
    }
    const fullSize = computePixelSize(pdfium, page, images);
    return { raster: rasterizePage(pdfium, page, fitArea(fullSize, maxPixels), channels), fullSize, isViewable: false };
  });
}

function rasterizePage(pdfium: Pdfium, page: number, { width, height }: Size, channels: ChannelCount): Raster {
  const byteLength = 3 * width * height;
  using buffer = allocateBuffer(pdfium, byteLength);
  if (!buffer.pointer) throw new Fault('system', `There is too little memory to render ${width} × ${height} pixels.`);
  using bitmap = createHandle(
    pdfium.FPDFBitmap_CreateEx(width, height, BITMAP_BGR, buffer.pointer, 3 * width),
    pdfium.FPDFBitmap_Destroy,
  );
  getHeap(pdfium).fill(255, buffer.pointer, buffer.pointer + byteLength);
  pdfium.FPDF_RenderPageBitmap(bitmap.pointer, page, 0, 0, width, height, 0, RENDER_ANNOTATIONS | REVERSE_BYTE_ORDER);
  const rgb = getHeap(pdfium).subarray(buffer.pointer, buffer.pointer + byteLength);
  return { width, height, channels, pixels: channels === 3 ? rgb.slice() : extractGreenChannel(rgb) };
}

function extractGreenChannel(rgb: Uint8Array): Uint8Array {
  const pixels = new Uint8Array(rgb.length / 3);
  for (let index = 0; index < pixels.length; index++) pixels[index] = rgb[3 * index + 1];
  return pixels;
}

function computePixelSize(pdfium: Pdfium, page: number, images: PdfImage[]): Size {
  const points = { width: pdfium.FPDF_GetPageWidthF(page), height: pdfium.FPDF_GetPageHeightF(page) };
  // Some scanners cut a page into strips, so images of about the same resolution count together.
  const visibleImages = images.filter((image) => getArea(image.displayedSize) > 0 && getArea(image.pixelSize) > 0);
  const layers = Map.groupBy(visibleImages, (image) => Math.round(4 * Math.log2(computeImageScale(image))))
    .values()
    .map((parts) => ({
      scale: parts.reduce((max, part) => Math.max(max, computeImageScale(part)), 0),
      coverage: sum(parts.map((part) => getArea(part.displayedSize))) / getArea(points),
      pixelCount: sum(parts.map((part) => getArea(part.pixelSize))),
    }))
    .filter((layer) => layer.coverage >= MIN_COVERAGE)
    .toArray();
  const isScan = layers.some((layer) => layer.coverage > 0.5 && layer.pixelCount >= MIN_SCAN_PIXELS);
  const scale = Math.max(isScan ? 0 : VECTOR_SCALE, ...layers.map((layer) => layer.scale));
  const size = { width: Math.round(points.width * scale), height: Math.round(points.height * scale) };
  return fitArea(size, LIMITS.servedPixels);
}

/** Returns pixels per point. If the pixels are not square, as in a fax, it is that of the finer axis. */
function computeImageScale({ pixelSize, displayedSize }: PdfImage): number {
  const meanScale = Math.sqrt(getArea(pixelSize) / getArea(displayedSize));
  const maxScale = Math.max(pixelSize.width / displayedSize.width, pixelSize.height / displayedSize.height);
  return maxScale > 1.1 * meanScale ? maxScale : meanScale;
}
