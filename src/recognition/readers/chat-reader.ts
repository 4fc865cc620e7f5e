import type { PromptScope } from '../../domain/ensemble.ts';
import { Fault } from '../../domain/errors.ts';
import { type Box, getBoundingBox, padBox } from '../../geometry/box.ts';
import { getBaselineRotation, rotateBox } from '../../geometry/rotation.ts';
import { cropImage, type GreyImage, invertImage } from '../../image/grey-image.ts';
import { sigmoid, sum } from '../../util/numbers.ts';
import { sortIntoReadingOrder } from '../layout/reading-order.ts';
import { getMedianLineHeight } from '../layout/trace-lines.ts';
import type { ChatClient, ChatResponse, Recogniser } from '../networks/model.ts';
import { createCtcReader } from './ctc-reader.ts';
import type { LineHypotheses } from './hypotheses.ts';
import type { Reader, SegmentedPage } from './reader.ts';
import { assignResponseWords, type ResponseWord } from './word-assignment.ts';

export interface ChatReaderOptions {
  chat: ChatClient;
  scope: PromptScope;
  /** The response that the prompt requests for an image without writing. */
  noText?: string;
  /** Reads each line once, to locate the line in the response and to align the response's words to the image. */
  guide: Recogniser;
}

/** One run's text for one line. */
interface RunText {
  text: string;
  logProbability?: number;
}

/** The lines of one request's image, in reading order. */
interface PromptRegion {
  lines: number[];
  getImage(): GreyImage;
}

const GUIDE_SETTINGS = { runs: 1, temperature: 0, select: 'best' } as const;

/** A vision-language model as a reader. */
export function createChatReader(options: ChatReaderOptions): Reader {
  return {
    isCalibrated: false,
    predictProbability: ({ agreement }) => sigmoid(agreement),
    async *read(page) {
      const guideStream = createCtcReader(options.guide).read({
        ...page,
        settings: { ...page.settings, ...GUIDE_SETTINGS },
      });
      const guides = await Array.fromAsync(guideStream);
      const texts = guides.map(({ runs }) => runs[0] ?? '');
      for (const [i, runs] of (await transcribePage(page, texts, options)).entries())
        yield buildHypotheses(runs, guides[i]);
    },
  };
}

/** Returns each run's text for each line, or null where the response has none. */
async function transcribePage(
  page: SegmentedPage,
  guides: string[],
  options: ChatReaderOptions,
): Promise<(RunText | null)[][]> {
  const { runs, temperature } = page.settings;
  const runsByLine = guides.map(() => Array<RunText | null>(runs).fill(null));
  let response = { text: '', isComplete: true } as ChatResponse;
  let totalLength = 0;
  let assignedLength = 0;
  for (const region of splitIntoRegions(page, options.scope)) {
    const regionGuides = region.lines.map((line) => guides[line]);
    const request = { image: region.getImage(), temperature, maxCharacters: 3 * regionGuides.join('\n').length + 500 };
    for (let run = 0; run < runs; run++) {
      response = await options.chat({
        ...request,
        seed: Math.floor(2 ** 31 * page.createRandom(region.lines[0], run)()),
      });
      if (response.text.trim() === options.noText) {
        for (const line of region.lines) runsByLine[line][run] = { text: '' };
        continue;
      }
      const words = parseResponseWords(response);
      for (const [i, span] of assignResponseWords(words, regionGuides).entries()) {
        const runText = span && joinWords(words.slice(span.from, span.to));
        runsByLine[region.lines[i]][run] = runText ?? null;
        assignedLength += runText?.text.length ?? 0;
      }
      totalLength += joinWords(words).text.length;
    }
  }
  if (guides.some(Boolean) && runsByLine.flat().every((run) => run === null))
    throw createNoTranscriptionError(response);
  if (assignedLength < 0.85 * totalLength) page.addFlag('surplus-text');
  return runsByLine;
}

function splitIntoRegions({ image, lines, getLineImage }: SegmentedPage, scope: PromptScope): PromptRegion[] {
  const blocks = sortIntoReadingOrder(lines.map((line, index) => ({ ...line, index }))).map((block) => block.lines);
  const getIndices = (region: { index: number }[]): number[] => region.map(({ index }) => index);
  const createRegion = (region: (typeof blocks)[number], box: Box): PromptRegion => ({
    lines: getIndices(region),
    getImage: () => cropImage(image, box, getBaselineRotation(region[0].baseline)),
  });
  if (scope === 'page') return lines.length > 0 ? [createRegion(blocks.flat(), { x: 0, y: 0, ...image })] : [];
  if (scope === 'line')
    return getIndices(blocks.flat()).map((i) => ({ lines: [i], getImage: () => invertImage(getLineImage(i)) }));
  return blocks.map((block) => {
    const rotation = getBaselineRotation(block[0].baseline);
    const height = getMedianLineHeight(block);
    const box = rotateBox(getBoundingBox(block.flatMap((line) => line.baseline)), -rotation);
    const paddedBox = { ...padBox(box, height / 2, 0), y: box.y - height, height: box.height + 1.5 * height };
    return createRegion(block, rotateBox(paddedBox, rotation));
  });
}

type Word = ResponseWord & RunText;

/** Omits the model's reasoning block, and the last line of a truncated response. */
function parseResponseWords({ text, logProbabilities, isComplete }: ChatResponse): Word[] {
  const start = text.includes('</think>') ? text.lastIndexOf('</think>') + '</think>'.length : 0;
  const end = isComplete ? text.length : text.lastIndexOf('\n') + 1;
  const words: Word[] = [];
  let line = 0;
  for (const { 0: token, index } of text.slice(start, end).matchAll(/\n|[^\s\p{Cc}]+/gu)) {
    const tokenLogProbabilities = logProbabilities?.slice(start + index, start + index + token.length + 1);
    if (token === '\n') line++;
    else
      words.push({
        text: token.normalize('NFC'),
        line,
        logProbability: tokenLogProbabilities && sum(tokenLogProbabilities),
      });
  }
  return words;
}

function joinWords(words: Word[]): RunText {
  const logProbabilities = words.flatMap((word) => word.logProbability ?? []);
  return {
    text: words.map((word) => word.text).join(' '),
    logProbability: logProbabilities.length > 0 ? sum(logProbabilities) : undefined,
  };
}

function buildHypotheses(runs: (RunText | null)[], guide: LineHypotheses): LineHypotheses {
  return {
    runs: runs.map((run) => run?.text ?? null),
    context: guide.context,
    getLogProbability: (text) => runs.find((run) => run?.text === text)?.logProbability,
    analyzeText(text) {
      const { words, statistics } = guide.analyzeText(text);
      return { statistics, words: words.map((word) => ({ ...word, alternatives: [], hasUnknownCharacter: false })) };
    },
  };
}

function createNoTranscriptionError({ text, isComplete }: ChatResponse): Fault {
  const responseSummary = `${isComplete ? 'Its last answer' : 'Its last answer, which was cut off,'} began "${text.trim().slice(0, 80)}"`;
  const advice = 'Check the prompt and that thinking is off, or try --scope line';
  return new Fault(
    'remote',
    `Nothing that the vision-language model wrote fits this page. ${responseSummary}. ${advice}.`,
  );
}
