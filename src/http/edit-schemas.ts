// The request and response bodies of the routes that edit a transcription.
import { z } from '@hono/zod-openapi';
import { GRANULARITIES, MARKS } from '../domain/annotation.ts';
import { LIMITS } from '../domain/limits.ts';
import { EDIT_KINDS } from '../editing/log-entries.ts';
import { AnnotationId, Annotations, Box } from './schemas.ts';

export const Author = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .optional()
  .describe("Who makes the edit. A token's name overrides it");

export const BatchKey = z
  .string()
  .regex(/^[0-9a-z]{12,64}$/, 'expected 12 to 64 digits and lower-case letters')
  .optional()
  .describe('A random key for the new batch. If it has been used already, nothing changes and "items" is empty');

const TARGET_FIELDS = {
  annotation: AnnotationId.describe("An annotation's id, or its last path segment"),
  revision: z.string().max(100).optional().describe('If the annotation has another revision by now, the status is 412'),
};
const WORD_FIELDS = {
  text: z.string().optional().describe('Spaces in it split a word'),
  mark: z.enum(MARKS).nullable().optional(),
  expansion: z.string().nullable().optional().describe('What an abbreviation stands for'),
};

export const EditChange = z
  .discriminatedUnion('op', [
    z.strictObject({
      op: z.literal('correct'),
      ...TARGET_FIELDS,
      ...WORD_FIELDS,
      partial: z.boolean().optional().describe('Only the changed characters were checked, so the word is not reviewed'),
    }),
    z.strictObject({
      op: z.literal('pick'),
      ...TARGET_FIELDS,
      reading: z.string().describe("The value of one of the word's readings. It replaces all the words of its span"),
    }),
    z.strictObject({ op: z.literal('confirm'), ...TARGET_FIELDS }),
    z.strictObject({ op: z.literal('delete'), ...TARGET_FIELDS }),
    z.strictObject({ op: z.literal('join').describe('With the next word'), ...TARGET_FIELDS, ...WORD_FIELDS }),
    z.strictObject({ op: z.literal('move'), ...TARGET_FIELDS, side: z.enum(['before', 'after']), to: AnnotationId }),
  ])
  .meta({ id: 'EditChange' });

export const EditRequest = z
  .strictObject({
    changes: z.array(EditChange).min(1).max(LIMITS.changesPerBatch),
    author: Author,
    key: BatchKey,
    audit: z.boolean().optional().describe('The words were sampled at random, to measure the error rate'),
  })
  .meta({ id: 'EditRequest' });

export const DrawnLine = z
  .strictObject({ box: Box, text: z.string().optional(), author: Author, key: BatchKey })
  .meta({ id: 'DrawnLine' });

export const EditBatch = z
  .object({ batch: z.string().describe('The key by which these edits can be undone'), items: Annotations })
  .meta({ id: 'EditBatch' });

export const ImportResult = z
  .object({
    ...EditBatch.shape,
    edits: z.int(),
    conflicts: z.array(z.object({ page: z.int(), here: z.string(), file: z.string() })),
    omissions: z
      .array(z.object({ page: z.int(), description: z.string(), count: z.int() }))
      .describe('What the file holds and Dubia does not store, such as named entities'),
  })
  .meta({ id: 'ImportResult' });

export const EditHistoryItem = z
  .object({
    id: z.int(),
    batch: z.string(),
    author: z.string(),
    created: z.string(),
    kind: z.enum(EDIT_KINDS),
    page: z.int().nullable().describe('Null if the source no longer has the page'),
    annotation: z.string(),
    granularity: z.enum(GRANULARITIES),
    box: Box,
    before: z.string(),
    after: z.string(),
    mark: z.enum(MARKS).optional().describe("The word's mark after the edit"),
    expansion: z.string().optional().describe("The word's expansion after the edit"),
    undone: z.boolean(),
  })
  .meta({ id: 'EditHistoryItem' });

export const EditHistory = z
  .object({ items: z.array(EditHistoryItem), next: z.string().optional() })
  .meta({ id: 'EditHistory' });
