import type { Collection, Manifest } from '@iiif/parser/presentation-3/types';
import type { Links } from '../../domain/links.ts';
import { PRESENTATION_CONTEXT } from '../parse/contexts.ts';
import { toTitle } from './descriptive-properties.ts';

/** A collection references its manifests, so they have no `items`. */
type ManifestCollection = Omit<Collection, 'items'> & { items: Pick<Manifest, 'id' | 'type' | 'label'>[] };

/** A Presentation 3 collection of the members' data or viewer manifests. */
export function serializeCollection(
  id: string,
  label: string,
  members: { label: string; links: Links }[],
  isViewerFace: boolean,
): ManifestCollection {
  return {
    '@context': PRESENTATION_CONTEXT,
    id,
    type: 'Collection',
    label: toTitle(label),
    items: members.map((member) => ({
      id: isViewerFace ? member.links.viewerManifest : member.links.manifest,
      type: 'Manifest',
      label: toTitle(member.label),
    })),
  };
}
