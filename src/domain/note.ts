import type { Box } from '../geometry/box.ts';

/** An annotation that a user created, such as a comment or a tag. */
export interface Note {
  id: string;
  /** The annotation as it was sent. */
  content: Record<string, unknown>;
  revision: string;
  /** The page and box (in canvas units) of its target, if that is on one of the document's pages. */
  location?: { page: number; box?: Box };
}
