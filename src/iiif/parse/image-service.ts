import { Fault } from '../../domain/errors.ts';
import type { ImageInfo, ImageService } from '../../domain/source.ts';
import { isKnownSize, type Size } from '../../geometry/box.ts';
import {
  getResourceId,
  getResourceType,
  type JsonObject,
  parseDimension,
  resolveUrl,
  toArray,
  toObjects,
  toResources,
  toStrings,
} from './json.ts';

type ImageApi = Pick<ImageService, 'version' | 'level'>;

/** Removes a trailing slash or `/info.json`. Request paths are appended to the result as text, even after a `?`. */
export const getServiceBaseUrl = (id: string): string => id.trim().replace(/(\/info\.json|\/)$/, '');

/** Builds the request for the whole image. Without `width`, every compliance level must support it. */
export function buildFullImageUrl({ id, version }: ImageService, width?: number): string {
  const size = width ? `${width},` : version === 3 ? 'max' : 'full';
  return `${getServiceBaseUrl(id)}/full/${size}/0/${version === 1 ? 'native' : 'default'}.jpg`;
}

/** Returns the first Image API service among a resource's services, which may include login or search. */
export function findImageService(services: unknown, baseUrl: string): ImageService | undefined {
  for (const service of toResources(services)) {
    const api = detectImageApi(service);
    const id = resolveUrl(getResourceId(service), baseUrl);
    if (api && /^http/i.test(id)) return { id, ...api };
  }
  return undefined;
}

/** Returns the Image API version and compliance level that a service or an info.json declares. */
export function detectImageApi(service: JsonObject): ImageApi | undefined {
  const profiles = [...toArray(service.profile), service['dcterms:conformsTo'], service.conformsTo];
  const profile = toResources(profiles).map(getResourceId).join(' ');
  const declarations = [getResourceType(service), profile, ...toStrings(service['@context'])].join(' ');
  // Version 1 used Stanford's URIs, and so did the login services of that time.
  const versionMatch = /imageservice([123])|iiif\.io\/api\/image\/([123])|iiif\/image-api\/(?!1\.1\/auth)/.exec(
    declarations,
  );
  if (!versionMatch && !/^level[012]$/.test(profile) && service.protocol !== 'http://iiif.io/api/image')
    return undefined;
  const impliedVersion = 'id' in service ? 3 : 2;
  const version = versionMatch ? Number(versionMatch[1] ?? versionMatch[2] ?? 1) : impliedVersion;
  return { version, level: Number(/level([012])/.exec(profile)?.[1] ?? 0) } as ImageApi;
}

export const parseSize = (json: JsonObject): Size => ({
  width: parseDimension(json.width),
  height: parseDimension(json.height),
});

/** Parses the info.json at `url`. `defaultApi`, from the manifest, applies if the document declares no API version. */
export function parseImageInfo(json: JsonObject, url: string, defaultApi: ImageApi): ImageInfo {
  const size = parseSize(json);
  if (!isKnownSize(size)) throw new Fault('remote', `${url} does not give the image's width and height.`);
  // Version 2 declares its limits inside the profile.
  const findLimit = (name: string): number | undefined =>
    [json, ...toObjects(json.profile)].map((part) => parseDimension(part[name])).find(Boolean);
  // Version 1.1 has a single tile size, at the top level.
  const tiles = json.tiles ?? { width: json.tile_width, height: json.tile_height, scaleFactors: json.scale_factors };
  const { version, level } = detectImageApi(json) ?? defaultApi;
  return {
    base: getServiceBaseUrl(url),
    id: getResourceId(json),
    version,
    level,
    ...size,
    maxWidth: findLimit('maxWidth'),
    maxHeight: findLimit('maxHeight') ?? findLimit('maxWidth'),
    maxArea: findLimit('maxArea'),
    sizes: toObjects(json.sizes).map(parseSize).filter(isKnownSize),
    tiles: toObjects(tiles)
      .map((tile) => ({
        width: parseDimension(tile.width),
        height: parseDimension(tile.height) || parseDimension(tile.width),
        scaleFactors: toArray(tile.scaleFactors ?? 1)
          .map(parseDimension)
          .filter(Boolean),
      }))
      .filter(isKnownSize),
  };
}
