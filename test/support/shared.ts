import { resolve } from 'node:path';

/** Real pages, manifests and schemas. They are other people's work, so they lie outside the repository. */
export const SHARED_DIRECTORY = resolve(process.env.DUBIA_SHARED ?? '../shared');
