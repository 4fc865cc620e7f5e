// Loads the inputs for recognising one canvas: its pixels, and its existing ALTO or PAGE file.
import { join, parse } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Fault } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import type { SourceCanvas } from '../../domain/source.ts';
import { decodeXml } from '../../domain/text-decoding.ts';
import type { GreyImage } from '../../image/grey-image.ts';
import { scaleBudgetForScroll } from '../../image/pixel-budget.ts';
import { normalizePolarity } from '../../image/polarity.ts';
import { listFileNames } from '../../util/file-names.ts';
import type { PageLoadContext } from './download.ts';
import { isFileUrl, readFileWithLimit, withLocalFile } from './local-files.ts';
import { type PaintedCanvas, paintCanvas } from './paint-canvas.ts';

export interface LoadedPage extends Omit<PaintedCanvas, 'raster'> {
  /** Dark writing on a light background. It covers the whole canvas, and each axis has its own scale. */
  image: GreyImage;
}

export type { PageLoadContext };

/** Loads a canvas in grey, at no more than `context.pixels` for each page's worth of its length. */
export async function loadPageImage(
  canvas: SourceCanvas,
  context: PageLoadContext & { pixels: number },
): Promise<LoadedPage> {
  const { raster, ...properties } = await paintCanvas(canvas, context, scaleBudgetForScroll(context.pixels, canvas), 1);
  const { width, height, pixels } = raster;
  return { image: normalizePolarity({ width, height, pixels }), ...properties };
}

/** Loads the ALTO or PAGE file that a canvas links, or that lies beside its image. A broken link is an error. */
export async function loadCanvasTranscript(
  canvas: SourceCanvas,
  context: PageLoadContext,
): Promise<{ name: string; xml: string } | undefined> {
  let firstError: Fault | undefined;
  for (const url of [...(canvas.transcripts ?? []), ...(await findSidecarUrls(canvas, context.location))]) {
    try {
      const { name, bytes } = await readTranscriptBytes(url, context);
      const xml = decodeXml(bytes, name);
      if (/<([\w-]+:)?(alto|PcGts)[\s>]/.test(xml)) return { name, xml };
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      firstError ??= error;
    }
  }
  if (firstError) throw firstError;
  return undefined;
}

function readTranscriptBytes(
  url: string,
  { fetcher, location, signal, onOutage }: PageLoadContext,
): Promise<{ name: string; bytes: Buffer }> {
  return isFileUrl(url)
    ? withLocalFile(url, location, async (name) => ({
        name,
        bytes: await readFileWithLimit(name, LIMITS.transcriptBytes),
      }))
    : fetcher.get(url, { kind: 'xml', source: location, signal, onOutage }, ({ bytes }) => ({ name: url, bytes }));
}

/** Finds XML files named after the image, in its directory or in a subdirectory as Transkribus exports it. */
async function findSidecarUrls({ images: [image] }: SourceCanvas, location: string): Promise<string[]> {
  if (!image || !isFileUrl(image.url)) return [];
  const { dir: directory, name, base } = await withLocalFile(image.url, location, async (path) => parse(path));
  const toKey = (text: string): string => text.normalize().toLowerCase();
  const isSidecar = (fileName: string): boolean => {
    const stem = /^(.*?)([._-](alto|page))?\.xml$/s.exec(toKey(fileName))?.[1];
    const hasImageName = stem === toKey(name) || stem === toKey(base) || toKey(fileName) === `${toKey(name)}.xml`;
    if (!image.page && hasImageName) return true;
    // The pages of a PDF or TIFF are numbered from 1, as in book_0003.xml.
    const [, prefix, pageNumber] = /^(.*)[._ -]p?(\d+)$/s.exec(stem ?? '') ?? [];
    return image.page !== undefined && prefix === toKey(name) && Number(pageNumber) === image.page + 1;
  };
  const entries = await listFileNames(directory);
  const paths = entries.filter(isSidecar).map((fileName) => join(directory, fileName));
  for (const subdirectory of entries.filter((entry) => /^(alto|page|xml)$/i.test(entry))) {
    const fileNames = await listFileNames(join(directory, subdirectory)).catch(() => []);
    paths.push(...fileNames.filter(isSidecar).map((fileName) => join(directory, subdirectory, fileName)));
  }
  return paths.map((path) => pathToFileURL(path).href);
}
