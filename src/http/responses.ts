// The response bodies of /api. The app imports their types, so this module must import nothing that requires Node.
import { z } from 'zod';
import { REVIEW_STATES } from '../domain/annotation.ts';
import { MATCH_KINDS } from '../domain/search-hit.ts';
import { CANVAS_STATUSES, DOCUMENT_STATUSES, SKIP_REASONS } from '../domain/status.ts';
import { ErrorRates, TextAnnotation } from '../iiif/serialize/annotation-schema.ts';

export const Problem = z
  .object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() })
  .meta({ id: 'Problem', description: 'RFC 9457 problem details' });
export type Problem = z.infer<typeof Problem>;

const nextPageUrl = z.string().optional().describe('The URL of the next page, if there is one');
const estimates = { confidence: z.number().optional(), estimatedErrorRate: ErrorRates.optional() };

export const DocumentSummary = z
  .object({
    id: z.string(),
    label: z.string(),
    source: z.string(),
    created: z.iso.datetime(),
    status: z.enum(DOCUMENT_STATUSES),
    progress: z.record(z.enum(CANVAS_STATUSES), z.int()).describe('The number of pages in each status'),
    words: z.int(),
    ...estimates,
    warnings: z.array(z.string()),
    links: z.object({
      self: z.string(),
      events: z.string(),
      view: z.string(),
      manifest: z.string(),
      viewerManifest: z.string(),
      linesManifest: z.string(),
      viewerLinesManifest: z.string(),
      container: z.string(),
      annotations: z.string(),
      thumbnail: z.string().optional(),
    }),
  })
  .meta({ id: 'DocumentSummary' });
export type DocumentSummary = z.infer<typeof DocumentSummary>;

export const CanvasSummary = z
  .object({
    number: z.int(),
    label: z.string(),
    width: z.number().describe('In canvas units; 0 until it is known'),
    height: z.number(),
    status: z.enum(CANVAS_STATUSES),
    skipReason: z.enum(SKIP_REASONS).optional().describe('Why a page that has an image to read is skipped'),
    error: z.string().optional(),
    model: z.string().optional().describe('The model of the published reading'),
    words: z.int().optional(),
    ...estimates,
    warnings: z.array(z.string()).optional(),
  })
  .meta({ id: 'CanvasSummary' });
export type CanvasSummary = z.infer<typeof CanvasSummary>;

export const Document = DocumentSummary.extend({ canvases: z.array(CanvasSummary) }).meta({ id: 'Document' });
export type Document = z.infer<typeof Document>;

export const DocumentList = z
  .object({ documents: z.array(DocumentSummary), next: nextPageUrl })
  .meta({ id: 'DocumentList' });
export type DocumentList = z.infer<typeof DocumentList>;

export const AddedCollection = z
  .object({
    documents: z.array(DocumentSummary),
    failures: z.array(z.object({ source: z.string(), error: z.string() })),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'AddedCollection' });
export type AddedCollection = z.infer<typeof AddedCollection>;

export const CharacterStatistics = z
  .object({
    letters: z.array(
      z.object({
        letter: z.string(),
        total: z.int(),
        agreement: z.number(),
        rivals: z.array(z.object({ value: z.string(), count: z.int() })),
      }),
    ),
  })
  .meta({ id: 'CharacterStatistics' });
export type CharacterStatistics = z.infer<typeof CharacterStatistics>;

export const DocumentStatistics = z
  .object({
    words: z.int(),
    ...estimates,
    review: z.record(z.enum(REVIEW_STATES), z.int()),
    bands: z.record(z.string(), z.int()).describe('The number of unreviewed words in each confidence band'),
    remainingErrors: z.number().describe('The expected number of words that are still wrong'),
    audit: z.object({
      checked: z.int(),
      wrong: z.int(),
      interval: z.array(z.number()).optional().describe('The 95% confidence interval of the word error rate'),
    }),
  })
  .meta({ id: 'DocumentStatistics' });
export type DocumentStatistics = z.infer<typeof DocumentStatistics>;

