// Names transcript files after their pages, and finds the page of a named file. Export and import share these rules.
import { basename, parse } from 'node:path';
import type { SourceCanvas } from '../domain/source.ts';
import { isFileUrl, toFilePath } from '../iiif/image-client/local-files.ts';
import { toPortableFileName } from '../text/file-name.ts';
import { formatPageFileStem } from '../transcripts/serialize/exported-document.ts';

/** The name of the local file that `canvas` shows whole and unchanged, if there is one. */
export function getOriginalFileName({ images }: SourceCanvas): string | undefined {
  if (images.length !== 1) return undefined;
  const [{ url, page, region, rotation, mirror, target }] = images;
  const isWholeFile = page === undefined && !region && !rotation && !mirror && !target;
  return isWholeFile && isFileUrl(url) ? basename(toFilePath(url)) : undefined;
}

/** File systems differ in case sensitivity and Unicode normalisation, and numbers in their padding. */
const toNameKey = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/^0+(?=\d+$)/, '');

export class PageFileNames {
  readonly #canvases: SourceCanvas[];
  /** For each kind of name, most specific first: the page numbers by name key. */
  readonly #indexes: Map<string, number[]>[] = [];

  constructor(canvases: SourceCanvas[]) {
    this.#canvases = canvases;
    for (const [index, canvas] of canvases.entries()) {
      for (const [kind, name] of listNames(canvas, index + 1).entries()) {
        this.#indexes[kind] ??= new Map();
        if (name) this.#indexes[kind].getOrInsert(toNameKey(name), []).push(index + 1);
      }
    }
  }

  /** The pages that a file with this stem may describe. There are several for `same`, given `same.jpg` and `same.png`. */
  findPages(stem: string): number[] {
    const number = Number(/^page-(\d{4,})_*$/i.exec(stem)?.[1]);
    return this.#findNamedPages(stem) ?? (this.#canvases[number - 1] ? [number] : []);
  }

  /** The pages that show the image of this name. Tools convert images, so another extension matches too. */
  findPagesByImage(imageName: string): number[] {
    return this.#findNamedPages(imageName) ?? this.findPages(parse(imageName).name);
  }

  /** `page-0001`, with underscores appended while that is another page's name. */
  getNumberedStem(page: number): string {
    let stem = formatPageFileStem(page);
    while (!this.#identifiesPage(stem, page)) stem += '_';
    return stem;
  }

  /** The name of the page's image without its extension, or with it if necessary. Undefined if neither is usable. */
  getImageStem(page: number): string | undefined {
    const fileName = getOriginalFileName(this.#canvases[page - 1]) ?? '';
    return [parse(fileName).name, fileName].find(
      (stem) => stem && toPortableFileName(stem) === stem.normalize() && this.#identifiesPage(stem, page),
    );
  }

  #findNamedPages(name: string): number[] | undefined {
    return this.#indexes.map((index) => index.get(toNameKey(name))).find(Boolean);
  }

  #identifiesPage(stem: string, page: number): boolean {
    const pages = this.findPages(stem);
    return pages.length === 1 && pages[0] === page;
  }
}

/** In order of priority. A local page does not go by a bare number, which would be the name of another image. */
function listNames({ label, images: [image] }: SourceCanvas, page: number): (string | undefined)[] {
  if (!image || !isFileUrl(image.url)) return [undefined, label, parse(image?.url ?? '').name, String(page)];
  const { base, name } = parse(toFilePath(image.url));
  return image.page ? [undefined, label] : [base, label, name];
}
