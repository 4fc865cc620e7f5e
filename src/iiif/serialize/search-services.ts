import type { Search2Service, SearchService, SearchServiceAutocomplete } from '@iiif/parser/presentation-3/types';
import type { Links } from '../../domain/links.ts';

type Search1Service = SearchService & { '@type': string; service: (SearchServiceAutocomplete & { '@type': string })[] };

/** Both versions of Content Search. Mirador and Universal Viewer support only version 1. */
export function serializeSearchServices(links: Links, isViewerFace: boolean): [Search1Service, Search2Service] {
  const version1Url = links.search(1, isViewerFace);
  const version2Url = links.search(2, isViewerFace);
  return [
    {
      '@context': 'http://iiif.io/api/search/1/context.json',
      '@id': version1Url,
      '@type': 'SearchService1',
      profile: 'http://iiif.io/api/search/1/search',
      service: [
        {
          '@id': `${version1Url}/autocomplete`,
          '@type': 'AutoCompleteService1',
          profile: 'http://iiif.io/api/search/1/autocomplete',
        },
      ],
    },
    {
      id: version2Url,
      type: 'SearchService2',
      service: [{ id: `${version2Url}/autocomplete`, type: 'AutoCompleteService2' }],
    },
  ];
}
