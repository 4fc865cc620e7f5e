// A model-based test. The model is a list of lines of words, edited with array operations alone.
import { expect, test } from 'vitest';
import { type Annotation, type AnnotationNode, buildAnnotationTree, type Mark } from '../../src/domain/annotation.ts';
import type { PageReading } from '../../src/domain/reading.ts';
import { listOfferedReadings } from '../../src/domain/reading-span.ts';
import { type Box, computeIntersectionArea, formatXywh, getArea, padBox } from '../../src/geometry/box.ts';
import type { Correction } from '../../src/services/corrections.ts';
import { findCanvas } from '../../src/store/canvases.ts';
import { loadPublishedRegions } from '../../src/store/page-state.ts';
import { createSeededRandom, type Random } from '../../src/util/random.ts';
import { createNoisyReading, pickRandom } from '../support/noisy-readings.ts';
import { buildSource, storeReadings } from '../support/readings.ts';
import { createTestServer } from '../support/server.ts';

const SEEDS = Array.from({ length: Number(process.env.DUBIA_EDIT_SEEDS ?? 4) }, (_, seed) => seed);
const EDITS_PER_SEED = 50;
const AUTHOR = { author: 'Editor A' };

/** `isDecided`: a person confirmed, corrected or marked this very word. */
interface ModelWord {
  text: string;
  isDecided: boolean;
  mark?: Mark;
  expansion?: string;
}

/** One edit, and its effect on the model. `touched` holds the elements whose ink the person takes over. */
interface Step {
  correction: Correction;
  update(lines: ModelWord[][]): void;
  touched: AnnotationNode[];
}

const toModelWord = ({ text, review, mark, expansion }: AnnotationNode): ModelWord => ({
  text,
  isDecided: review !== 'unreviewed',
  mark,
  expansion,
});
const createTypedWord = (text: string): ModelWord => ({ text, isDecided: true });
const decideWord = (word: ModelWord): ModelWord => ({ ...word, isDecided: true });
const clearIllegible = (word: ModelWord): ModelWord => ({
  ...word,
  mark: word.mark === 'illegible' ? undefined : word.mark,
});

/** Typed text is in capitals, so that it never equals the machine's. */
function createSteps(
  regions: AnnotationNode[],
  random: Random,
  createText: () => string,
): Record<string, Step | undefined> {
  const lines = regions.flatMap((region) => region.parts);
  const line = pickRandom(random, lines);
  const word = pickRandom(random, line.parts);
  const lineIndex = lines.indexOf(line);
  const index = line.parts.indexOf(word);
  const next = line.parts[index + 1];
  const old = toModelWord(word);
  const first = createText();
  const second = createText();
  const editWords = (request: object, count: number, words: ModelWord[]): Step => ({
    correction: { op: 'correct', annotation: word.id, revision: word.revision, ...request },
    update: (model) => model[lineIndex].splice(index, count, ...words),
    touched: line.parts.slice(index, index + count),
  });
  const editLine = (request: object, words: ModelWord[]): Step => ({
    correction: { op: 'correct', annotation: line.id, ...request },
    update: (model) => model.splice(lineIndex, 1, words),
    touched: [line],
  });
  const moveElement = (element: AnnotationNode, anchor: AnnotationNode): Step | undefined => {
    const side = pickRandom(random, ['before', 'after'] as const);
    const siblings = element.granularity === 'line' ? lines : regions;
    const order = siblings.filter((sibling) => sibling !== element);
    order.splice(order.indexOf(anchor) + Number(side === 'after'), 0, element);
    const orderedLines = siblings === lines ? order : order.flatMap((region) => region.parts);
    const update: Step['update'] = (model) =>
      model.splice(0, Infinity, ...orderedLines.map((other) => model[lines.indexOf(other)]));
    return element === anchor
      ? undefined
      : { correction: { op: 'move', annotation: element.id, side, to: anchor.id }, update, touched: [] };
  };
  const mark = pickRandom(random, ['deleted', 'supplied', 'illegible'] as const);
  const spanning =
    word.machine?.word && listOfferedReadings(word.machine.line, word.machine.word).find(({ span }) => span);
  const isPlain = (node?: AnnotationNode): boolean =>
    node?.review === 'unreviewed' && node.text === node.machine?.word?.text;
  const lineWords = line.parts.map(toModelWord).map(decideWord);
  const unreadRegion = regions.find((region) => region.parts.length === 0);
  const joined = next && {
    text: word.text + next.text,
    isDecided: true,
    mark: [word.mark, next.mark].includes('illegible') ? 'illegible' : (word.mark ?? next.mark),
    expansion: (word.expansion ?? next.expansion) && (word.expansion ?? word.text) + (next.expansion ?? next.text),
  };
  return {
    confirmWord: editWords({ op: 'confirm' }, 1, [clearIllegible(decideWord(old))]),
    correctWord: editWords({ text: first }, 1, [{ ...clearIllegible(decideWord(old)), text: first }]),
    correctLetter: editWords({ text: `${word.text}X`, partial: true }, 1, [{ ...old, text: `${word.text}X` }]),
    insertBefore: editWords({ text: `${first} ${second} ${word.text}` }, 1, [
      ...[first, second].map(createTypedWord),
      decideWord(old),
    ]),
    insertAfter: editWords({ text: `${word.text} ${first} ${second}` }, 1, [
      decideWord(old),
      ...[first, second].map(createTypedWord),
    ]),
    splitWord:
      word.text.length > 3 && !word.mark && !word.expansion
        ? editWords(
            { text: `${word.text.slice(0, 2)} ${word.text.slice(2)}` },
            1,
            [word.text.slice(0, 2), word.text.slice(2)].map(createTypedWord),
          )
        : undefined,
    deleteWord: editWords({ op: 'delete' }, 1, []),
    joinWords: joined && editWords({ op: 'join' }, 2, [joined]),
    markWord: word.mark === 'illegible' ? undefined : editWords({ mark }, 1, [{ ...decideWord(old), mark }]),
    expandWord: editWords({ expansion: first }, 1, [{ ...decideWord(old), expansion: first }]),
    pickReading:
      spanning && isPlain(word) && isPlain(next) && spanning.span?.text === `${word.text} ${next.text}`
        ? editWords({ op: 'pick', reading: spanning.value }, 2, [createTypedWord(spanning.value)])
        : undefined,
    confirmLine: editLine({ op: 'confirm' }, lineWords),
    retypeLine: editLine(
      { text: line.parts.map((part) => (part === word ? first : part.text)).join(' ') },
      lineWords.with(index, { ...clearIllegible(lineWords[index]), text: first }),
    ),
    deleteLine: lines.length > 4 ? editLine({ op: 'delete' }, []) : undefined,
    moveLine: moveElement(line, pickRandom(random, lines)),
    moveRegion: moveElement(pickRandom(random, regions), pickRandom(random, regions)),
    dismissRegion: unreadRegion && {
      correction: { op: 'delete', annotation: unreadRegion.id },
      update: () => {},
      touched: [],
    },
  };
}

