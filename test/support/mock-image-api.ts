import type { Box, Size } from '../../src/geometry/box.ts';

/** The capabilities of a mock Image API service. */
export interface ImageServiceConfig extends Size {
  version: 1 | 2 | 3;
  level: 0 | 1 | 2;
  maxWidth?: number;
  maxHeight?: number;
  maxArea?: number;
  sizes?: Size[];
  tiles?: { width: number; height?: number; scaleFactors: number[] }[];
}

export function buildInfoJson(id: string, config: ImageServiceConfig): object {
  const { version, level, maxWidth, maxHeight, maxArea, ...properties } = config;
  const limits = { maxWidth, maxHeight, maxArea };
  if (version === 1) {
    const api = 'http://library.stanford.edu/iiif/image-api/1.1';
    return {
      '@context': `${api}/context.json`,
      '@id': id,
      profile: `${api}/compliance.html#level${level}`,
      ...properties,
    };
  }
  const common = {
    '@context': `http://iiif.io/api/image/${version}/context.json`,
    protocol: 'http://iiif.io/api/image',
  };
  return version === 2
    ? { ...common, '@id': id, profile: [`http://iiif.io/api/image/2/level${level}.json`, limits], ...properties }
    : { ...common, id, type: 'ImageService3', profile: `level${level}`, ...limits, ...properties };
}

/**
 * Evaluates `region/size/rotation/quality.format` as a strict server would. Returns the pixels to send, or an HTTP
 * status. It is written from the specifications and shares no code with the product, so that it can test the product.
 */
export function evaluateImageRequest(config: ImageServiceConfig, request: string): { box: Box; size: Size } | number {
  const { version, level, width, height, maxWidth = Infinity, maxHeight = maxWidth, maxArea = Infinity } = config;
  const [region, sizeText, rotation, file] = request.split('/');
  if (rotation !== '0' || file !== (version === 1 ? 'native.jpg' : 'default.jpg')) return 400;
  if (!/^(full|\d+,\d+,\d+,\d+)$/.test(region)) return 400;
  const [x, y, w, h] = region === 'full' ? [0, 0, width, height] : region.split(',').map(Number);
  if (!w || !h || x + w > width || y + h > height) return 400;

  const isMax = sizeText === 'max' && version > 1;
  const isLargest = isMax || (sizeText === 'full' && version < 3);
  const [, widthText, heightText] = /^(\d+),(\d*)$/.exec(sizeText) ?? [];
  if (!isLargest && !widthText) return 400;
  if (heightText && level === 1 && version < 3) return 400;
  const maxScale = isMax ? Math.min(1, maxWidth / w, maxHeight / h, Math.sqrt(maxArea / (w * h))) : 1;
  const size = isLargest
    ? { width: Math.floor(w * maxScale), height: Math.floor(h * maxScale) }
    : { width: Number(widthText), height: Number(heightText) || Math.max(1, Math.round((Number(widthText) * h) / w)) };
  if (size.width < 1 || size.width > w || size.height > h) return 400;
  if (size.width > maxWidth || size.height > maxHeight || size.width * size.height > maxArea) return 403;

  const box = { x, y, width: w, height: h };
  if (level > 0 || (isLargest && region === 'full')) return { box, size };
  // A level 0 server is a directory of files, each under its canonical name.
  const isRequested = (candidate: Size): boolean =>
    sizeText === (version === 3 ? `${candidate.width},${candidate.height}` : `${candidate.width},`);
  const listedSize = region === 'full' && config.sizes?.find(isRequested);
  if (listedSize) return { box, size: listedSize };
  if (region !== 'full' && w === width && h === height) return 404;
  for (const tile of config.tiles ?? []) {
    for (const factor of tile.scaleFactors) {
      const stepX = tile.width * factor;
      const stepY = (tile.height ?? tile.width) * factor;
      const isOnGrid = x % stepX === 0 && y % stepY === 0;
      const hasTileExtent = w === Math.min(stepX, width - x) && h === Math.min(stepY, height - y);
      const tileSize = { width: Math.ceil(w / factor), height: Math.ceil(h / factor) };
      if (isOnGrid && hasTileExtent && isRequested(tileSize)) return { box, size: tileSize };
    }
  }
  return 404;
}
