import { isHttpUrl } from '../../net/address-policy.ts';
import { decodeContentState, getContentStateTarget } from './content-state.ts';

/** The query and fragment parameters in which Mirador, Universal Viewer, Clover, TIFY and others name the manifest. */
const MANIFEST_PARAMETER = /[?&#](?:manifest|manifestUri|manifestId|iiif-content|iiif_manifest|collection)=([^&#]+)/gi;

/** Removes the whitespace, quotes and angle brackets that mail clients and file managers add to a pasted location. */
export function stripQuotes(source: string): string {
  return source
    .trim()
    .replace(/^["'<](.*)["'>]$/s, '$1')
    .trim();
}

/** Returns the manifest URL inside a viewer's URL, or else `url` itself. */
export function extractManifestUrl(url: string): string {
  for (const [, rawValue] of url.matchAll(MANIFEST_PARAMETER)) {
    // A URL that was not encoded must not be decoded, or its own %2F would be lost.
    const value = isHttpUrl(rawValue) ? rawValue : decodeParameter(rawValue);
    const manifestUrl = isHttpUrl(value) ? value : getContentStateTarget(decodeContentState(value));
    if (isHttpUrl(manifestUrl)) return extractManifestUrl(manifestUrl);
  }
  return url;
}

/** Unlike `decodeURIComponent`, this tolerates a stray percent sign. A plus sign is kept, for base64. */
const decodeParameter = (value: string): string =>
  (new URLSearchParams(`value=${value.replaceAll('+', '%2B')}`).get('value') ?? '').trim();