test.each(SEEDS)('random edits survive new readings, exports and undo (seed %d)', async (seed) => {
  const random = createSeededRandom('edits', seed);
  const { services, send } = createTestServer();
  const { store } = services.resources;
  store.$client.pragma('synchronous = OFF');
  const isRightToLeft = seed % 3 === 2;
  let reading = createNoisyReading(random, isRightToLeft);
  const storeReading = (next: PageReading) => storeReadings(services, buildSource('Psalter', [1]), () => next);
  const document = storeReading(reading);
  const api = `/api/documents/${document.key}`;
  const getRegions = () => buildAnnotationTree(services.annotations.listOnPage(document, 1));
  const getLines = () => getRegions().flatMap((region) => region.parts);
  const getWords = () => getLines().flatMap((line) => line.parts);
  const getModel = () => getLines().map((line) => line.parts.map(toModelWord));
  const getSnapshot = () =>
    services.annotations
      .listOnPage(document, 1)
      .map(({ created, modified, revision, canvas, machine, ...content }) => JSON.stringify([content, machine?.word]));
  const isPersonsWord = ({ review, text }: Annotation): boolean => review !== 'unreviewed' || text.endsWith('X');
  const getPersonsWords = () =>
    getWords()
      .filter(isPersonsWord)
      .map((word) => ({ id: word.id, review: word.review, ...toModelWord(word) }));
  const undo = (batch: string): string => services.corrections.undoBatch(document, batch, 'Editor B').batch;

  const batches: string[] = [];
  const touchedBoxes: Box[] = [];
  const replacedBoxes: Box[] = [];
  let textCount = 0;
  const createText = (): string => `W${textCount++}`;
  const freeRows = [0, 1, 2, 3, 4];

  const drawLine = async (): Promise<string> => {
    const [row] = freeRows.splice(Math.floor(random() * freeRows.length), 1);
    const text = `${createText()} ${createText()}`;
    const box = { x: isRightToLeft ? 1500 : 200, y: 160 + 120 * row, width: 300, height: 44 };
    const expected = getModel();
    const { batch } = await services.corrections.drawLine(document, { page: 1, box, text }, AUTHOR);
    const lineIndex = getLines().findIndex((line) => line.text === text);
    expect(getModel()).toEqual(expected.toSpliced(lineIndex, 0, text.split(' ').map(createTypedWord)));
    return batch;
  };
  const applyStep = (): string => {
    const steps = Object.entries(createSteps(getRegions(), random, createText)).filter(([, step]) => step);
    // Edits of whole lines are rarer, or no machine word would remain.
    const [name, step] = pickRandom(random, random() < 0.6 ? steps.filter(([key]) => !/Line|Region/.test(key)) : steps);
    const expected = getModel();
    step.update(expected);
    const { batch, changedIds } = services.corrections.applyCorrections(document, [step.correction], AUTHOR);
    expect(getModel(), name).toEqual(expected.filter(({ length }) => length > 0));
    // Inserted words have estimated boxes, and stand for any text that a later reading finds inside them.
    const changedWords = services.annotations.getByIds(changedIds).filter(({ granularity }) => granularity === 'word');
    touchedBoxes.push(...changedWords.filter(isPersonsWord).map(({ box }) => box));
    const touchedWords = step.touched.flatMap((node) => (node.granularity === 'line' ? node.parts : node));
    replacedBoxes.push(...touchedWords.filter((word) => !isPersonsWord(word)).map(({ box }) => box));
    // A line's ink includes the ends that its reading missed.
    touchedBoxes.push(
      ...step.touched.map(({ box, granularity }) => (granularity === 'line' ? padBox(box, 250, 0) : box)),
    );
    return batch;
  };
  const readAgain = async (): Promise<void> => {
    const format = pickRandom(random, ['alto', 'page']);
    const [xml] = /<\?xml.*<\/(alto|PcGts)>/s.exec((await send('GET', `${api}/export/${format}`)).text);
    const before = getSnapshot();
    storeReading(reading);
    expect(getSnapshot(), 'an identical reading').toEqual(before);

    const expectedWords = getPersonsWords();
    reading = createNoisyReading(random, isRightToLeft);
    storeReading(reading);
    expect(getPersonsWords(), 'a different reading').toEqual(expectedWords);
    const machineWords = getWords().filter((word) => !isPersonsWord(word));
    const untouchedWords = reading.regions
      .flatMap((region) => region.lines.flatMap((line) => line.words))
      .filter(({ box }) => touchedBoxes.every((other) => computeIntersectionArea(other, box) === 0));
    const toKey = ({ text, box }: { text: string; box: Box }): string => `${text} ${formatXywh(box)}`;
    const publishedKeys = new Set(machineWords.map(toKey));
    const lostWords = untouchedWords.map(toKey).filter((key) => !publishedKeys.has(key));
    expect(lostWords, 'lost machine words').toEqual([]);
    const coveredWords = machineWords.filter(({ box }) =>
      replacedBoxes.some((other) => computeIntersectionArea(other, box) > 0.8 * getArea(box)),
    );
    expect(coveredWords, 'machine words in place of replaced or deleted ones').toEqual([]);

    // Some programs drop the version, which the import must then infer.
    const file = batches.length % 3 === 0 ? xml.replace(/dubia-version=[\w-]+/, '') : xml;
    const { json } = await send('POST', `${api}/canvases/1/import`, file);
    expect(json, `an unchanged ${format} export`).toMatchObject({ edits: 0, conflicts: [] });
  };

  for (let editCount = 0; editCount < EDITS_PER_SEED; editCount++) {
    const before = getSnapshot();
    let batch = freeRows.length > 0 && random() < 0.05 ? await drawLine() : applyStep();
    if (random() < 0.25) {
      const after = getSnapshot();
      const undoBatch = undo(batch);
      expect(getSnapshot(), 'undo').toEqual(before);
      batch = undo(undoBatch);
      expect(getSnapshot(), 'redo').toEqual(after);
    }
    batches.push(batch);
    if (random() < 0.15) await readAgain();
  }

  const loadRegions = () => JSON.stringify(loadPublishedRegions(store, findCanvas(store, document, 1)));
  const fromCheckpoint = JSON.parse(loadRegions());
  expect(store.$client.prepare('delete from replay_checkpoints').run().changes).toBeGreaterThan(0);
  expect(JSON.parse(loadRegions())).toEqual(fromCheckpoint);

  // Each of these undos replays most of the log, so only every fourth seed makes them.
  if (seed % 4 !== 1) return;
  for (const batch of batches.toReversed()) undo(batch);
  const readLines = reading.regions.flatMap((region) => region.lines);
  expect(getModel()).toEqual(readLines.map(({ words }) => words.map(({ text }) => ({ text, isDecided: false }))));
});
