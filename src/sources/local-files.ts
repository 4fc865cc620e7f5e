import { readdir, stat } from 'node:fs/promises';
import { basename, join, parse, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Fault, getErrorMessage } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import type { SourceCanvas, SourceCollection, SourceDocument, SourceImage } from '../domain/source.ts';
import { assertCanvasCount } from '../iiif/parse/manifest.ts';
import { type FilePage, measureFilePages } from '../image/image-file.ts';
import { decodeFileName, listFileNames, toNativePath } from '../util/file-names.ts';
import { IMAGE_EXTENSIONS } from '../util/image-extensions.ts';
import { assertMemberCount } from './collection.ts';
import { computeFileFingerprint } from './file-fingerprint.ts';

const SUPPORTED_FILE_PATTERN = new RegExp(String.raw`^[^.].*\.(${IMAGE_EXTENSIONS}|pdf)$`, 'is');
/** Images in these formats are listed as pages that fail with a reason, so that none is omitted in silence. */
const UNSUPPORTED_FILE_PATTERN =
  /^[^.].*\.(hei[cf]|bmp|dib|jxl|jxr|wdp|ps[db]|djvu?|p[bgpn]m|pcx|tga|jb2|jbig2?|sid|dng|cr[23]|nef|arw|orf|raf|rw2)$/is;
export const isPageFile = (name: string): boolean =>
  SUPPORTED_FILE_PATTERN.test(name) || UNSUPPORTED_FILE_PATTERN.test(name);
/** The directories in which macOS and network drives store thumbnails. */
const HIDDEN_DIRECTORY_PATTERN = /^([.@]|__MACOSX$)/;
const MAX_LISTED_NAMES = 3;

const collator = new Intl.Collator('en', { numeric: true });

/** Sorts 2 before 10, and `f1` before `f1v` and `f1-detail`, whatever their extensions. */
export function compareFileNames(a: string, b: string): number {
  return collator.compare(parse(a).name, parse(b).name) || (a < b ? -1 : Number(a > b));
}

/** A directory without page files is a collection of the directories below it that have some. */
export async function openDirectory(
  directory: string,
  signal?: AbortSignal,
): Promise<SourceDocument | SourceCollection> {
  const { canvases, ...properties } = await openPageFiles(directory, signal);
  const maxDepth = canvases.length > 0 ? 1 : LIMITS.collectionDepth;
  const subdirectories = await findPageDirectories(directory, maxDepth, signal);
  const members = subdirectories.map((location) => ({ location, label: relative(directory, location) }));
  if (canvases.length > 0) {
    const list = formatNames(members.map(({ label }) => label));
    if (list)
      properties.warnings.push(
        `The directories inside it (${list}) are not among its pages. Each is a source of its own.`,
      );
    return { ...properties, canvases };
  }
  if (members.length === 0)
    throw new Fault('input', `${directory} holds no JPEG, PNG, TIFF, JPEG 2000, WebP or PDF files.`);
  assertMemberCount(members.length);
  return { ...properties, members };
}

/** Symbolic links are not followed. An unreadable directory is included, so that opening it reports the reason. */
async function findPageDirectories(root: string, maxDepth: number, signal?: AbortSignal): Promise<string[]> {
  const directories: string[] = [];
  const visitDirectory = async (path: string, depth: number): Promise<void> => {
    signal?.throwIfAborted();
    const entries = await listEntries(path).catch(() => undefined);
    const hasPages = entries?.some((entry) => !entry.isDirectory && isPageFile(entry.name)) ?? true;
    const children = entries?.filter((entry) => entry.isDirectory && !HIDDEN_DIRECTORY_PATTERN.test(entry.name)) ?? [];
    if (depth > 0 && hasPages) directories.push(path);
    if (depth === maxDepth) return;
    for (const name of children.map((entry) => entry.name).sort(collator.compare)) {
      await visitDirectory(join(path, name), depth + 1);
    }
  };
  await visitDirectory(root, 0);
  return directories;
}

async function listEntries(directory: string): Promise<{ name: string; isDirectory: boolean }[]> {
  const entries = await readdir(toNativePath(directory), { withFileTypes: true, encoding: 'buffer' });
  return entries.map((entry) => ({ name: decodeFileName(entry.name), isDirectory: entry.isDirectory() }));
}

/** An unsupported file beside a supported one of the same name, such as a camera's raw file, is not a further page. */
async function listPageFiles(directory: string): Promise<{ names: string[]; warnings: string[] }> {
  const candidates = (await listFileNames(directory)).filter(isPageFile).sort(compareFileNames);
  const supportedStems = new Set(
    candidates.filter((name) => SUPPORTED_FILE_PATTERN.test(name)).map((name) => parse(name).name),
  );
  const { names = [], duplicates = [] } = Object.groupBy(candidates, (name) =>
    UNSUPPORTED_FILE_PATTERN.test(name) && supportedStems.has(parse(name).name) ? 'duplicates' : 'names',
  );
  const warning = `Files in an unsupported format are skipped, since each has a readable copy: ${formatNames(duplicates)}.`;
  return { names, warnings: duplicates.length > 0 ? [warning] : [] };
}

export const formatNames = (names: string[]): string =>
  names.slice(0, MAX_LISTED_NAMES).join(', ') + (names.length > MAX_LISTED_NAMES ? ' and more' : '');

type FileIdentity = Pick<SourceImage, 'bytes' | 'fingerprint'>;

async function openPageFiles(directory: string, signal?: AbortSignal): Promise<SourceDocument> {
  const { names, warnings } = await listPageFiles(directory);
  assertCanvasCount(names.length, directory);
  const canvases: SourceCanvas[] = [];
  for (const name of names) {
    const path = join(directory, name);
    let pages: FilePage[];
    let identity: FileIdentity = {};
    try {
      if (!(await stat(toNativePath(path))).isFile()) continue;
      identity = await readFileIdentity(path);
      pages = await measureFilePages(path, signal);
    } catch (error) {
      // It keeps its page number and fails when it is read, so that it can be retried after the file is repaired.
      warnings.push(`${name}: ${getErrorMessage(error)}`);
      pages = [{ width: 0, height: 0 }];
    }
    signal?.throwIfAborted();
    canvases.push(...buildCanvases(path, pages, identity));
    assertCanvasCount(canvases.length, directory);
  }
  return { location: directory, label: basename(directory).normalize(), canvases, warnings };
}

export async function openImageFile(path: string, signal?: AbortSignal): Promise<SourceDocument> {
  const canvases = buildCanvases(path, await measureFilePages(path, signal), await readFileIdentity(path));
  return { location: path, label: parse(path).name.normalize(), canvases, warnings: [] };
}

async function readFileIdentity(path: string): Promise<FileIdentity> {
  return { bytes: (await stat(toNativePath(path))).size, fingerprint: await computeFileFingerprint(path) };
}

function buildCanvases(path: string, pages: FilePage[], identity: FileIdentity): SourceCanvas[] {
  const { base, name } = parse(path.normalize());
  const url = pathToFileURL(path).href;
  return pages.map(({ width, height, page }, index) => ({
    id: page === undefined ? base : `${base}#page=${index + 1}`,
    label: pages.length === 1 ? name : `${name} p. ${index + 1}`,
    width,
    height,
    images: [{ url, ...identity, width, height, ...(page !== undefined && { page }) }],
  }));
}
