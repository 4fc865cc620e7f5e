/** Every limit on input. */
export const LIMITS = {
  manifestBytes: 64 * 2 ** 20,
  jsonDepth: 64,
  jsonValues: 4_000_000,
  canvases: 50_000,
  collectionDepth: 5,
  collectionMembers: 10_000,
  collectionRequests: 500,
  imagesPerCanvas: 64,
  tilesPerImage: 2_000,
  transcriptBytes: 32 * 2 ** 20,
  xmlDepth: 64,
  pointsPerLine: 20_000,
  imageCacheBytes: 2 * 2 ** 30,
  servedPixels: 50_000_000,
  pendingImageRequests: 1_000,
  imageBytes: 256 * 2 ** 20,
  imagePixels: 268_000_000,
  linesPerPage: 2_000,
  wordsPerLine: 1_000,
  wordsPerPage: 30_000,
  lineCharacters: 4_000,
  changesPerBatch: 1_000,
  searchWords: 12,
  uploadedFiles: 5_000,
  readers: 6,
  modelBytes: 2 ** 30,
  runs: 50,
  temperature: 2,
  queuedPages: 1_000_000,
  redirects: 10,
  requestBytes: 2 ** 20,
  queryItems: 1_000,
  trashDays: 30,
} as const;

/** The pixel count at which a page image is first requested. It is enough for writing of ordinary size. */
export const DEFAULT_PAGE_PIXELS = 6_000_000;

/** The pixel count at which a page with small writing is requested again. */
export const HIGH_RESOLUTION_PIXELS = 24_000_000;
