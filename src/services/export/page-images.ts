// The image that each exported page refers to, and the name of the page's file.
import { DEFAULT_PAGE_PIXELS } from '../../domain/limits.ts';
import type { SourceCanvas } from '../../domain/source.ts';
import { fitArea, getArea } from '../../geometry/box.ts';
import type { PageLoadContext } from '../../iiif/image-client/load-page.ts';
import { isFileUrl } from '../../iiif/image-client/local-files.ts';
import { computeDisplaySize, requiresImageServer } from '../../iiif/image-server/image-info.ts';
import { FULL_IMAGE_REQUEST, renderCrop, renderImage } from '../../iiif/image-server/render.ts';
import { getResourceId } from '../../iiif/parse/json.ts';
import { serializeHostedImage, serializeSourceImage } from '../../iiif/serialize/painting.ts';
import { getOriginalFileName, type PageFileNames } from '../../sources/page-file-names.ts';
import type { ExportedPage } from '../../transcripts/serialize/exported-document.ts';

interface ImageOptions {
  /** Whether the export includes a rendering of the image. */
  includeImage: boolean;
  fileNames: PageFileNames;
  imageServiceUrl: string;
}

const isLocal = ({ images }: SourceCanvas): boolean => images.every(({ url }) => isFileUrl(url));

export function describePageImage(
  { page, canvas }: Pick<ExportedPage, 'page' | 'canvas'>,
  { includeImage, fileNames, imageServiceUrl }: ImageOptions,
): { image: ExportedPage['image']; fileStem: string } {
  const displaySize = computeDisplaySize(canvas);
  const originalName = includeImage ? undefined : getOriginalFileName(canvas);
  if (originalName) {
    // The display size is limited, but coordinates must be those of the named file.
    const { width, height } = getArea(canvas.images[0]) > 0 ? canvas.images[0] : displaySize;
    const image = { name: originalName, url: encodeURIComponent(originalName), width, height };
    return { image, fileStem: fileNames.getImageStem(page) ?? fileNames.getNumberedStem(page) };
  }
  // A remote image is exported at the size at which it was read, so that it is not downloaded again.
  const size = includeImage && !isLocal(canvas) ? fitArea(displaySize, DEFAULT_PAGE_PIXELS) : displaySize;
  const fileStem = fileNames.getNumberedStem(page);
  return { image: { name: `${fileStem}.jpg`, url: getImageUrl(canvas, imageServiceUrl), ...size }, fileStem };
}

/** A JPEG of the size that `describePageImage` gave. */
export async function renderPageImage({ canvas, image }: ExportedPage, access: PageLoadContext): Promise<Uint8Array> {
  if (!isLocal(canvas)) return renderCrop(canvas, undefined, image, access);
  return (await renderImage(canvas, FULL_IMAGE_REQUEST, access)).bytes;
}

function getImageUrl(canvas: SourceCanvas, imageServiceUrl: string): string {
  const sourceImage = requiresImageServer(canvas) ? undefined : serializeSourceImage(canvas.images[0]);
  return getResourceId(sourceImage ?? serializeHostedImage(canvas, imageServiceUrl, false));
}