export const ServerSettings = z
  .object({
    models: z.array(z.string()).describe('The default model comes first'),
    runs: z.int(),
    temperature: z.number(),
    editor: z.string().optional().describe("The name on the caller's token"),
  })
  .meta({ id: 'ServerSettings' });
export type ServerSettings = z.infer<typeof ServerSettings>;

export const AnnotationList = z
  .object({
    items: z.array(TextAnnotation),
    removed: z
      .array(z.object({ id: z.string(), removed: z.iso.datetime() }))
      .optional()
      .describe('With modifiedSince: the annotations that are no longer published. They follow the last item'),
    removedDocuments: z
      .array(z.string())
      .optional()
      .describe('With modifiedSince: the ids of the documents that have been deleted, with all their annotations'),
    next: nextPageUrl,
  })
  .meta({ id: 'AnnotationList' });
export type AnnotationList = z.infer<typeof AnnotationList>;

export const TrashList = z
  .object({
    documents: z.array(
      z.object({
        id: z.string(),
        label: z.string(),
        editCount: z.int().describe('The number of its edits and notes'),
        deleted: z.iso.datetime(),
        expires: z.iso.datetime().describe('When it will be purged'),
      }),
    ),
  })
  .meta({ id: 'TrashList' });
export type TrashList = z.infer<typeof TrashList>;

export const SearchHit = z
  .object({
    document: z.object({ id: z.string(), label: z.string() }),
    page: z.int(),
    label: z.string().describe("The page's label, such as its folio"),
    before: z.string(),
    match: z.string(),
    after: z.string(),
    found: z.enum(MATCH_KINDS).describe('In the published text, in an abbreviation, or in another reading'),
    probability: z.number().describe('The probability that the page really says it'),
    annotations: z.array(z.string()),
    view: z.string(),
  })
  .meta({ id: 'SearchHit' });
export type SearchHit = z.infer<typeof SearchHit>;

export const SearchResults = z
  .object({
    items: z.array(SearchHit),
    total: z.int().optional().describe('Absent in a search of all documents that has more pages'),
    next: nextPageUrl,
  })
  .meta({ id: 'SearchResults' });
export type SearchResults = z.infer<typeof SearchResults>;

export const SimilarWords = z.object({ words: z.array(z.string()) }).meta({ id: 'SimilarWords' });
export type SimilarWords = z.infer<typeof SimilarWords>;

export const Upload = z.object({ id: z.string() }).meta({ id: 'Upload' });
export type Upload = z.infer<typeof Upload>;

export const Model = z
  .object({
    name: z.string(),
    about: z.string(),
    licence: z.string(),
    scripts: z.array(z.string()),
    megabytes: z.number().optional(),
    state: z.string().describe('bundled, learned, installed, to download, on a server, or damaged'),
    calibrated: z.boolean(),
  })
  .meta({ id: 'Model' });
export type Model = z.infer<typeof Model>;

export const ModelList = z.object({ models: z.array(Model) }).meta({ id: 'ModelList' });
export type ModelList = z.infer<typeof ModelList>;

export const FineTuneReport = z
  .object({
    kept: z.boolean().describe('Whether the new model reads the validation lines better, and so was saved'),
    name: z.string().optional(),
    corrected: z.int().describe('The number of lines that people have corrected or confirmed'),
    agreed: z.int().describe('The number of other lines on which all runs agree'),
    trial: z
      .object({ lines: z.int(), before: z.number(), after: z.number() })
      .optional()
      .describe('Character error rates on the validation lines'),
    newLetters: z.array(z.string()),
  })
  .meta({ id: 'FineTuneReport' });
export type FineTuneReport = z.infer<typeof FineTuneReport>;

export const FineTuneStatus = z
  .object({
    running: z.boolean(),
    progress: z.number().optional().describe('From 0 to 1'),
    report: FineTuneReport.optional(),
    error: z.string().optional(),
  })
  .meta({ id: 'FineTuneStatus' });
export type FineTuneStatus = z.infer<typeof FineTuneStatus>;
