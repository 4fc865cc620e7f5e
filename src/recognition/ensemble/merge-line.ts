import { getRunTexts } from '../../domain/reading.ts';
import type { Settings } from '../../domain/settings.ts';
import { type Box, getBoundingBox, type Point } from '../../geometry/box.ts';
import { LINE_IMAGE, type LineImage } from '../../image/line-image.ts';
import { splitGraphemes } from '../../text/normalise.ts';
import { maxBy } from '../../util/numbers.ts';
import { findMedoidIndex } from '../confidence/agreement.ts';
import type { DetectedLine } from '../layout/trace-lines.ts';
import { computeOutline, computeWordColumns } from '../layout/word-boxes.ts';
import type { LineAnalysis, LineHypotheses } from '../readers/hypotheses.ts';
import type { Ensemble } from './ensemble.ts';
import { computeReaderWeights, getLeadingHypotheses, selectCandidate } from './selection.ts';

/** One reader's analysis of the selected text, with its runs and its weight. */
export interface ReaderLineResult extends LineAnalysis {
  runs: (string | null)[];
  weight: number;
}

/** A line whose text is selected. Its confidence also needs the page's statistics. Coordinates are image pixels. */
export interface RecognisedLine extends DetectedLine {
  text: string;
  /** A BCP 47 tag, if the language is known. */
  language?: string;
  readerResults: ReaderLineResult[];
  outline: Point[];
  wordBoxes: Box[];
  contrast: LineImage['contrast'];
}

export function mergeLineHypotheses(
  line: DetectedLine,
  lineImage: LineImage,
  readerHypotheses: LineHypotheses[],
  ensemble: Ensemble,
  settings: Settings,
): RecognisedLine {
  const text = selectText(readerHypotheses, ensemble, settings);
  const weights = computeReaderWeights(readerHypotheses);
  const readerResults = readerHypotheses.map((hypotheses, i) => ({
    ...hypotheses.analyzeText(text),
    runs: hypotheses.runs,
    weight: weights[i],
  }));
  const wordSpans = maxBy(readerResults, (result) => result.weight).words.map((word) => word.span);
  const wordColumns = computeWordColumns(lineImage, wordSpans);
  const margin = LINE_IMAGE.margin * LINE_IMAGE.scale;
  const extent =
    wordColumns.length > 0
      ? { from: Math.min(...wordColumns.map(({ from }) => from)), to: Math.max(...wordColumns.map(({ to }) => to)) }
      : { from: margin, to: lineImage.width - margin };
  const wordBoxes = wordColumns.map((columns) => getBoundingBox(computeOutline(lineImage, columns)));
  return {
    ...line,
    text,
    language: getLeadingHypotheses(readerHypotheses).context.languageTag,
    readerResults,
    outline: computeOutline(lineImage, extent),
    wordBoxes,
    contrast: lineImage.contrast,
  };
}

function selectText(readerHypotheses: LineHypotheses[], { calibration }: Ensemble, { select }: Settings): string {
  if (select === 'medoid') {
    const runs = readerHypotheses.flatMap(getRunTexts);
    return runs[findMedoidIndex(runs.map(splitGraphemes))] ?? '';
  }
  const [{ getBestText }] = readerHypotheses;
  return readerHypotheses.length === 1 && getBestText
    ? getBestText()
    : selectCandidate(readerHypotheses, calibration?.selection ?? {}).text;
}
