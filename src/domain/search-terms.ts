/**
 * How a search term relates to its word. A word that is broken over two lines is indexed whole at both halves (`head`
 * and `tail`), so that a phrase can be followed from either. The store keeps each kind as its index, so only append.
 */
export const TERM_KINDS = ['word', 'part', 'abbreviation', 'head', 'tail', 'reading'] as const;
export type TermKind = (typeof TERM_KINDS)[number];
