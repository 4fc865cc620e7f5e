import { printStatus } from './terminal.ts';

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 8765;

/** IIIF requires absolute ids. Without `--base-url`, they are those of `dubia serve` with its default options. */
export const DEFAULT_BASE_URL = `http://${DEFAULT_HOST}:${DEFAULT_PORT}`;

export function warnOfDefaultBaseUrl(baseUrl: string): void {
  if (baseUrl !== DEFAULT_BASE_URL) return;
  printStatus(
    `Warning: the site's ids and links start with ${baseUrl}, so it works only at that address on this computer. ` +
      'To publish it, run this again with its public address, as in --base-url https://example.org/edition',
  );
}
