import type { SourceImage } from '../../domain/source.ts';
import { getResourceType, type JsonObject } from './json.ts';
import {
  getAnnotationBodies,
  getChoiceItems,
  getContentAnnotations,
  parseCanvasImages,
} from './painting-annotations.ts';

/** The alternatives of a Choice, default first. `label` is the source's value, in any IIIF version's syntax. */
export type ImageChoice = { image: SourceImage; label?: unknown }[];

/**
 * Returns `image` followed by the alternatives that `rawCanvas` offers for it. Only the default image of a Choice is
 * read and stored, so the others are recovered from the source manifest.
 */
export function findImageChoice(image: SourceImage, rawCanvas: JsonObject, baseUrl: string): ImageChoice {
  for (const body of getContentAnnotations(rawCanvas).flatMap(getAnnotationBodies)) {
    if (getResourceType(body) !== 'choice') continue;
    const [first, ...others] = getChoiceItems(body).flatMap((item) =>
      parseCanvasImages({ images: [{ body: item }] }, image, baseUrl).map((parsed) => ({
        image: parsed,
        label: item.label,
      })),
    );
    if (first?.image.url === image.url && first.image.service?.id === image.service?.id) {
      return [{ image, label: first.label }, ...others];
    }
  }
  return [{ image }];
}
