// The one validator of settings, for HTTP, the CLI and the library. It is apart from settings.ts so that code which
// only uses settings (workers, the web app, `--help`) does not load zod.
import { z } from 'zod';
import type { Box } from '../geometry/box.ts';
import { Fault, formatIssues } from './errors.ts';
import { canonicalizeLanguageTag } from './languages.ts';
import { LIMITS } from './limits.ts';
import { LINE_SOURCES, SELECTION_METHODS, type Settings, type SettingsOverrides } from './settings.ts';

/** Zod parameters whose message gives the constraint and the rejected value. */
const describeConstraint = (constraint: string) => ({
  error: ({ input }: { input?: unknown }): string =>
    `expected ${constraint}, but got ${typeof input === 'string' ? `"${input.slice(0, 100)}"` : String(input)}`,
});

function createIntegerSchema(min: number, max = Number.MAX_SAFE_INTEGER): z.ZodInt {
  const message = describeConstraint(`an integer from ${min} to ${max}`);
  return z
    .int({ ...message, abort: true })
    .min(min, message)
    .max(max, message);
}

const TEMPERATURE_MESSAGE = describeConstraint(`a number from 0 to ${LIMITS.temperature}`);

const LANGUAGE_MESSAGE = describeConstraint('a BCP 47 language tag, such as de, la or ang');

export const BoxSchema = z.strictObject({
  x: createIntegerSchema(0),
  y: createIntegerSchema(0),
  width: createIntegerSchema(1),
  height: createIntegerSchema(1),
}) satisfies z.ZodType<Box>;

/** Every field is optional, because an omitted setting keeps the value that a page has stored. */
export const SettingsOverridesSchema = z
  .strictObject({
    runs: createIntegerSchema(1, LIMITS.runs).describe('Readings of each line'),
    temperature: z
      .number(TEMPERATURE_MESSAGE)
      .min(0, TEMPERATURE_MESSAGE)
      .max(LIMITS.temperature, TEMPERATURE_MESSAGE)
      .describe('Sampling temperature of each reading'),
    seed: createIntegerSchema(0).describe('The same seed gives the same result'),
    select: z
      .enum(SELECTION_METHODS, describeConstraint(`one of ${SELECTION_METHODS.join(', ')}`))
      .describe('How the published text is selected'),
    lines: z
      .enum(LINE_SOURCES, describeConstraint(`one of ${LINE_SOURCES.join(', ')}`))
      .describe('Detect lines, take them from ALTO or PAGE, or take each image as one line'),
    rectangle: BoxSchema.nullable().describe('Read only this part of each page, in canvas units; null for all of it'),
    language: z
      .string(LANGUAGE_MESSAGE)
      .refine((tag) => canonicalizeLanguageTag(tag) !== undefined, LANGUAGE_MESSAGE)
      .overwrite((tag) => canonicalizeLanguageTag(tag) ?? tag)
      .nullable()
      .describe('The language of the text, as a BCP 47 tag; null to detect it on each page'),
  } satisfies Record<keyof Settings, z.ZodType>)
  .partial() satisfies z.ZodType<SettingsOverrides>;

/**
 * @param prefix Put before each setting's name in the message, such as `--` on the command line.
 * @throws A `usage` Fault that names each invalid setting, its value and its limit.
 */
export function parseSettingsOverrides(input: unknown, prefix = ''): SettingsOverrides {
  const { data, error } = SettingsOverridesSchema.safeParse(input);
  if (error) throw new Fault('usage', `${prefix}${formatIssues(error, 'settings')}.`);
  return data;
}
