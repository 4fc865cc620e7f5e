// Validates an annotation that a client sends against the Web Annotation Data Model.

import { z } from 'zod';
import { MARKS } from '../../domain/annotation.ts';
import { Fault, formatIssues } from '../../domain/errors.ts';
import { ANNOTATION_CONTEXT } from './contexts.ts';
import { isJsonObject, type JsonObject, toArray } from './json.ts';

const Iri = z.string().refine((text) => /^[a-z][a-z0-9+.-]*:[^\s<>"]*$/i.test(text), 'must be an absolute IRI');
const UtcTime = z.iso.datetime('must be a time in UTC, such as 2026-01-31T12:00:00Z');

/** Any property may be one value or a list of them. Errors keep the path and message of the invalid value. */
const acceptOneOrMany = (getSchema: (value: unknown) => z.ZodType): z.ZodType =>
  z.unknown().superRefine((input, context) => {
    for (const value of Array.isArray(input) ? input : [input]) {
      for (const { path, message } of getSchema(value).safeParse(value).error?.issues ?? []) {
        context.addIssue({ code: 'custom', path, message });
      }
    }
  });
const acceptIriOr = (schema: () => z.ZodType): z.ZodType =>
  acceptOneOrMany((value) => (typeof value === 'string' ? Iri : schema()));
const requireMember = (expected: string): z.ZodType =>
  z.unknown().refine((value) => toArray(value).includes(expected), `must include "${expected}"`);

const LIFECYCLE_PROPERTIES = {
  id: Iri,
  created: UtcTime,
  modified: UtcTime,
  generated: UtcTime,
  rights: acceptOneOrMany(() => Iri),
  canonical: Iri,
  via: acceptOneOrMany(() => Iri),
  creator: acceptIriOr(() => z.looseObject({})),
  generator: acceptIriOr(() => z.looseObject({})),
};

const Selector = z
  .looseObject({ type: z.string().optional(), value: z.string().optional() })
  .refine(
    ({ type, value }) => !/^(Fragment|Css|XPath)Selector$/.test(type ?? '') || value !== undefined,
    'needs a value',
  )
  .refine(({ type, exact }) => type !== 'TextQuoteSelector' || typeof exact === 'string', 'needs "exact"');

const ResourceList: z.ZodType = acceptIriOr(() => Resource);

const Resource: z.ZodType = z
  .looseObject({
    ...LIFECYCLE_PROPERTIES,
    value: z.string(),
    textDirection: z.enum(['ltr', 'rtl', 'auto']),
    source: ResourceList,
    items: z.array(ResourceList).min(1),
    selector: acceptIriOr(() => Selector),
  })
  .partial()
  .refine(
    (input) => ['id', 'value', 'source', 'items'].some((key) => key in input),
    'needs an id, a value, a source or items',
  )
  .refine((input) => !toArray(input.type).includes('TextualBody') || 'value' in input, 'a TextualBody needs a value');

const WebAnnotation = z
  .looseObject({
    ...LIFECYCLE_PROPERTIES,
    '@context': requireMember(ANNOTATION_CONTEXT),
    body: ResourceList,
    bodyValue: z.string(),
  })
  .partial()
  .extend({
    type: requireMember('Annotation'),
    target: ResourceList.refine((value) => toArray(value).length > 0, 'is needed'),
  })
  .refine((input) => !('body' in input && 'bodyValue' in input), {
    path: ['bodyValue'],
    message: 'cannot go with body',
  });

export function validateWebAnnotation(input: JsonObject): void {
  // A client's own id need not be an IRI, because the server replaces it.
  const { id, ...rest } = input;
  const { error } = WebAnnotation.safeParse(typeof id === 'string' ? rest : input);
  if (error)
    throw new Fault(
      'usage',
      `${formatIssues({ issues: error.issues.slice(0, 1) }, 'annotation')}. Send a W3C Web Annotation.`,
    );
}

export const isAbsoluteIri = (value: unknown): boolean => Iri.safeParse(value).success;

const WordAttributes = z.object({ mark: z.enum(MARKS).nullable(), expansion: z.string().nullable() });

/** What a PUT changes in a word or line. It replaces everything, so it removes a mark or expansion that it omits. */
export function parseTextReplacement(
  annotation: JsonObject,
  current: JsonObject,
): { text: string } & Partial<z.infer<typeof WordAttributes>> {
  const text = parseBodyText(annotation);
  const { data, error } = WordAttributes.safeParse({
    mark: annotation.mark ?? null,
    expansion: annotation.expansion ?? null,
  });
  if (error) throw new Fault('usage', `${formatIssues(error, 'annotation')}.`);
  // A mark that is only echoed beside a new text is no decision, so the new text still ends "illegible".
  const isMarkEchoed = data.mark === (current.mark ?? null) && (data.mark === null || text !== parseBodyText(current));
  const isExpansionEchoed = data.expansion === (current.expansion ?? null);
  return {
    text,
    mark: isMarkEchoed ? undefined : data.mark,
    expansion: isExpansionEchoed ? undefined : data.expansion,
  };
}

function parseBodyText({ body, bodyValue }: JsonObject): string {
  const values = [...toArray(body).map((part) => (isJsonObject(part) ? part.value : undefined)), ...toArray(bodyValue)];
  if (values.length > 1) {
    const cause = `body has ${values.length} values, but a word or line has one text`;
    throw new Fault('conflict', `${cause}. POST comments and tags as separate annotations.`);
  }
  if (typeof values[0] !== 'string') throw new Fault('usage', 'body.value must be the text, as a string.');
  return values[0];
}
