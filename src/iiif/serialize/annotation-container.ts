// The Web Annotation Protocol's collection and its pages.
import type { W3CAnnotationCollection, W3CAnnotationPage } from '@iiif/parser/presentation-3/types';
import type { Annotation } from '../../domain/annotation.ts';
import { Fault } from '../../domain/errors.ts';
import type { Links } from '../../domain/links.ts';
import type { Note } from '../../domain/note.ts';
import { ANNOTATION_CONTEXT } from '../parse/contexts.ts';
import { serializeStandaloneAnnotation, serializeStandaloneNote, type WithContext } from './data-annotations.ts';

/** One page of a document's annotations and notes. `total` and `modified` describe the whole container. */
export interface ContainerSlice {
  total: number;
  modified: Date;
  annotations: Annotation[];
  notes: Note[];
}

export interface ContainerOptions {
  links: Links;
  label: string;
  /** Whether pages list IRIs instead of full annotations. */
  iris: boolean;
}

export type MemberDescription = ReturnType<typeof serializeStandaloneAnnotation | typeof serializeStandaloneNote>;

// The Protocol extends the data model's types: pages may list IRIs, and a collection is also an LDP container.
interface ContainerPage extends Omit<W3CAnnotationPage, 'items' | 'partOf'> {
  id: string;
  partOf?: Pick<Container, 'id' | 'total' | 'modified'>;
  items: string[] | MemberDescription[];
}

interface Container extends WithContext<Pick<W3CAnnotationCollection, 'id' | 'label' | 'total' | 'last'>> {
  type: ['BasicContainer', 'AnnotationCollection'];
  modified: string;
  first?: string | ContainerPage;
}

export const getContainerPageSize = ({ iris }: ContainerOptions): number => (iris ? 1000 : 200);

const getContainerId = ({ links, iris }: ContainerOptions): string => `${links.container}?iris=${Number(iris)}`;
const getPageId = (options: ContainerOptions, index: number): string => `${getContainerId(options)}&page=${index}`;
const countPages = (options: ContainerOptions, { total }: ContainerSlice): number =>
  Math.ceil(total / getContainerPageSize(options));

/** With `isMinimal`, the first page is referenced instead of embedded. */
export function serializeContainer(options: ContainerOptions, slice: ContainerSlice, isMinimal: boolean): Container {
  return {
    '@context': [ANNOTATION_CONTEXT, 'http://www.w3.org/ns/ldp.jsonld'],
    id: getContainerId(options),
    type: ['BasicContainer', 'AnnotationCollection'],
    label: options.label,
    total: slice.total,
    modified: slice.modified.toISOString(),
    ...(slice.total > 0 && {
      first: isMinimal ? getPageId(options, 0) : serializeEmbeddedPage(options, slice, 0),
      last: getPageId(options, countPages(options, slice) - 1),
    }),
  };
}

/** `index` counts from 0. */
export function serializeContainerPage(options: ContainerOptions, slice: ContainerSlice, index: number): ContainerPage {
  const pageCount = countPages(options, slice);
  if (index >= pageCount) throw new Fault('missing', `page must be less than ${pageCount}, but is ${index}.`);
  const partOf = { id: getContainerId(options), total: slice.total, modified: slice.modified.toISOString() };
  return { '@context': ANNOTATION_CONTEXT, partOf, ...serializeEmbeddedPage(options, slice, index) };
}

function serializeEmbeddedPage(options: ContainerOptions, slice: ContainerSlice, index: number): ContainerPage {
  const { links, iris } = options;
  const { annotations, notes } = slice;
  return {
    id: getPageId(options, index),
    type: 'AnnotationPage',
    startIndex: index * getContainerPageSize(options),
    prev: index > 0 ? getPageId(options, index - 1) : undefined,
    next: index + 1 < countPages(options, slice) ? getPageId(options, index + 1) : undefined,
    items: iris
      ? [...annotations, ...notes].map(({ id }) => links.annotation(id))
      : [
          ...annotations.map((annotation) => serializeStandaloneAnnotation(annotation, links)),
          ...notes.map((note) => serializeStandaloneNote(note, links)),
        ],
  };
}
