// Responses of IIIF Content Search 1.0 and 2.0.
// @iiif/parser's search types depart from the specifications in places, so the types below override those members.

import type {
  AnnotationPage,
  Reference,
  SearchServiceAutocompleteResponse,
  SearchServiceSearchResponse,
  SpecificResource,
  Term,
  TermPage,
  Annotation as WebAnnotation,
} from '@iiif/parser/presentation-3/types';
import { escape as escapeHtml } from 'html-escaper';
import { formatPercent } from '../../domain/confidence-bands.ts';
import type { Links } from '../../domain/links.ts';
import { getLineText } from '../../domain/reading.ts';
import type { SearchHit } from '../../domain/search-hit.ts';
import { unionBoxes } from '../../geometry/box.ts';
import { PRESENTATION_2_CONTEXT, SEARCH_CONTEXTS } from '../parse/contexts.ts';
import { getPublishedCanvas } from './manifest.ts';
import { buildRegionId } from './selectors.ts';

export interface SearchTarget {
  links: Links;
  /** Whether hits target the viewer face's canvases instead of the source's. */
  isViewerFace: boolean;
}

export interface SearchResultPage extends SearchTarget {
  /** The request URL. */
  id: string;
  q: string;
  hits: SearchHit[];
  total: number;
  /** The number of this page of results, from 1. */
  page: number;
  pageSize: number;
  getPageUrl(page: number): string;
  /** The names of request parameters that had no effect. */
  ignored: string[];
}

export interface AutocompleteResult extends SearchTarget {
  url: string;
  terms: { term: string; count: number }[];
  ignored: string[];
}

interface Paging<Link> {
  next?: Link;
  prev?: Link;
  startIndex: number;
}

interface SearchResults1 extends Omit<SearchServiceSearchResponse, 'hits'>, Paging<string> {
  within: { '@type': 'sc:Layer'; total: number; first: string; last: string; ignored?: string[] };
  hits: Omit<NonNullable<SearchServiceSearchResponse['hits']>[number], 'selectors'>[];
}

type PageReference = Reference<'AnnotationPage'>;

interface SearchResults2 extends Pick<AnnotationPage, '@context' | 'id' | 'type' | 'items'>, Paging<PageReference> {
  partOf: Reference<'AnnotationCollection'> & { total: number; first: PageReference; last: PageReference };
  ignored?: string[];
  annotations: Omit<AnnotationPage, 'id'>[];
}

type Autocomplete1 = Pick<SearchServiceAutocompleteResponse, '@context' | '@type' | 'terms'> & {
  '@id': string;
  ignored?: string[];
};

type Autocomplete2 = Omit<TermPage, 'items'> & { id: string; items: Omit<Term, 'type'>[] };

/** The part of a hit that lies on one line. It is published as one annotation. */
interface HitSegment {
  id: string;
  text: string;
  target: string;
}

function splitHitByLine(hit: SearchHit, { links, isViewerFace }: SearchTarget, version: 1 | 2): HitSegment[] {
  return [...Map.groupBy(hit.words, (word) => word.parent).values()].map((words) => {
    const [firstWord] = words;
    const canvas = getPublishedCanvas(firstWord.canvas, firstWord.page, links, isViewerFace ? 'viewer' : 'data');
    return {
      id: `${links.search(version, isViewerFace)}/hit/${hit.words[0].id}-${firstWord.id}`,
      text: getLineText({ words }),
      target: buildRegionId(canvas.id, canvas.scaleBox(unionBoxes(words.map((word) => word.box)))),
    };
  });
}

/** Marks a hit in an alternative reading. The quotes are curly, because Mirador shows a straight one as an entity. */
const formatCaveat = (hit: SearchHit, q: string): string =>
  hit.found === 'reading' ? ` [perhaps “${q}”, ${formatPercent(hit.probability)}]` : '';

function formatHitLabel(hit: SearchHit, q: string): string {
  const [{ canvas, page }] = hit.words;
  return (canvas.label || `page ${page}`) + formatCaveat(hit, q);
}

function computePaging(results: SearchResultPage): Paging<string> & { first: string; last: string } {
  const { total, page, pageSize, getPageUrl } = results;
  const lastPage = Math.max(1, Math.ceil(total / pageSize));
  return {
    first: getPageUrl(1),
    last: getPageUrl(lastPage),
    next: page < lastPage ? getPageUrl(page + 1) : undefined,
    prev: page > 1 ? getPageUrl(Math.min(lastPage, page - 1)) : undefined,
    startIndex: (page - 1) * pageSize,
  };
}

