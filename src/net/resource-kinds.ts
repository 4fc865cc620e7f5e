// How each kind of resource is requested, limited and cached.
import { LIMITS } from '../domain/limits.ts';

const JSON_TYPES = 'application/ld+json, application/json';
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

interface ResourceKind {
  /** For error messages. */
  description: string;
  accept: string;
  maxBytes: number;
  /** The longest rate limit pause to wait for. A user waits for a manifest, whereas pages load in the background. */
  maxWaitMs: number;
  isCached?: boolean;
}

export const RESOURCE_KINDS: Record<'manifest' | 'info' | 'image' | 'xml', ResourceKind> = {
  manifest: { description: 'a manifest', accept: JSON_TYPES, maxBytes: LIMITS.manifestBytes, maxWaitMs: MINUTE_MS },
  info: {
    description: 'info.json',
    accept: JSON_TYPES,
    maxBytes: LIMITS.requestBytes,
    maxWaitMs: HOUR_MS,
    isCached: true,
  },
  image: {
    description: 'an image',
    accept: 'image/jpeg',
    maxBytes: LIMITS.imageBytes,
    maxWaitMs: HOUR_MS,
    isCached: true,
  },
  xml: { description: 'XML', accept: 'application/xml', maxBytes: LIMITS.transcriptBytes, maxWaitMs: HOUR_MS },
};
