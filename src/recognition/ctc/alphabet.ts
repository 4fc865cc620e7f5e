import { mapAlignedIndices } from '../../text/align.ts';
import { hasRightToLeft } from '../../text/direction.ts';

/** The label of a character that the alphabet lacks. */
export const UNKNOWN_LABEL = -1;

/** Converts between a recogniser's class labels and text. The text is in visual (left-to-right) order. */
export class Alphabet {
  readonly classCount: number;
  readonly spaceLabel: number;
  /** In NFD. An entry may consist of several code points. Entry i has label i + 1. */
  readonly characters: string[];
  private readonly labelByCharacter: Map<string, number>;
  private readonly maxCharacterLength: number;

  constructor(characters: string[]) {
    this.characters = characters
      .map((character) => character.normalize('NFD'))
      .map((character) => (hasRightToLeft(character) ? [...character].reverse().join('') : character));
    this.labelByCharacter = new Map(this.characters.map((character, i) => [character, i + 1]));
    this.maxCharacterLength = this.characters.reduce((max, character) => Math.max(max, character.length), 1);
    this.classCount = characters.length + 1;
    this.spaceLabel = this.labelByCharacter.get(' ') ?? 0;
  }

  /** Removes leading, trailing and repeated spaces. */
  trimSpaces(labels: number[]): number[] {
    const trimmed = labels.filter(
      (label, i) => label !== this.spaceLabel || (i > 0 && labels[i - 1] !== this.spaceLabel),
    );
    return trimmed.at(-1) === this.spaceLabel ? trimmed.slice(0, -1) : trimmed;
  }

  decode(labels: number[]): string {
    return labels
      .map((label) => this.characters[label - 1])
      .join('')
      .normalize('NFC');
  }

  /** Encodes by greedy longest match. A code point without a match becomes `UNKNOWN_LABEL`. */
  encode(text: string): number[] {
    const codePoints = [...text.normalize('NFD')];
    const labels: number[] = [];
    for (let index = 0; index < codePoints.length; ) {
      let length = Math.min(this.maxCharacterLength, codePoints.length - index);
      const findLabel = (): number | undefined =>
        this.labelByCharacter.get(codePoints.slice(index, index + length).join(''));
      while (length > 1 && !findLabel()) length--;
      labels.push(findLabel() ?? UNKNOWN_LABEL);
      index += length;
    }
    return labels;
  }

  /**
   * Replaces each `UNKNOWN_LABEL` with the aligned label of `recognisedLabels`, so that the recogniser can score the
   * rest of the text and is neutral about those characters. Every word keeps at least one label.
   */
  replaceUnknownLabels(labels: number[], recognisedLabels: number[]): number[] {
    if (!labels.includes(UNKNOWN_LABEL)) return labels;
    const alignedLabels = mapAlignedIndices(labels, recognisedLabels).map((index) =>
      index < 0 || recognisedLabels[index] === this.spaceLabel ? undefined : recognisedLabels[index],
    );
    const fallbackLabel = this.labelByCharacter.get('e') ?? (this.spaceLabel === 1 ? 2 : 1);
    const isWordStart = (i: number): boolean => i === 0 || labels[i - 1] === this.spaceLabel;
    return labels.flatMap((label, i) =>
      label === UNKNOWN_LABEL ? (alignedLabels[i] ?? (isWordStart(i) ? fallbackLabel : [])) : label,
    );
  }
}
