import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The path of a file that ships in the package. */
export const getAssetPath = (path: string): string => join(import.meta.dirname, '../..', path);

export const VERSION: string = JSON.parse(readFileSync(getAssetPath('package.json'), 'utf8')).version;

export const DEMO_MANIFEST_PATH = getAssetPath('iiif/demo/manifest.json');