const omitIfEmpty = (names: string[]): string[] | undefined => (names.length > 0 ? names : undefined);

/** Viewers insert this version's text into their pages as HTML, so it is escaped. */
export function serializeSearchResults1(results: SearchResultPage): SearchResults1 {
  const { first, last, ...paging } = computePaging(results);
  const matches = results.hits.map((hit) => ({ hit, segments: splitHitByLine(hit, results, 1) }));
  return {
    '@context': [PRESENTATION_2_CONTEXT, SEARCH_CONTEXTS[1]],
    '@id': results.id,
    '@type': 'sc:AnnotationList',
    within: { '@type': 'sc:Layer', total: results.total, first, last, ignored: omitIfEmpty(results.ignored) },
    ...paging,
    resources: matches.flatMap(({ hit, segments }) =>
      segments.map(({ id, text, target }) => ({
        '@id': id,
        '@type': 'oa:Annotation' as const,
        motivation: 'sc:painting',
        label: escapeHtml(formatHitLabel(hit, results.q)),
        resource: { '@type': 'cnt:ContentAsText', format: 'text/html', chars: escapeHtml(text) },
        on: target,
      })),
    ),
    hits: matches.map(({ hit, segments }) => ({
      '@type': 'search:Hit',
      annotations: segments.map(({ id }) => id),
      match: escapeHtml(getLineText(hit) + formatCaveat(hit, results.q)),
      before: escapeHtml(hit.before),
      after: escapeHtml(hit.after),
      found: hit.found,
      probability: hit.probability,
    })),
  };
}

export function serializeSearchResults2(results: SearchResultPage): SearchResults2 {
  const { first, last, next, prev, startIndex } = computePaging(results);
  const toReference = (id: string): PageReference => ({ id, type: 'AnnotationPage' });
  const matches = results.hits.map((hit) => ({ hit, segments: splitHitByLine(hit, results, 2) }));
  const items = matches.flatMap(({ hit, segments }) =>
    segments.map(({ id, text, target }): WebAnnotation & Pick<SearchHit, 'found' | 'probability'> => ({
      id,
      type: 'Annotation',
      motivation: 'supplementing',
      label: { none: [formatHitLabel(hit, results.q)] },
      body: { type: 'TextualBody', format: 'text/plain', value: text },
      found: hit.found,
      probability: hit.probability,
      target,
    })),
  );
  return {
    '@context': SEARCH_CONTEXTS[2],
    id: results.id,
    type: 'AnnotationPage',
    partOf: {
      id: `${first}#all`,
      type: 'AnnotationCollection',
      total: results.total,
      first: toReference(first),
      last: toReference(last),
    },
    next: next ? toReference(next) : undefined,
    prev: prev ? toReference(prev) : undefined,
    startIndex,
    ignored: omitIfEmpty(results.ignored),
    items,
    annotations: [
      { type: 'AnnotationPage', items: matches.map(({ hit, segments }) => serializeHitContext(hit, segments)) },
    ],
  };
}

/** The text before and after a hit (Content Search 2.0, section 4.3). */
function serializeHitContext(hit: SearchHit, segments: HitSegment[]): WebAnnotation {
  const targets = segments.map(({ id, text }, index): SpecificResource => {
    const prefix = index === 0 ? hit.before : '';
    const suffix = index === segments.length - 1 ? hit.after : '';
    return {
      type: 'SpecificResource',
      source: id,
      selector: [{ type: 'TextQuoteSelector', exact: text, prefix, suffix }],
    };
  });
  const target = targets.length > 1 ? targets : targets[0];
  return { id: `${segments[0].id}/context`, type: 'Annotation', motivation: 'contextualizing', target };
}

export function serializeAutocomplete1(result: AutocompleteResult): Autocomplete1 {
  const searchUrl = result.links.search(1, result.isViewerFace);
  return {
    '@context': SEARCH_CONTEXTS[1],
    '@id': result.url,
    '@type': 'search:TermList',
    ignored: omitIfEmpty(result.ignored),
    terms: result.terms.map(({ term, count }) => ({
      match: term,
      url: `${searchUrl}?${new URLSearchParams({ q: term })}`,
      count,
    })),
  };
}

export function serializeAutocomplete2({ url, terms, ignored }: AutocompleteResult): Autocomplete2 {
  const items = terms.map(({ term, count }) => ({ value: term, total: count }));
  return { '@context': SEARCH_CONTEXTS[2], id: url, type: 'TermPage', ignored: omitIfEmpty(ignored), items };
}
