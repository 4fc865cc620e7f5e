import { clamp } from '../../util/numbers.ts';
import type { Recogniser } from '../networks/model.ts';

/** The target range. CTC needs enough frames for double letters and combining marks; more only cost time. */
const FRAMES_PER_CHARACTER = { min: 2.8, max: 3.15 };
const MAX_STRETCH = 1.5;
/** The factor by which the counts of earlier lines decay with each new line. */
const HISTORY_DECAY = 0.2;

/** The horizontal stretch that brings `frameCount / characterCount` of an unstretched crop into the target range. */
export function computeStretch(characterCount: number, frameCount: number, minStretch: number): number {
  const framesPerCharacter = frameCount / characterCount;
  return clamp(
    clamp(framesPerCharacter, FRAMES_PER_CHARACTER.min, FRAMES_PER_CHARACTER.max) / framesPerCharacter,
    minStretch,
    MAX_STRETCH,
  );
}

/** Tracks the character width on a page, so that a line's first crop has about the right stretch. */
export class CharacterWidthEstimator {
  private characterCount = 1;
  private frameCount = FRAMES_PER_CHARACTER.max;
  private readonly recogniser: Pick<Recogniser, 'minStretch'>;

  constructor(recogniser: Pick<Recogniser, 'minStretch'>) {
    this.recogniser = recogniser;
  }

  get stretch(): number {
    return computeStretch(this.characterCount, this.frameCount, this.recogniser.minStretch);
  }

  /** Adds a line to the estimate, and returns the stretch for its other crops. */
  addLine(characterCount: number, unstretchedFrameCount: number): number {
    this.frameCount = HISTORY_DECAY * this.frameCount + unstretchedFrameCount;
    this.characterCount = HISTORY_DECAY * this.characterCount + Math.max(1, characterCount);
    return this.stretch;
  }
}
