// A descriptor says how to run a third-party model. docs/readers.md explains each field.
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { PROMPT_SCOPES } from '../domain/ensemble.ts';
import { Fault, formatIssues } from '../domain/errors.ts';
import { getAssetPath } from '../util/assets.ts';

export const DESCRIPTOR_FILE = 'reader.json';

/** A descriptor may come from a hub, so it must not name a file outside its own directory. */
const FileName = z.string().regex(/^\w[\w. -]*$/, 'give the name of a file in the same directory');
const FileValue = z.strictObject({ file: FileName, path: z.string().optional() });
export type FileValue = z.infer<typeof FileValue>;

export const REPOSITORY_PATTERN = /^\w[\w.-]*\/\w[\w.-]*$/;

const Hub = z.strictObject({
  repository: z.string().regex(REPOSITORY_PATTERN, 'give it as owner/name'),
  revision: z.string().default('main'),
  folder: z.string().default(''),
  sha256: z.record(z.string(), z.string()).default({}),
});
export type Hub = z.infer<typeof Hub>;

const metadataFields = {
  about: z.string().default(''),
  licence: z.string().default('not stated'),
  scripts: z.array(z.string()).default([]),
  megabytes: z.number().optional(),
};

const PixelCount = z.int().min(1).max(16_384);
const PerChannel = z.array(z.number()).min(1).max(3);

const CtcDescriptor = z.strictObject({
  ...metadataFields,
  kind: z.literal('ctc').default('ctc'),
  hub: Hub.optional(),
  weights: FileName,
  alphabet: FileValue,
  appendSpace: z.boolean().default(false),
  height: PixelCount.max(512).or(FileValue),
  channels: z.literal([1, 3]).default(1),
  mean: PerChannel.default([0]),
  deviation: PerChannel.default([1]),
  above: z.number().min(0.4).max(1.1).default(0.85),
  below: z.number().min(0).max(0.6).default(0.35),
  leastWidth: PixelCount.default(1),
  mostWidth: PixelCount.min(64).default(8192),
  padding: z.enum(['paper', 'zero']).default('paper'),
  ownMargin: z.int().min(0).default(0),
  output: z.enum(['probabilities', 'logits']),
});
export type CtcDescriptor = z.infer<typeof CtcDescriptor>;

const ChatDescriptor = z.strictObject({
  ...metadataFields,
  kind: z.literal('chat'),
  model: z.string().optional(),
  prompt: FileName.optional(),
  ownPrompt: z.boolean().default(false),
  scope: z.enum(PROMPT_SCOPES).default('page'),
  noText: z.string().default('NO-TEXT'),
  pixels: z.int().min(10_000).default(2_000_000),
  seconds: z.number().positive().default(300),
  request: z.record(z.string(), z.json()).default({}),
});
export type ChatDescriptor = z.infer<typeof ChatDescriptor>;

const Descriptor = z.discriminatedUnion('kind', [CtcDescriptor, ChatDescriptor]);
export type Descriptor = z.infer<typeof Descriptor>;

type DescriptorEntries = Record<string, object>;
const CATALOGUE_JSON: { families: DescriptorEntries; models: DescriptorEntries } = JSON.parse(
  readFileSync(getAssetPath('models/catalogue.json'), 'utf8'),
);

/** `like` names a family, which supplies the default of each field. */
export function parseDescriptor(json: unknown, name: string): Descriptor {
  const { like, ...fields } = Object(json) as { like?: string };
  if (like !== undefined && !Object.hasOwn(CATALOGUE_JSON.families, like)) {
    throw new Fault(
      'input',
      `${name}: "like" must be one of ${Object.keys(CATALOGUE_JSON.families).join(', ')}, not "${like}".`,
    );
  }
  const parsed = Descriptor.safeParse({ kind: 'ctc', ...(like && CATALOGUE_JSON.families[like]), ...fields });
  if (parsed.success) return parsed.data;
  throw new Fault(
    'input',
    `${name} is not a valid reader descriptor (${formatIssues(parsed.error, 'the file')}). See docs/readers.md.`,
  );
}

const parseDescriptors = (entries: DescriptorEntries): Map<string, Descriptor> =>
  new Map(Object.entries(entries).map(([name, json]) => [name, parseDescriptor(json, name)]));

/** The models that have a short name. */
export const CATALOGUE = parseDescriptors(CATALOGUE_JSON.models);
/** The directory layouts that are recognized without a descriptor. */
export const MODEL_FAMILIES = parseDescriptors(CATALOGUE_JSON.families) as Map<string, CtcDescriptor>;

export function listDescriptorFiles({ weights, alphabet, height }: CtcDescriptor): string[] {
  return [...new Set([weights, alphabet.file, ...(typeof height === 'number' ? [] : [height.file])])];
}
