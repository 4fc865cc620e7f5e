// The bodies of painting annotations.

import type {
  ChoiceBody,
  IIIFExternalWebResource,
  ImageApiSelector,
  Service,
  SpecificResource,
} from '@iiif/parser/presentation-3/types';
import type { ImageService, SourceCanvas, SourceImage } from '../../domain/source.ts';
import { isKnownSize } from '../../geometry/box.ts';
import { computeDisplaySize } from '../image-server/image-info.ts';
import type { ImageChoice } from '../parse/image-choices.ts';
import { buildFullImageUrl, getServiceBaseUrl } from '../parse/image-service.ts';
import { toValidUrl } from '../parse/json.ts';
import { getMediaType, omitEmpty, toLabel } from './descriptive-properties.ts';

export type ImageBody = IIIFExternalWebResource | SpecificResource<IIIFExternalWebResource>;

/** The body of a canvas whose image Dubia serves, from the Image API service at `serviceId`. */
export function serializeHostedImage(
  canvas: SourceCanvas,
  serviceId: string,
  includeService: boolean,
): IIIFExternalWebResource {
  return {
    id: `${serviceId}/full/max/0/default.jpg`,
    type: 'Image',
    format: 'image/jpeg',
    ...computeDisplaySize(canvas),
    ...(includeService && { service: [{ id: serviceId, type: 'ImageService3', profile: 'level2' }] }),
  };
}

/** The body of a source image, with its crop and rotation; `undefined` if it has no public URL. */
export function serializeSourceImage(image: SourceImage): ImageBody | undefined {
  const service = image.service && !image.service.failed ? serializeImageService(image.service) : undefined;
  const id = toValidUrl(image.url) || (image.service && toValidUrl(buildFullImageUrl(image.service)));
  if (!id) return undefined;
  const body = omitEmpty<IIIFExternalWebResource>({
    id,
    type: 'Image',
    format: getMediaType({ format: image.format }),
    ...(isKnownSize(image) && { width: image.width, height: image.height }),
    service: service && [service],
  });
  if (!image.region && !image.rotation && !image.mirror) return body;
  const rotation = image.rotation || image.mirror ? `${image.mirror ? '!' : ''}${image.rotation ?? 0}` : undefined;
  const selector = omitEmpty<ImageApiSelector>({ type: 'ImageApiSelector', region: image.region, rotation });
  return { type: 'SpecificResource', source: body, selector };
}

/** Alternative images, such as natural light and X-ray. A choice with one publishable image is that image. */
export function serializeImageChoice(choice: ImageChoice): ImageBody | ChoiceBody | undefined {
  const items = choice.flatMap(({ image, label }) => {
    const body = serializeSourceImage(image);
    return body ? [omitEmpty({ ...body, label: toLabel(label) })] : [];
  });
  return items.length > 1 ? { type: 'Choice', items } : items[0];
}

/** `info.json` takes precedence over the manifest. Versions 1 and 2 keep their own key names. */
function serializeImageService(service: ImageService): Service | undefined {
  const id = toValidUrl(getServiceBaseUrl(service.id));
  const { version, level } = service.info ?? service;
  if (!id) return undefined;
  if (version === 3) return { id, type: 'ImageService3', profile: `level${level}` };
  const profile =
    version === 2
      ? `http://iiif.io/api/image/2/level${level}.json`
      : `http://library.stanford.edu/iiif/image-api/1.1/compliance.html#level${level}`;
  // @iiif/parser's `Service` requires `id`, which these versions spell `@id`.
  return { '@id': id, '@type': `ImageService${version}`, profile } as Service;
}
