import { stringify } from 'csv-stringify/sync';
import { buildAnnotationTree } from '../../domain/annotation.ts';
import { type ExportedDocument, listAlternatives } from './exported-document.ts';

const COLUMNS = `page label line word text confidence agreement review reviewer machine_text alternatives flags mark
  expansion x y width height id`.split(/\s+/);

/** One row per word. The byte order mark makes spreadsheets decode UTF-8, and a formula-like cell gets an apostrophe. */
export function* serializeCsv(document: ExportedDocument): Iterable<string> {
  const options = { columns: COLUMNS, escape_formulas: true, record_delimiter: 'windows' };
  yield stringify([], { ...options, header: true, bom: true });
  for (const { page, canvas, annotations } of document.iteratePages()) {
    const lines = buildAnnotationTree(annotations).flatMap((region) => region.parts);
    const rows = lines.flatMap((line, lineIndex) =>
      line.parts.map((word, wordIndex) => ({
        ...word,
        ...word.box,
        page,
        label: canvas.label,
        line: lineIndex + 1,
        word: wordIndex + 1,
        machine_text: word.machine?.word?.text,
        alternatives: listAlternatives(word).join(' | '),
        flags: word.flags.join(' '),
      })),
    );
    yield stringify(rows, options);
  }
}
