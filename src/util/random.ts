/** Returns the next number in [0, 1). */
export type Random = () => number;

/** The 32-bit FNV-1a hash of a string's UTF-16 code units. */
export function hashString(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash;
}

/** A generator that depends only on `keys`, so that no result depends on the order in which work is scheduled. */
export function createSeededRandom(...keys: (string | number)[]): Random {
  let state = hashString(keys.join('\0'));
  // SplitMix32.
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let z = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    z = Math.imul(z ^ (z >>> 15), 0x735a2d97);
    return ((z ^ (z >>> 15)) >>> 0) / 2 ** 32;
  };
}

export const randomBetween = (random: Random, min: number, max: number): number => min + random() * (max - min);
