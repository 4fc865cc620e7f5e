import { type AnnotationNode, buildAnnotationTree } from '../../domain/annotation.ts';
import type { ExportedDocument, ExportedPage } from './exported-document.ts';

/** Shows an editor's mark by the Leiden conventions. */
const formatWord = ({ text, mark }: AnnotationNode): string =>
  ({ none: text, illegible: '[...]', deleted: `⟦${text}⟧`, supplied: `[${text}]` })[mark ?? 'none'];

/** One line of text per line, with an empty line between regions. */
export function formatPageText({ annotations }: Pick<ExportedPage, 'annotations'>): string {
  const regions = buildAnnotationTree(annotations).map((region) =>
    region.parts.map((line) => `${line.parts.map(formatWord).join(' ')}\n`).join(''),
  );
  return regions.filter(Boolean).join('\n');
}

/** A form feed ends each page. */
export function* serializePlainText(document: ExportedDocument): Iterable<string> {
  for (const page of document.iteratePages()) yield `${formatPageText(page)}\f`;
}
