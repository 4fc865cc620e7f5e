// Loads pages of the documents that no network was trained on, with their ground truth in Dubia's spelling.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Size } from '../../src/geometry/box.ts';
import type { LineShape } from '../../src/geometry/polyline.ts';
import type { GreyImage } from '../../src/image/grey-image.ts';
import { normalizeText } from '../../src/text/normalise.ts';
import {
  type CorpusLine,
  HELD_OUT_DOCUMENTS,
  type HeldOutDocument,
  PAGES,
  readCorpusFile,
  readCorpusLines,
} from '../corpus.ts';
import { stackLineImages } from '../cutting/isolated-line.ts';
import { decodeGreen, loadTranscribedPage } from '../cutting/page-loader.ts';
import { type LabeledPage, listLabeledPages, loadPageImage, readGroundTruth } from './labeled-pages.ts';

/** A page that is assembled from line images has at most this many. */
const MAX_STACKED_LINES = 12;

export type GroundTruth = Size & { lines: (LineShape & { text: string })[] };

export interface CalibrationPage extends Pick<HeldOutDocument, 'document' | 'use'> {
  group: string;
  load(): Promise<{ image: GreyImage; truth: GroundTruth }>;
}

/** spelling.py defines the spelling, and needs only Python's standard library. An unusable line becomes empty. */
function normalizeSpelling({ width, height, lines }: GroundTruth, repo = ''): GroundTruth {
  const input = JSON.stringify(lines.map((line) => line.text));
  const output = execFileSync('python3', [join(import.meta.dirname, '../spelling.py'), repo], {
    input,
    encoding: 'utf8',
  });
  const texts: string[] = JSON.parse(output);
  return { width, height, lines: lines.map((line, index) => ({ ...line, text: normalizeText(texts[index]) })) };
}

async function loadStackedPage(lines: CorpusLine[]): ReturnType<CalibrationPage['load']> {
  const images = await Promise.all(lines.map(({ repo, image }) => decodeGreen(readCorpusFile(repo, image))));
  const { page, shapes } = stackLineImages(images, Math.round(0.4 * images[0].height));
  const truthLines = shapes.flatMap((shape, index) => (shape ? [{ ...shape, text: lines[index].text }] : []));
  return { image: page, truth: normalizeSpelling({ ...page, lines: truthLines }, lines[0].repo) };
}

/** Returns the first `maxPageCount` pages of each document in corpus/held-out.tsv. */
export function listHeldOutPages(maxPageCount: number): CalibrationPage[] {
  const corpusLines = readCorpusLines();
  return HELD_OUT_DOCUMENTS.flatMap(({ repo, document, use }): CalibrationPage[] => {
    const isInDocument = (row: { repo: string; document: string }): boolean =>
      row.repo === repo && row.document === document;
    const lines = corpusLines.filter(isInDocument).slice(0, MAX_STACKED_LINES);
    if (lines.length > 0) return [{ document, use, group: lines[0].group, load: () => loadStackedPage(lines) }];
    return PAGES.filter(isInDocument)
      .slice(0, maxPageCount)
      .map(({ group, image: imagePath, xml }) => ({
        document,
        use,
        group,
        async load() {
          const { image, transcript } = await loadTranscribedPage(
            readCorpusFile(repo, imagePath),
            readCorpusFile(repo, xml),
            xml,
          );
          return { image, truth: normalizeSpelling(transcript, repo) };
        },
      }));
  });
}

export const toCalibrationPage = (page: LabeledPage): CalibrationPage => ({
  document: page.document,
  group: page.group,
  use: 'fit',
  load: async () => ({ image: await loadPageImage(page), truth: normalizeSpelling(readGroundTruth(page)) }),
});

/** Returns the first `maxPageCount` pages of each document in `directory`. */
export const listDirectoryPages = (directory: string, maxPageCount: number): CalibrationPage[] =>
  [...Map.groupBy(listLabeledPages(directory), (page) => page.document).values()]
    .flatMap((pages) => pages.slice(0, maxPageCount))
    .map(toCalibrationPage);
