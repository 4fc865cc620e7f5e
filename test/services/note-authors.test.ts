import { expect, test } from 'vitest';
import { createTestDocument } from '../support/server.ts';

const TOKENS = [
  { name: 'Editor A', secret: 'secret-of-editor-a' },
  { name: 'Editor B', secret: 'secret-of-editor-b' },
  { secret: 'secret-of-the-admin' },
];
const [AS_A, AS_B, AS_ADMIN] = TOKENS.map(({ secret }) => ({ authorization: `Bearer ${secret}` }));
const createPerson = (name: string) => ({ type: 'Person', name });

async function createNoteByA(fields: object = {}) {
  const document = createTestDocument(['unum'], { tokens: TOKENS });
  const note = {
    type: 'Annotation',
    body: { type: 'TextualBody', value: 'Ps. 1' },
    target: (await document.findWord('unum')).id,
    ...fields,
  };
  const { json } = await document.send('POST', `/annotations/${document.key}/`, note, AS_A);
  return { document, note: json };
}

test('a named token cannot sign a note or its body as another editor', async () => {
  const creator = createPerson('Editor B');
  const { document, note } = await createNoteByA({ creator, body: [{ type: 'TextualBody', value: 'Ps. 1', creator }] });
  expect([note.creator, note.body[0].creator]).toEqual([createPerson('Editor A'), createPerson('Editor A')]);
  const { json } = await document.send('PUT', note.id, { ...note, creator }, AS_A);
  expect(json.creator).toEqual(createPerson('Editor A'));
});

test("only a note's creator or an unnamed token can replace or delete it", async () => {
  const { document, note } = await createNoteByA();
  const replacement = { ...note, creator: undefined, body: { type: 'TextualBody', value: 'Ps. 2' } };
  expect((await document.send('PUT', note.id, replacement, AS_B)).status).toBe(403);
  expect((await document.send('DELETE', note.id, undefined, AS_B)).status).toBe(403);
  expect((await document.get(note.id)).body.value).toBe('Ps. 1');
  const { json } = await document.send('PUT', note.id, replacement, AS_ADMIN);
  expect(json).toMatchObject({ body: { value: 'Ps. 2' }, creator: createPerson('Editor A') });
  expect((await document.send('DELETE', note.id, undefined, AS_A)).status).toBe(204);
});
