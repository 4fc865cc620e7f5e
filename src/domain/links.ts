/** Builds every published URL of one document. Stored data holds no host name, so `base` supplies it. */
export function buildLinks(base: string, document: string) {
  const iiif = `${base}/iiif/${document}`;
  const getFaceUrl = (isViewerFace: boolean): string => (isViewerFace ? `${iiif}/viewer` : iiif);
  return {
    context: `${base}/ns/dubia.jsonld`,
    api: `${base}/api/documents/${document}`,
    view: `${base}/view/${document}`,
    manifest: `${iiif}/manifest.json`,
    annotations: (page: number): string => `${iiif}/${page}/annotations.json`,
    container: `${base}/annotations/${document}/`,
    /** Hits target the viewer manifest's canvases if `isViewerFace`, and otherwise the source's. */
    search: (version: 1 | 2, isViewerFace: boolean): string =>
      `${iiif}${isViewerFace ? '' : '/data'}/search/${version}`,
    annotation: (id: string): string => `${base}/annotations/${document}/${id}`,
    /** The id of a canvas that has no usable id of its own, such as a local file's. */
    canvas: (page: number): string => `${iiif}/${page}/canvas`,
    /** The Image API service for a page that Dubia shows itself. */
    image: (page: number): string => `${iiif}/${page}/image`,
    /** The manifest for public readers, whose annotation pages hold only lines and notes. */
    linesManifest: (isViewerFace: boolean): string => `${getFaceUrl(isViewerFace)}/lines/manifest.json`,
    lines: (page: number, isViewerFace: boolean): string => `${getFaceUrl(isViewerFace)}/${page}/lines.json`,
    alto: (page: number, isViewerFace: boolean): string => `${getFaceUrl(isViewerFace)}/${page}/alto.xml`,
    text: (page: number): string => `${iiif}/${page}/text.txt`,
    viewerManifest: `${iiif}/viewer/manifest.json`,
    viewerAnnotations: (page: number): string => `${iiif}/viewer/${page}/annotations.json`,
    viewerCanvas: (page: number): string => `${iiif}/viewer/${page}/canvas`,
    viewerPart: (page: number, name: string): string => `${iiif}/viewer/${page}/${name}`,
  };
}

export type Links = ReturnType<typeof buildLinks>;

/** Normalises an HTTP URL with no query, fragment or credentials, and drops trailing slashes. Undefined for other text. */
export const parseBaseUrl = (text: string): string | undefined =>
  /^https?:\/\/[^?#@]+$/i.test(text) && URL.canParse(text) ? new URL(text).href.replace(/\/+$/, '') : undefined;
