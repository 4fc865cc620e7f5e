// The flags that several commands share, and their parsers.

import { availableParallelism } from 'node:os';
import { type Command, InvalidArgumentError, Option } from 'commander';
import envPaths from 'env-paths';
import { DEVICES, type Device, PROMPT_SCOPES, type PromptScope } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import { parseBaseUrl } from '../domain/links.ts';
import { DEFAULT_SETTINGS, LINE_SOURCES, SELECTION_METHODS, type Settings } from '../domain/settings.ts';
import type { HostHeader } from '../net/address-policy.ts';
import type { LoggerOptions } from '../util/logger.ts';
import { DEFAULT_BASE_URL } from './base-url.ts';

/** This platform's standard directories. */
export const DEFAULT_DIRECTORIES = envPaths('dubia', { suffix: '' });

export interface DataFlags {
  data: string;
}

export interface NetworkFlags {
  allowHost?: string[];
  header?: HostHeader[];
}

export interface ModelFlags extends DataFlags, NetworkFlags {
  model?: string[];
  prompt?: string;
  scope?: PromptScope;
  device?: Device | 'auto';
}

/** As typed. settings-flags.ts converts and validates them. */
export type SettingsFlags = Partial<Record<keyof Settings, string>>;

export interface ReadingFlags extends SettingsFlags, ModelFlags, Partial<LoggerOptions> {
  queue?: string;
  pages?: string;
  again?: boolean;
  snapshots?: string;
  workers?: number;
}

/** An option that can also be set by the environment variable DUBIA_ITS_NAME. */
export function createEnvOption(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`DUBIA_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

export function addOptions(command: Command, options: Option[]): Command {
  for (const option of options) command.addOption(option);
  return command;
}

export function createIntegerParser(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected an integer from ${min} to ${max}.`);
  };
}

/** A parser that collects the values of a repeatable option. */
export const createListParser =
  <T>(parseValue: (text: string) => T) =>
  (text: string, previousValues: T[] = []): T[] => [...previousValues, parseValue(text)];

export function parseBaseUrlArgument(text: string): string {
  const url = parseBaseUrl(text);
  if (!url) throw new InvalidArgumentError('Expected a URL such as https://example.org/dubia.');
  return url;
}

// The next two values may hold secrets. They throw a Fault, because commander prints the value with its own error.
function parseHeader(text: string): HostHeader {
  const match = /^([^=\s/]+)=([\w-]+):\s*(.+)$/.exec(text.trim());
  if (!match) throw new Fault('usage', '--header: expected the form "iiif.example.org=Authorization: Bearer TOKEN".');
  const [, host, name, value] = match;
  return { host, name, value };
}

function parseRedisUrl(text: string): string {
  if (/^rediss?:\/\/[^/]/i.test(text.trim()) && URL.canParse(text)) return new URL(text).href;
  throw new Fault('usage', '--queue: expected a URL such as redis://127.0.0.1:6379.');
}

export const createDataOption = (): Option =>
  createEnvOption('--data <dir>', 'the data directory, in which readings are stored').default(DEFAULT_DIRECTORIES.data);

export const createWorkersOption = (): Option =>
  createEnvOption('--workers <n>', 'the number of processes that read')
    .argParser(createIntegerParser(1, 256))
    .default(availableParallelism());

export const createPagesOption = (): Option =>
  createEnvOption('--pages <list>', 'positions or labels, as in 1-10,14 or 13r-15v');

export const createBaseUrlOption = (): Option =>
  createEnvOption('--base-url <url>', 'the URL at which the output will be served')
    .argParser(parseBaseUrlArgument)
    .default(DEFAULT_BASE_URL);

export const createModelOption = (description: string): Option =>
  createEnvOption('--model <name|path>', description).argParser(createListParser(String));

export const createReaderOptions = (): Option[] => [
  createModelOption('a name from `dubia models`, a directory, a descriptor, a hub repository or NAME@URL (repeatable)'),
  createEnvOption('--prompt <file>', "a vision-language model's prompt"),
  createEnvOption('--scope <part>', 'what a vision-language model is shown at once (default: page)').choices(
    PROMPT_SCOPES,
  ),
  createEnvOption('--device <name>', 'the device that runs the models')
    .choices([...DEVICES, 'auto'])
    .default('cpu'),
];

export const createQueueOption = (description: string): Option =>
  createEnvOption('--queue <url>', description).argParser(parseRedisUrl);

export const createSnapshotsOption = (): Option =>
  new Option('--snapshots <dir>', "save each page's model inputs and outputs, as HTML")
    .implies({ again: true })
    .conflicts('queue');

export const createLogOptions = (): Option[] => [
  createEnvOption('--log-format <format>', 'plain messages, or JSON lines').choices(['text', 'json']).default('text'),
  createEnvOption('--log-level <level>', 'debug adds each page and request')
    .choices(['debug', 'info', 'warn', 'error'])
    .default('info'),
];

export const createHeaderOption = (): Option =>
  createEnvOption('--header <host=name:value>', 'send a token to that host only (repeatable)').argParser(
    createListParser(parseHeader),
  );

export const createNetworkOptions = (): Option[] => [
  createEnvOption('--allow-host <host>', 'let documents point to this private host (repeatable)').argParser(
    createListParser(String),
  ),
  createHeaderOption(),
];

/** It has no commander default, because an omitted flag must be told from a given one. */
function createSettingOption(name: keyof Settings, argument: string, description: string): Option {
  const defaultValue = DEFAULT_SETTINGS[name];
  const suffix = defaultValue === undefined ? '' : ` (default: as stored, or ${defaultValue})`;
  return createEnvOption(`--${name} <${argument}>`, description + suffix);
}

export function createReadingOptions(excludedNames: string[] = []): Option[] {
  return [
    createDataOption(),
    createPagesOption(),
    createSettingOption('runs', 'n', 'readings of each line'),
    createSettingOption('temperature', 't', 'the sampling temperature of each reading'),
    createSettingOption('seed', 'n', 'the same seed gives the same result'),
    ...createReaderOptions(),
    new Option('--again', 'read pages again even if their model and settings are unchanged'),
    createSettingOption('select', SELECTION_METHODS.join('|'), 'how the published text is selected'),
    createSettingOption(
      'lines',
      LINE_SOURCES.join('|'),
      'detect lines, take them from ALTO or PAGE, or take each image as one line',
    ),
    createSettingOption('rectangle', 'x,y,w,h|full', 'read only this part of each page, or all of it again'),
    createSettingOption(
      'language',
      'code|auto',
      'the language of the text, such as de or la, in place of detecting it',
    ),
    createWorkersOption(),
    createQueueOption('send the pages to `dubia worker` processes through this Redis'),
    ...createNetworkOptions(),
  ].filter((option) => !excludedNames.includes(option.name()));
}
