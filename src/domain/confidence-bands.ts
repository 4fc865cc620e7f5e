/** The heatmap's bands, by descending confidence. A word is in the first whose `floor` its confidence reaches. */
export const CONFIDENCE_BANDS = [
  { name: 'plain', floor: 0.8, colour: undefined },
  { name: 'yellow', floor: 0.65, colour: '#ffdd00' },
  { name: 'amber', floor: 0.5, colour: '#ff8c00' },
  { name: 'red', floor: 0, colour: '#e0182d' },
] as const;

export type ConfidenceBand = (typeof CONFIDENCE_BANDS)[number];

export const getConfidenceBand = (confidence: number): ConfidenceBand =>
  CONFIDENCE_BANDS.find((band) => confidence >= band.floor) ?? CONFIDENCE_BANDS[3];

/** Rounds down, so that the figure is never in a higher band than the colour. 1e-9 absorbs floating-point error. */
export const formatPercent = (fraction: number): string => `${Math.floor(100 * fraction + 1e-9)}%`;
