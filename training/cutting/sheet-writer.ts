// Appends pages to the files that cut_pages.py reads: NAME.bin (sheets), NAME.pages (thumbnails) and NAME.jsonl (index).
import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Sharp } from 'sharp';
import type { GreyImage } from '../../src/image/grey-image.ts';
import { toSharp } from '../../src/image/raster.ts';
import { sum } from '../../src/util/numbers.ts';
import { type CorpusDocument, WORKSPACE } from '../corpus.ts';

const SHEET_WIDTH = 5120;
/** WebP allows at most 16,383 rows. */
const MAX_SHEET_ROWS = 250;
/** Line images are stored at the recogniser's resolution, at about 4 kB each. */
const SHEET_SCALE = 0.8;
const SHEET_WEBP = { quality: 25, effort: 1 };
const THUMBNAIL_WEBP = { quality: 35, effort: 0 };

export interface LabeledLineImage {
  image: GreyImage;
  text: string;
}

/** `xml` identifies the page within its repository. */
export type PageKey = CorpusDocument & { xml: string };

export class SheetWriter {
  private readonly stem: string;
  private readonly writtenPages: Set<string>;

  constructor(name: string) {
    mkdirSync(join(WORKSPACE, 'cut'), { recursive: true });
    this.stem = join(WORKSPACE, 'cut', name);
    const rows = existsSync(`${this.stem}.jsonl`) ? readFileSync(`${this.stem}.jsonl`, 'utf8').split('\n') : [];
    const pages = rows.slice(0, -1).map((row): PageKey => JSON.parse(row));
    this.writtenPages = new Set(pages.map(({ repo, xml }) => repo + xml));
  }

  /** Whether an earlier, interrupted run wrote this page. */
  hasPage({ repo, xml }: PageKey): boolean {
    return this.writtenPages.has(repo + xml);
  }

  async writeThumbnail(thumbnail: Sharp): Promise<{ offset: number; size: number }> {
    return this.appendBytes('pages', await thumbnail.webp(THUMBNAIL_WEBP).toBuffer());
  }

  /** Lays the line images end to end, wrapped into rows. Lines that do not fit are dropped. */
  async writePage({ repo, document, group, xml }: PageKey, lines: LabeledLineImage[], layout?: object): Promise<void> {
    if (lines.length === 0) return;
    const rowHeight = lines[0].image.height;
    const columnCount = sum(lines.map(({ image }) => image.width)) + 2;
    const rowCount = Math.min(MAX_SHEET_ROWS, Math.ceil(columnCount / SHEET_WIDTH));
    const height = rowCount * rowHeight;
    const pixels = new Uint8Array(SHEET_WIDTH * height);
    const index: [width: number, text: string][] = [];
    let position = 0;
    for (const { image, text } of lines) {
      if (position + image.width + 2 > rowCount * SHEET_WIDTH) break;
      for (let x = 0; x < image.width; ) {
        const top = Math.floor(position / SHEET_WIDTH) * rowHeight;
        const left = position % SHEET_WIDTH;
        const count = Math.min(image.width - x, SHEET_WIDTH - left);
        for (let y = 0, start = x; y < rowHeight; y++, start += image.width)
          pixels.set(image.pixels.subarray(start, start + count), (top + y) * SHEET_WIDTH + left);
        x += count;
        position += count;
      }
      index.push([image.width, text]);
    }
    const webp = await toSharp({ pixels, width: SHEET_WIDTH, height, channels: 1 })
      .resize(SHEET_WIDTH * SHEET_SCALE, Math.round(height * SHEET_SCALE), { fit: 'fill', kernel: 'cubic' })
      .webp(SHEET_WEBP)
      .toBuffer();
    const record = { repo, document, group, xml, layout, ...this.appendBytes('bin', webp), lines: index };
    appendFileSync(`${this.stem}.jsonl`, `${JSON.stringify(record)}\n`);
  }

  private appendBytes(extension: string, bytes: Buffer): { offset: number; size: number } {
    const path = `${this.stem}.${extension}`;
    const offset = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    appendFileSync(path, bytes);
    return { offset, size: bytes.length };
  }
}
