import { Fault } from '../domain/errors.ts';
import type { SettingsOverrides } from '../domain/settings.ts';
import { parseSettingsOverrides, SettingsOverridesSchema } from '../domain/settings-schema.ts';
import { type Box, parseXywh } from '../geometry/box.ts';
import type { SettingsFlags } from './options.ts';

function parseRectangleFlag(text: string): Box | null {
  const box = text.trim() === 'full' ? null : parseXywh(text);
  if (box !== undefined) return box;
  const expected = 'x,y,width,height in canvas units, such as 100,200,800,600, or "full"';
  throw new Fault('usage', `--rectangle: expected ${expected}, but got "${text}".`);
}

/** Text that is not a number stays text, for the schema to accept or to quote. */
const parseScalar = (text: string): number | string =>
  text.trim() && !Number.isNaN(Number(text)) ? Number(text) : text;

const PARSERS: Partial<Record<keyof SettingsOverrides, (text: string) => unknown>> = {
  rectangle: parseRectangleFlag,
  language: (text) => (text === 'auto' ? null : text),
};

/** The settings that the command line or the environment gives, validated. */
export function parseSettingsFlags(flags: SettingsFlags): SettingsOverrides {
  const entries = SettingsOverridesSchema.keyof().options.flatMap((name) => {
    const text = flags[name];
    return text === undefined ? [] : [[name, (PARSERS[name] ?? parseScalar)(text)]];
  });
  return parseSettingsOverrides(Object.fromEntries(entries), '--');
}
