// The one definition of a published region, line or word. OpenAPI, the serializer and the app derive their types from it.
import { z } from 'zod';
import { GRANULARITIES, MARKS, REVIEW_STATES } from '../../domain/annotation.ts';
import { FLAGS, REGION_TYPES } from '../../domain/reading.ts';
import { ROTATIONS } from '../../geometry/rotation.ts';

const ReadingCount = z
  .object({ value: z.string(), count: z.int().describe('The number of runs that wrote it') })
  .meta({ id: 'ReadingCount' });

const ReadingSpan = z
  .object({ before: z.int(), after: z.int(), text: z.string().describe("The machine's text for all of these words") })
  .meta({ id: 'ReadingSpan', description: 'How many words before and after its own word a reading also replaces' });

const OfferedReading = z.object({ ...ReadingCount.shape, span: ReadingSpan.optional() }).meta({ id: 'OfferedReading' });

const FragmentSelector = z
  .object({ type: z.literal('FragmentSelector'), conformsTo: z.string(), value: z.string() })
  .meta({ id: 'FragmentSelector' });

const SvgSelector = z.object({ type: z.literal('SvgSelector'), value: z.string() }).meta({ id: 'SvgSelector' });

export const ErrorRates = z
  .object({ words: z.number(), characters: z.number() })
  .meta({ id: 'ErrorRates', description: 'The expected fractions of wrong words and characters' });

export const TextAnnotation = z
  .object({
    id: z.string(),
    type: z.literal('Annotation'),
    motivation: z.literal('supplementing'),
    textGranularity: z.enum(GRANULARITIES),
    body: z.object({
      type: z.literal('TextualBody'),
      format: z.literal('text/plain'),
      value: z.string(),
      language: z.string().optional().describe('For a line or word: a BCP 47 tag, if the language is known'),
    }),
    confidence: z.number().describe('The probability that a word is exactly right; for a line or region, the mean'),
    agreement: z.number().optional().describe('The fraction of runs that wrote exactly this word'),
    readings: z.array(OfferedReading).optional(),
    machineText: z.string().optional().describe('What the machine read, where that differs'),
    estimatedErrorRate: ErrorRates.optional(),
    regionType: z.enum(REGION_TYPES).optional(),
    flags: z.array(z.enum(FLAGS)).optional(),
    mark: z.enum(MARKS).optional(),
    expansion: z.string().optional().describe('What an abbreviation stands for'),
    turn: z.literal(ROTATIONS).optional().describe('Degrees clockwise, for writing that is not level'),
    baseline: z.string().optional().describe('Points as "x,y x,y", in canvas units'),
    characters: z
      .array(
        z.object({ value: z.string(), agreement: z.number(), confidence: z.number(), readings: z.array(ReadingCount) }),
      )
      .optional()
      .describe('For a word, with detail=true'),
    insertions: z
      .array(z.object({ position: z.int(), value: z.string(), count: z.int() }))
      .optional()
      .describe('For a word, with detail=true: characters that only some runs wrote'),
    runs: z.array(z.string().nullable()).optional().describe('For a line, with detail=true'),
    runMatrix: z.array(z.array(z.number())).optional().describe('The similarity of each pair of runs'),
    canvasNumber: z.int().describe('The page number, from 1'),
    containedIn: z.string().optional().describe("The id of a word's line, or of a line's region"),
    reviewState: z.enum(REVIEW_STATES),
    reviewer: z.string().optional(),
    revision: z.string().describe('Changes whenever the annotation does'),
    generator: z.object({ id: z.string(), type: z.literal('Software'), name: z.string() }),
    created: z.iso.datetime(),
    modified: z.iso.datetime(),
    target: z.object({
      type: z.literal('SpecificResource'),
      source: z.object({ id: z.string(), type: z.literal('Canvas') }),
      selector: z
        .array(z.discriminatedUnion('type', [FragmentSelector, SvgSelector]))
        .describe('The bounding box, then the outline if there is one'),
    }),
  })
  .meta({ id: 'TextAnnotation', description: 'A region, line or word as a W3C Web Annotation' });

export type TextAnnotation = z.infer<typeof TextAnnotation>;
