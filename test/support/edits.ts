// Shorthands for tests that edit a document of `createTestDocument`.
import { expect } from 'vitest';
import type { TextAnnotation } from '../../src/iiif/serialize/annotation-schema.ts';
import type { createTestDocument } from './server.ts';

type TestDocument = ReturnType<typeof createTestDocument>;

export const buildChange = (target: TextAnnotation, op: string, fields: object = {}) => ({
  op,
  annotation: target.id,
  revision: target.revision,
  ...fields,
});

/** Edits the first word or line with this text, expects success, and returns the batch's key. */
export async function editText(document: TestDocument, text: string, op: string, fields: object = {}): Promise<string> {
  const target =
    (await document.findWord(text)) ?? (await document.listLines()).find((line) => line.body.value === text);
  const { status, json } = await document.applyEdits(buildChange(target, op, fields));
  expect(status, json.detail).toBe(200);
  return json.batch;
}

/** The texts of the words that count as checked by a person. */
export async function listCertainWords(document: TestDocument): Promise<string[]> {
  const items: TextAnnotation[] = await document.listAnnotations();
  return items.filter((item) => item.textGranularity === 'word' && item.confidence === 1).map(({ body }) => body.value);
}

/** The XML of the first page. The export is a ZIP without compression. */
export async function exportXml(document: TestDocument, format: string): Promise<string> {
  const { text } = await document.send('GET', `${document.api}/export/${format}?pages=1`);
  return /<\?xml.*<\/(alto|PcGts)>/s.exec(text)?.[0] ?? expect.unreachable('The export has no XML file.');
}
