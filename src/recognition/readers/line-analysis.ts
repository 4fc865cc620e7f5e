import { detectDirection, reorderBidi } from '../../text/direction.ts';
import { splitWords } from '../../text/normalise.ts';
import { mean } from '../../util/numbers.ts';
import { computeTextStatistics, computeWordFeatures } from '../confidence/features.ts';
import { UNKNOWN_LABEL } from '../ctc/alphabet.ts';
import { computeSharpness } from '../ctc/frames.ts';
import type { ScoredLine } from '../decoding/alternatives.ts';
import type { DecodingContext } from '../language/decoding-context.ts';
import type { LineAnalysis } from './hypotheses.ts';

/** In nats. Among the alternatives that no run produced, it ranks lexicon words above more probable non-words. */
const RARITY_PENALTY = 3;

/** Converts `line`, the scored labels of `text` in visual order, to an analysis of its words in logical order. */
export function buildLineAnalysis(text: string, line: ScoredLine, context: DecodingContext): LineAnalysis {
  const direction = detectDirection(text);
  const logicalIndices = reorderBidi(text).words;
  const features = computeWordFeatures(line, context);
  const { crops } = line;
  const spans = line.spans[0];
  const frameCount = crops[0].length;
  const unassignedIndices = new Set(logicalIndices.keys());
  const words = splitWords(text).map((word, i) => {
    // If the direction changes inside a word, no word of the visual order may start with it.
    const visualIndex = logicalIndices.includes(i)
      ? logicalIndices.indexOf(i)
      : ([...unassignedIndices].find((index) => index >= i) ?? i);
    unassignedIndices.delete(visualIndex);
    const { current, alternatives, word: labelSpan } = line.words[visualIndex];
    const hasUnknownCharacter = context.alphabet.encode(reorderBidi(word, direction).text).includes(UNKNOWN_LABEL);
    const rankedAlternatives = alternatives.map((alternative) => ({
      value: alternative.value === current.value ? word : reorderBidi(alternative.value, direction).text,
      share: alternative.share,
      rankScore: alternative.score - alternatives[0].score - RARITY_PENALTY * alternative.rarity,
    }));
    const span = { from: spans[labelSpan.from].from / frameCount, to: spans[labelSpan.to - 1].to / frameCount };
    return {
      span,
      alternatives: hasUnknownCharacter ? [] : rankedAlternatives,
      features: features[visualIndex],
      hasUnknownCharacter,
    };
  });
  return { words, statistics: computeTextStatistics(line, mean(crops.map(computeSharpness)), context) };
}
