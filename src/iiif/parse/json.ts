// Accessors for IIIF JSON. Real documents violate the specifications in many ways, so it is read by structure.
import { Fault, getErrorMessage } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { isHttpUrl } from '../../net/address-policy.ts';

export type JsonObject = Record<string, unknown>;

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Any property may hold a single value or an array. */
export const toArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : value == null ? [] : [value]);

export const toObjects = (value: unknown): JsonObject[] => toArray(value).filter(isJsonObject);

export const toStrings = (value: unknown): string[] => toArray(value).filter((item) => typeof item === 'string');

/** Like `toObjects`, but a string becomes a resource with that id. */
export const toResources = (value: unknown): JsonObject[] =>
  toObjects(toArray(value).map((item) => (typeof item === 'string' ? { id: item } : item)));

export const getResourceId = (resource: JsonObject): string => toStrings(resource.id ?? resource['@id'])[0] ?? '';

/** Returns the type in lower case and without a prefix: `sc:Canvas` and `Canvas` both give `canvas`. */
export function getResourceType(resource: JsonObject): string {
  const type = toStrings(resource.type ?? resource['@type'])[0] ?? '';
  return (type.split(/[:/#]/).at(-1) ?? '').toLowerCase();
}

/** Parses a length in pixels or canvas units, which may be a string. Returns 0 if it is missing or invalid. */
export function parseDimension(value: unknown): number {
  const length = typeof value === 'string' || typeof value === 'number' ? Math.round(Number(value)) : 0;
  return length > 0 && length < 2 ** 31 ? length : 0;
}

/** Groups the texts of a label or value by language, in the syntax of any Presentation API version. */
export function parseLanguageMap(value: unknown): Map<string, string[]> {
  const textsByLanguage = new Map<string, string[]>();
  const addTexts = (language: unknown, texts: unknown): void => {
    const key = typeof language === 'string' && /^[a-z][a-z-]*$/i.test(language) ? language : 'none';
    for (const text of toArray(texts)) {
      if (!['string', 'number'].includes(typeof text) || !String(text).trim()) continue;
      textsByLanguage.getOrInsert(key, []).push(String(text));
    }
  };
  for (const item of toArray(value)) {
    if (!isJsonObject(item)) addTexts('none', item);
    else if ('@value' in item) addTexts(item['@language'], item['@value']);
    else for (const [language, texts] of Object.entries(item)) addTexts(language, texts);
  }
  return textsByLanguage;
}

/** Returns the label as one line, without markup or control characters. */
export function getPlainLabel(resource: JsonObject): string {
  const textsByLanguage = parseLanguageMap(resource.label);
  const [text = ''] =
    textsByLanguage.get('none') ?? textsByLanguage.get('en') ?? [...textsByLanguage.values()][0] ?? [];
  return text
    .replace(/<\/?(a|b|br|em|i|p|span|strong|su[bp])\b[^<>]*>/gi, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

/**
 * Resolves a reference in the document at `baseUrl`. Returns '' if it is invalid or forbidden: only a local document may
 * name a file. An absolute URL is returned unchanged, because re-encoding it could name another image.
 */
export function resolveUrl(reference: string, baseUrl: string): string {
  const text = reference.trim();
  if (!text || isHttpUrl(text)) return text;
  const isLocalDocument = baseUrl.startsWith('file:');
  if (isLocalDocument && text.startsWith('//')) return `https:${text}`;
  if (!URL.canParse(text, baseUrl)) return '';
  const { href, protocol, host } = new URL(text, baseUrl);
  // The URL of a file on a Windows share has a host. Such a document may name no other host.
  const isAllowedFile = isLocalDocument && protocol === 'file:' && ['', new URL(baseUrl).host].includes(host);
  return isHttpUrl(href) || isAllowedFile ? href : '';
}

/** Percent-encodes the characters that RFC 3986 forbids in an http URL. Returns '' if the origin is invalid. */
export function toValidUrl(url: string): string {
  const [, origin, path, fragment] = /^(https?:\/\/[\w.:[\]-]+)([/?][^#]*)?(?:#(.*))?$/s.exec(url.trim()) ?? [];
  if (!origin || !URL.canParse(origin)) return '';
  const encodeForbidden = (text: string): string =>
    text.replace(/%(?![0-9a-f]{2})|[^\w\-.~:/?@!$&'()*+,;=%]+/gi, (characters) =>
      Buffer.from(characters).toString('hex').toUpperCase().replace(/../g, '%$&'),
    );
  return origin + encodeForbidden(path ?? '') + (fragment === undefined ? '' : `#${encodeForbidden(fragment)}`);
}

/** `name` and `expectedContent` appear in error messages. */
export function parseJsonObject(
  bytes: Uint8Array,
  name: string,
  expectedContent = 'a IIIF manifest',
): { json: JsonObject; text: string } {
  assertJsonComplexity(bytes, name);
  const text = new TextDecoder().decode(bytes);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new Fault('input', `${name} is not valid JSON (${getErrorMessage(error)}). It may be truncated.`);
  }
  if (!isJsonObject(json)) throw new Fault('input', `${name} is JSON, but not an object. Give ${expectedContent}.`);
  return { json, text };
}

const [QUOTE, BACKSLASH, COMMA, OPENING_BRACE, CLOSING_BRACE] = Buffer.from('"\\,{}');

/** A few megabytes of brackets would parse into gigabytes of objects, so depth and values are counted first. */
function assertJsonComplexity(bytes: Uint8Array, name: string): void {
  let depth = 0;
  let valueCount = 0;
  for (let offset = 0; offset < bytes.length; offset++) {
    const byte = bytes[offset];
    // Setting this bit maps square brackets to braces.
    const brace = byte | 0x20;
    if (byte === QUOTE) {
      for (offset++; offset < bytes.length && bytes[offset] !== QUOTE; offset++)
        if (bytes[offset] === BACKSLASH) offset++;
    } else if (brace === CLOSING_BRACE) depth--;
    else if (brace === OPENING_BRACE && ++depth > LIMITS.jsonDepth) {
      throw new Fault('limit', `${name} is nested deeper than the limit of ${LIMITS.jsonDepth} levels. Flatten it.`);
    } else if ((brace === OPENING_BRACE || byte === COMMA) && ++valueCount > LIMITS.jsonValues) {
      throw new Fault('limit', `${name} holds more than the limit of ${LIMITS.jsonValues} values. Split it.`);
    }
  }
}
