// The descriptive and linking properties of a source manifest, canvas or range, as sanitized Presentation 3.

import type {
  ExternalResourceTypes,
  InternationalString,
  Manifest,
  MetadataItem,
  ResourceProvider,
} from '@iiif/parser/presentation-3/types';
import { isKnownSize } from '../../geometry/box.ts';
import { parseSize } from '../parse/image-service.ts';
import {
  getResourceId,
  type JsonObject,
  parseLanguageMap,
  resolveUrl,
  toArray,
  toObjects,
  toResources,
  toStrings,
  toValidUrl,
} from '../parse/json.ts';
import { upgradeDescriptiveProperties } from '../parse/upgrade.ts';
import { sanitizeHtml, sanitizeLabel } from './sanitize.ts';

/** The two vocabularies that `rights` accepts. */
const RIGHTS_URL_PATTERN =
  /^https?:\/\/(?:www\.)?((?:creativecommons\.org\/(?:licenses|publicdomain)|rightsstatements\.org\/vocab)\/.*)/;
const LINK_TYPES = ['Dataset', 'Text', 'Image', 'Sound', 'Video', 'Manifest', 'Collection'];

interface CommonProperties
  extends Pick<Manifest, 'summary' | 'metadata' | 'requiredStatement' | 'rights' | 'provider' | 'navDate'> {
  label?: InternationalString;
  homepage?: Link[];
  rendering?: Link[];
  seeAlso?: Link[];
}

export interface Link<Type = ExternalResourceTypes> {
  id: string;
  type: Type;
  label?: InternationalString;
  format?: string;
  profile?: string;
}

/** Removes `undefined` values and empty lists, which the Presentation API disallows. Use it for optional keys only. */
export function omitEmpty<Resource extends object>(resource: Resource): Resource {
  const isEmpty = (value: unknown): boolean => value === undefined || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(resource).filter(([, value]) => !isEmpty(value))) as Resource;
}

function toLanguageMap(value: unknown, sanitize: (text: string) => string): InternationalString | undefined {
  const entries = [...parseLanguageMap(value)].map(([language, texts]) => [language, texts.map(sanitize)]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export const toLabel = (value: unknown): InternationalString | undefined => toLanguageMap(value, sanitizeLabel);

/** The label of a manifest or collection, which is required. */
export const toTitle = (text: string): InternationalString => toLabel(text) ?? { none: ['Untitled'] };

export const getMediaType = (resource: JsonObject): string | undefined =>
  toStrings(resource.format).find((format) => /^[a-z]+\/.+$/.test(format));

/** The resource's id as an http(s) URL; empty if it has none that can be published. */
export const getPublicUrl = (resource: JsonObject, baseUrl: string): string =>
  toValidUrl(resolveUrl(getResourceId(resource), baseUrl));

/** The values of `behavior` (Presentation 2: `viewingHint`) that are among `allowed`. */
export const getBehaviors = (resource: JsonObject, allowed: string[]): string[] =>
  toStrings(resource.behavior ?? resource.viewingHint).filter((behavior) => allowed.includes(behavior));

export function serializeCommonProperties(source: JsonObject, baseUrl: string): CommonProperties {
  const resource = upgradeDescriptiveProperties(source);
  const licenses = toArray(resource.rights ?? resource.license).flatMap((one) => toResources(one).map(getResourceId));
  const rights = licenses.find((license) => RIGHTS_URL_PATTERN.test(toValidUrl(license)));
  // Terms outside the two vocabularies stay visible as metadata.
  const otherTerms = { label: { en: ['Rights'] }, value: licenses.filter((license) => license !== rights) };
  const [requiredStatement] = toObjects(resource.requiredStatement).flatMap((statement) =>
    serializeMetadataItem(statement, { en: ['Attribution'] }),
  );
  return omitEmpty({
    label: toLabel(resource.label),
    summary: toLanguageMap(resource.summary, sanitizeHtml),
    metadata: [...toObjects(resource.metadata), otherTerms].flatMap((item) => serializeMetadataItem(item)),
    requiredStatement,
    rights: rights && toValidUrl(rights).replace(RIGHTS_URL_PATTERN, 'http://$1'),
    provider: serializeProviders(resource, baseUrl),
    navDate: toStrings(resource.navDate).find(isDateTime),
    homepage: serializeLinks(resource.homepage ?? resource.related, 'Text', baseUrl, 'Home page'),
    rendering: serializeLinks(resource.rendering, 'Text', baseUrl, 'Download'),
    seeAlso: serializeLinks(resource.seeAlso, 'Dataset', baseUrl),
  });
}

export function serializeProviders(resource: JsonObject, baseUrl: string): (ResourceProvider & { logo?: Link[] })[] {
  const agents = toObjects(resource.provider).flatMap((agent) => {
    const homepage = serializeLinks(agent.homepage, 'Text', baseUrl, 'Home page');
    const logo = serializeLinks(agent.logo, 'Image', baseUrl);
    const id = getPublicUrl(agent, baseUrl) || [...homepage, ...logo][0]?.id;
    const label = toLabel(agent.label) ?? { en: ['Provider'] };
    return id ? [omitEmpty({ id, type: 'Agent' as const, label, homepage, logo })] : [];
  });
  // Presentation 2 has `logo` but no provider, so the logo's host stands for one.
  const logoHosts = serializeLinks(resource.logo, 'Image', baseUrl).map((logo) => {
    const { origin, host } = new URL(logo.id);
    return { id: `${origin}/`, type: 'Agent' as const, label: { none: [host] }, logo: [logo] };
  });
  return [...agents, ...logoHosts];
}

/** Links with no publishable URL are dropped. `defaultLabel` is for the properties whose links require a label. */
export function serializeLinks<Type extends ExternalResourceTypes | 'Collection'>(
  value: unknown,
  defaultType: Type,
  baseUrl: string,
  defaultLabel?: string,
): Link<Type>[] {
  return toResources(value).flatMap((link) => {
    const id = getPublicUrl(link, baseUrl);
    if (!id) return [];
    const size = parseSize(link);
    return omitEmpty({
      id,
      type: (toStrings(link.type).find((type) => LINK_TYPES.includes(type)) as Type | undefined) ?? defaultType,
      label: toLabel(link.label) ?? (defaultLabel ? { en: [defaultLabel] } : undefined),
      format: getMediaType(link),
      profile: toStrings(link.profile)[0],
      ...(defaultType === 'Image' && isKnownSize(size) && size),
    });
  });
}

function serializeMetadataItem(item: JsonObject, defaultLabel: InternationalString = { none: [''] }): MetadataItem[] {
  const value = toLanguageMap(item.value, sanitizeHtml);
  return value ? [{ label: toLabel(item.label) ?? defaultLabel, value }] : [];
}

/** Whether `text` is an xsd:dateTime with a time zone. The round trip rejects 30 February, which `Date` accepts. */
function isDateTime(text: string): boolean {
  const isWellFormed = /^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-][01]\d:[0-5]\d)$/.test(text);
  const date = text.slice(0, 10);
  return isWellFormed && Boolean(new Date(date).toJSON()?.startsWith(date));
}
