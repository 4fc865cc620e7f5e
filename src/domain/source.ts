import type { Box, Size } from '../geometry/box.ts';

/** What a manifest or a set of files says, in one shape for every IIIF version. Plain JSON, so that it can be stored. */
export interface SourceDocument {
  /** The canonical URL or absolute path. The same location is the same document. */
  location: string;
  label: string;
  /** The library's manifest exactly as it came; absent for image files. */
  manifest?: string;
  canvases: SourceCanvas[];
  warnings: string[];
}

export interface SourceCollection {
  location: string;
  label: string;
  /** Open each with `collectionLocation` set to this collection's location, since the operator did not name them. */
  members: { location: string; label: string }[];
  warnings: string[];
}

export interface SourceCanvas {
  /** The library's id, verbatim. For a local file, a name that stays the same when other files are added. */
  id: string;
  label: string;
  /** Canvas units; 0 until the image has been measured, if the source gives no size. */
  width: number;
  height: number;
  /** Why there is nothing to read here. */
  skip?: string;
  /** What is painted on the canvas, lowest first. */
  images: SourceImage[];
  /** The URLs of the ALTO or PAGE files that the canvas links. */
  transcripts?: string[];
  /** The id as a valid URL, where the library's own is relative or needs escaping. */
  repairedId?: string;
  /** An earlier canvas has the same id. */
  repeated?: boolean;
}

export interface SourceImage {
  /** An http, https or file URL; empty if only a service is named. */
  url: string;
  format?: string;
  /** Pixels, as the source claims until the image has been measured; 0 if unknown. */
  width: number;
  height: number;
  service?: ImageService;
  /** The size of a local file, which tells when it has been replaced. */
  bytes?: number;
  /** A hash of a local file's content, by which it is recognized after it has been renamed or moved. */
  fingerprint?: string;
  /** The page of a TIFF or PDF file, from 0. */
  page?: number;
  /** The part of the image that is used, as an Image API region. */
  region?: string;
  /** Flipped from left to right, after cropping and before rotating. */
  mirror?: boolean;
  /** Degrees clockwise. */
  rotation?: number;
  /** The part of the canvas that it fills; all of it if absent. */
  target?: Box;
  /** Reading showed that a browser would not get the same picture from the library. */
  unviewable?: boolean;
}

/** An IIIF Image API service, as a manifest names it. */
export interface ImageService {
  /** As the library wrote it: it is already encoded. */
  id: string;
  version: 1 | 2 | 3;
  level: 0 | 1 | 2;
  info?: ImageInfo;
  /** The service did not work when the page was last read, so the image's own URL was used. */
  failed?: boolean;
}

/** What a service's info.json says. */
export interface ImageInfo extends Size {
  /** The URL that answered, without `/info.json`. The id inside the document is too often wrong to build on. */
  base: string;
  /** That id. Viewers do build on it. */
  id: string;
  version: 1 | 2 | 3;
  level: 0 | 1 | 2;
  maxWidth?: number;
  maxHeight?: number;
  maxArea?: number;
  sizes: Size[];
  tiles: (Size & { scaleFactors: number[] })[];
}
