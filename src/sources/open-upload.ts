import { Fault } from '../domain/errors.ts';
import type { SourceCollection, SourceDocument } from '../domain/source.ts';
import { listFileNames } from '../util/file-names.ts';
import { formatNames, isPageFile, openDirectory } from './local-files.ts';

/** ALTO and PAGE files may accompany the images. */
const isTranscriptFile = (name: string): boolean => /\.xml$/i.test(name);

/** Opens an upload's directory. Every file in it was sent on purpose, so one that is not a page gets a warning. */
export async function openUpload(directory: string): Promise<SourceDocument | SourceCollection> {
  const names = await listFileNames(directory);
  const ignoredNames = formatNames(names.filter((name) => !isPageFile(name) && !isTranscriptFile(name)));
  const advice = 'Send JPEG, PNG, TIFF, JPEG 2000, WebP or PDF files, each named with its extension';
  if (!names.some(isPageFile)) {
    throw new Fault(
      'input',
      `upload: no file is an image or a PDF (${formatNames(names) || 'it is empty'}). ${advice}.`,
    );
  }
  const source = await openDirectory(directory);
  if (ignoredNames) source.warnings.unshift(`These files are not among the pages: ${ignoredNames}. ${advice}.`);
  return source;
}
