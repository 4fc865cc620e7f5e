import { isUtf8 } from 'node:buffer';
import { Fault } from './errors.ts';

/** UTF-16 text of ASCII characters is also valid UTF-8, but has NUL bytes. */
const isUtf8Text = (bytes: Uint8Array): boolean => isUtf8(bytes) && !bytes.includes(0);

/** Decodes UTF-8, and refuses other encodings, whose accented characters would be replaced silently. */
export function decodeText(bytes: Uint8Array, name: string): string {
  if (!isUtf8Text(bytes)) throw new Fault('input', `${name} is not UTF-8 text. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}

/**
 * Decodes XML by its byte order mark or encoding declaration (XML 1.0, appendix F). Valid UTF-8 is decoded as such
 * whatever it declares, because text editors convert files without updating the declaration.
 */
export function decodeXml(bytes: Uint8Array, name: string): string {
  const encoding = isUtf8Text(bytes) ? 'UTF-8' : getDeclaredEncoding(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Fault('input', `${name} cannot be decoded as ${encoding}. Save it as UTF-8, or declare its encoding.`);
  }
}

function getDeclaredEncoding(bytes: Uint8Array): string {
  const prolog = String.fromCharCode(...bytes.subarray(0, 200));
  if (prolog.startsWith('\xff\xfe') || prolog.startsWith('<\0')) return 'UTF-16LE';
  if (prolog.startsWith('\xfe\xff') || prolog.startsWith('\0<')) return 'UTF-16BE';
  return /^\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)/.exec(prolog)?.[1] ?? 'UTF-8';
}
