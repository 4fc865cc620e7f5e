// Finds the ALTO, PAGE or text file of each page, for scoring, fine-tuning and importing.
import { stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import type { SourceCanvas, SourceDocument } from '../domain/source.ts';
import { decodeText } from '../domain/text-decoding.ts';
import type { Transcript } from '../domain/transcript.ts';
import { loadCanvasTranscript } from '../iiif/image-client/load-page.ts';
import { isFileUrl, readFileWithLimit, toFilePath, translateFileErrors } from '../iiif/image-client/local-files.ts';
import type { Fetcher } from '../net/fetcher.ts';
import { parseLineTable } from '../transcripts/parse/line-table.ts';
import { parseTranscript } from '../transcripts/parse/parse-transcript.ts';
import { listFileNames, toNativePath } from '../util/file-names.ts';
import { openImageFile } from './local-files.ts';
import { PageFileNames } from './page-file-names.ts';

export interface GroundTruth {
  /** By page number: a transcript with coordinates, or plain text. */
  pages: Map<number, Transcript | string>;
  /** Whether each image is a single line. */
  hasLineImages: boolean;
  /** The ALTO and PAGE files of a given directory that were not used, each with the reason. */
  skippedFiles: SkippedFile[];
}

export interface SkippedFile {
  path: string;
  reason: string;
}

const XML_SUFFIX = /([._-](alto|page))?\.xml$/i;
/** In order of priority. XML comes first because it has coordinates. */
const FILE_SUFFIXES = [XML_SUFFIX, /\.gt\.txt$/i, /\.txt$/i];

const readBytes = (path: string): Promise<Uint8Array> =>
  translateFileErrors(path, () => readFileWithLimit(path, LIMITS.transcriptBytes));

async function readGroundTruthFile(path: string): Promise<Transcript | string> {
  const bytes = await readBytes(path);
  const isXml =
    XML_SUFFIX.test(path) || /^\s*<(\?xml|alto|PcGts)/.test(new TextDecoder().decode(bytes.subarray(0, 200)));
  return isXml ? parseTranscript(bytes, path) : decodeText(bytes, path);
}

/** Opens a CSV of line images and their texts as a document with one page per row. */
export async function openLineTable(path: string): Promise<{ source: SourceDocument; truth: GroundTruth }> {
  const rows = parseLineTable(decodeText(await readBytes(path), path), path);
  const canvases: SourceCanvas[] = [];
  for (const { image } of rows) {
    const imagePath = resolve(dirname(path), image);
    const [canvas] = (await translateFileErrors(imagePath, () => openImageFile(imagePath))).canvases;
    canvases.push(canvas);
  }
  return {
    source: { location: resolve(path), label: basename(path), canvases, warnings: [] },
    truth: { pages: new Map(rows.map(({ text }, i) => [i + 1, text])), hasLineImages: true, skippedFiles: [] },
  };
}

/**
 * Finds the ground truth of `pageNumbers` in the file or directory `path`. Without `path`, it looks beside the images
 * and at the canvases' links.
 */
export async function findGroundTruth(
  source: SourceDocument,
  pageNumbers: number[],
  path: string | undefined,
  fetcher: Fetcher,
): Promise<GroundTruth> {
  const fileNames = new PageFileNames(source.canvases);
  if (path === undefined) return findBesideImages(source, pageNumbers, fileNames, fetcher);
  if (!(await translateFileErrors(path, () => stat(toNativePath(path)))).isDirectory())
    return readSingleFile(path, pageNumbers, fileNames);
  const { paths, skippedFiles } = await matchFilesToPages(await listFiles(path, LIMITS.collectionDepth), fileNames);
  const truth: GroundTruth = { pages: new Map(), hasLineImages: true, skippedFiles };
  for (const page of pageNumbers) await addFile(truth, page, paths.get(page));
  return truth;
}

async function addFile(truth: GroundTruth, page: number, path: string | undefined): Promise<void> {
  if (path === undefined) return;
  const content = await readGroundTruthFile(path);
  truth.pages.set(page, content);
  truth.hasLineImages &&= isSingleLine(path, content);
}

const isSingleLine = (path: string, content: Transcript | string): boolean =>
  /\.gt\.txt$/i.test(path) && typeof content === 'string' && !/[\r\n]/.test(content.trim());

async function findBesideImages(
  source: SourceDocument,
  pageNumbers: number[],
  fileNames: PageFileNames,
  fetcher: Fetcher,
): Promise<GroundTruth> {
  const truth: GroundTruth = { pages: new Map(), hasLineImages: true, skippedFiles: [] };
  const getDirectory = (page: number): string | undefined => {
    const url = source.canvases[page - 1].images[0]?.url ?? '';
    return isFileUrl(url) ? dirname(toFilePath(url)) : undefined;
  };
  const paths = new Map<number, string | undefined>();
  for (const [directory, pages] of Map.groupBy(pageNumbers, getDirectory)) {
    if (directory === undefined) continue;
    const matches = await matchFilesToPages(await listFiles(directory, 0), fileNames, new Set(pages));
    for (const page of pages) paths.set(page, matches.paths.get(page));
  }
  for (const page of pageNumbers) {
    await addFile(truth, page, paths.get(page));
    if (truth.pages.has(page)) continue;
    const linkedFile = await loadCanvasTranscript(source.canvases[page - 1], { fetcher, location: source.location });
    if (!linkedFile) continue;
    truth.pages.set(page, parseTranscript(linkedFile.xml, linkedFile.name));
    truth.hasLineImages = false;
  }
  return truth;
}

/** Plain text has a form feed after each page. One of several pages is found by the file's name. */
async function readSingleFile(path: string, pageNumbers: number[], fileNames: PageFileNames): Promise<GroundTruth> {
  const content = await readGroundTruthFile(path);
  const contents = typeof content === 'string' ? content.replace(/\f\s*$/, '').split('\f') : [content];
  const needsName = typeof content !== 'string' && pageNumbers.length > 1;
  const pages = needsName ? await findPagesOfFile(path, fileNames, new Set(pageNumbers)) : pageNumbers;
  if (pages.length !== contents.length) {
    const advice =
      'Choose its pages with --pages, separate them with form feeds, or give a directory with a file for each';
    throw new Fault('usage', `${path} holds ${contents.length} of the ${pageNumbers.length} pages. ${advice}.`);
  }
  return {
    pages: new Map(pages.map((page, i) => [page, contents[i]])),
    hasLineImages: isSingleLine(path, content),
    skippedFiles: [],
  };
}

/** The candidate files, in order of priority, down to `depth` levels of subdirectories. */
async function listFiles(directory: string, depth: number): Promise<string[]> {
  // Transkribus exports both `alto/` and `page/`. The reverse order prefers PAGE, which has its tags.
  const paths = (await listPaths(directory, depth)).sort().reverse();
  return [...new Set(FILE_SUFFIXES.flatMap((suffix) => paths.filter((path) => suffix.test(path))))];
}

/** Hidden entries, such as macOS's `._1.xml`, are left out. */
async function listPaths(directory: string, depth: number): Promise<string[]> {
  const names = await translateFileErrors(directory, () => listFileNames(directory));
  const groups: string[][] = [];
  for (const path of names.filter((name) => !name.startsWith('.')).map((name) => join(directory, name))) {
    const isDirectory = depth > 0 && (await stat(toNativePath(path)).catch(() => undefined))?.isDirectory();
    groups.push(isDirectory ? await listPaths(path, depth - 1) : [path]);
  }
  return groups.flat();
}

/** Gives each file to at most one page, and each page the first of its files. */
async function matchFilesToPages(
  candidatePaths: string[],
  fileNames: PageFileNames,
  allowedPages?: Set<number>,
): Promise<{ paths: Map<number, string>; skippedFiles: SkippedFile[] }> {
  const paths = new Map<number, string>();
  const skippedFiles: SkippedFile[] = [];
  const isNamedAfterPage = (path: string): boolean => findPagesByName(path, fileNames).length > 0;
  const byPriority = candidatePaths.toSorted((a, b) => Number(isNamedAfterPage(b)) - Number(isNamedAfterPage(a)));
  for (const path of byPriority) {
    const pages = await findPagesOfFile(path, fileNames, allowedPages);
    if (pages.length === 1 && !paths.has(pages[0])) paths.set(pages[0], path);
    else if (XML_SUFFIX.test(path)) skippedFiles.push({ path, reason: describeMismatch(pages, paths) });
  }
  return { paths, skippedFiles };
}

function describeMismatch(pages: number[], paths: Map<number, string>): string {
  if (pages.length === 0) return 'it matches no page';
  if (pages.length > 1) return `its name matches pages ${pages.slice(0, 10).join(', ')}`;
  return `page ${pages[0]} has ${paths.get(pages[0])}`;
}

function findPagesByName(path: string, fileNames: PageFileNames): number[] {
  const name = basename(path);
  // The whole stem comes first, because an image may be called `title-page.jpg`.
  const stems = [/\.(xml|txt)$/i, ...FILE_SUFFIXES].map((suffix) => name.replace(suffix, ''));
  return stems.map((stem) => fileNames.findPages(stem)).find((pages) => pages.length > 0) ?? [];
}

/** By the file's name or, if that matches no page or several, by the image that the file names. */
async function findPagesOfFile(path: string, fileNames: PageFileNames, allowedPages?: Set<number>): Promise<number[]> {
  const pagesByName = findPagesByName(path, fileNames);
  const imageName = pagesByName.length !== 1 && XML_SUFFIX.test(path) ? await readImageName(path) : undefined;
  const pagesByImage = imageName ? fileNames.findPagesByImage(imageName) : [];
  const pages = pagesByImage.length === 1 ? pagesByImage : pagesByName;
  return pages.filter((page) => !allowedPages || allowedPages.has(page));
}

/** Undefined for other XML, such as a METS file. */
async function readImageName(path: string): Promise<string | undefined> {
  try {
    return parseTranscript(await readBytes(path), path).imageName;
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}
