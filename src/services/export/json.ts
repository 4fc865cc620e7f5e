import { serializeAnnotation, serializeEmbeddedNote } from '../../iiif/serialize/data-annotations.ts';
import type { StoredDocumentExport } from './stored-document.ts';

/** Every page's annotations as the API publishes them, with each line's runs, and the edit log. */
export function* serializeJson(document: StoredDocumentExport): Iterable<string> {
  const { label, manifestUrl, links } = document;
  yield `${JSON.stringify({ label, manifest: manifestUrl }).slice(0, -1)},"pages":`;
  yield* serializeArray(
    Iterator.from(document.iteratePages()).map(({ page, canvas, settings, annotations, notes }) => ({
      number: page,
      label: canvas.label,
      width: canvas.width,
      height: canvas.height,
      settings,
      annotations: annotations.map((annotation) =>
        serializeAnnotation(annotation, links, annotation.granularity === 'line'),
      ),
      notes: notes.map((note) => serializeEmbeddedNote(note, links)),
    })),
  );
  yield ',"edits":';
  yield* serializeArray(document.iterateEdits());
  yield '}\n';
}

function* serializeArray(items: Iterable<unknown>): Iterable<string> {
  let separator = '';
  yield '[';
  for (const item of items) {
    yield `${separator}\n${JSON.stringify(item)}`;
    separator = ',';
  }
  yield '\n]';
}
