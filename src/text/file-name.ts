/** Windows reserves these names for devices, with any extension. */
const DEVICE_NAME = /^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))/i;
/** Common file systems allow 255 bytes, which leaves room for a suffix. */
const MAX_NAME_BYTES = 200;

/** A file or directory name that is valid on every platform, or an empty string. A long name keeps its end. */
export function toPortableFileName(name: string): string {
  const characters = [...name.normalize().replace(/[\p{Cc}\p{Cs}<>:"/\\|?*]/gu, '_')].slice(-MAX_NAME_BYTES);
  while (new TextEncoder().encode(characters.join('')).length > MAX_NAME_BYTES) characters.shift();
  return characters
    .join('')
    .replace(/^[. ]+|[. ]+$/g, '')
    .replace(DEVICE_NAME, '_');
}
