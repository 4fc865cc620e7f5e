/// <reference lib="esnext.disposable" preserve="true" />
// The library's public types. They import no types of the store, of zod or of ONNX Runtime.
import type { Hono } from 'hono';
import type { ReviewState } from '../domain/annotation.ts';
import type { Flag, RegionType } from '../domain/reading.ts';
import type { Settings, SettingsOverrides } from '../domain/settings.ts';
import type { Box } from '../geometry/box.ts';

export type { Box, Flag, RegionType, ReviewState, Settings };

export interface Word {
  text: string;
  box: Box;
  /** The calibrated probability that the word is exactly right, from 0 to 1. It is 1 once a person has checked it. */
  confidence: number;
  /** The fraction of the runs that wrote it. */
  agreement?: number;
  /** What the runs wrote, with counts, then other alternatives with count 0. */
  readings: { value: string; count: number }[];
  /** Warnings that confidence does not express, such as `mixed-script`. */
  flags: Flag[];
  review: ReviewState;
}

export interface Line {
  /** Its words, joined by spaces. */
  text: string;
  /** A BCP 47 tag such as `la`, if the language was detected or requested. */
  language?: string;
  box: Box;
  words: Word[];
}

/** A block of text, such as a column or a marginal note. */
export interface Region {
  type: RegionType;
  box: Box;
  lines: Line[];
}

/** Boxes are in the units of `width` and `height`. Regions, lines and words are in reading order. */
export interface Page {
  width: number;
  height: number;
  regions: Region[];
  /** Messages for users, such as that the script is unfamiliar to the model. */
  warnings: string[];
}

export interface Document {
  /** The id in the document's URLs. Whoever has it can read the document's annotations. */
  id: string;
  label: string;
  /** The state of each page at the time when `read` resolved. */
  pages: {
    /** From 1. */
    number: number;
    label: string;
    status: 'queued' | 'reading' | 'done' | 'failed' | 'skipped';
    /** Why the page failed or was skipped. */
    error?: string;
  }[];
  /**
   * Loads a page's current text, with any corrections. A page that has not been read has no regions.
   *
   * @param number The page number, from 1.
   * @throws A `Fault` of kind `missing` if the document has no such page.
   * @example
   * ```js
   * const words = document.page(1).regions.flatMap((region) => region.lines.flatMap((line) => line.words));
   * const doubtful = words.filter((word) => word.confidence < 0.8);
   * ```
   */
  page(number: number): Page;
}

export interface DubiaOptions {
  /** The data directory. The command line can use it at the same time. */
  data: string;
  /** The number of processes that read. Default: one per core. */
  workers?: number;
  /** The models that read, as `--model` takes them. Without it, a page keeps the model that it has. */
  models?: string[];
}

/** A setting that is omitted keeps the value that a page has stored. On a new page it has its default. */
export interface ReadOptions extends SettingsOverrides {
  /** Positions or labels, as in 1-10,14 or 13r-15v. Default: all pages. */
  pages?: string;
  /** Read pages again even if their model and settings are unchanged. */
  again?: boolean;
}

export interface AppOptions {
  /** The URL at which others reach the app, including the path at which it is mounted. */
  publicUrl: string;
  /** Each as `TOKEN` or `NAME:TOKEN`. Writing and all of /api need one. */
  tokens: string[];
}

/** An open data directory. */
export interface Dubia {
  /**
   * Reads a source, and resolves when no page of it is pending. Pages that have already been read as requested are not
   * read again. A page that fails has an `error`; a collection member that cannot be opened is among the `failures`.
   *
   * @param source A manifest, a collection, an image, a PDF or a directory. It may name any file or private address,
   *   so never pass an untrusted one.
   * @throws A `Fault` if an option is invalid or the source cannot be opened.
   * @example
   * ```js
   * const { documents } = await dubia.read('https://example.org/iiif/manifest.json', { pages: '13r-15v', runs: 10 });
   * for (const page of documents[0].pages) console.log(page.label, page.status);
   * ```
   */
  read(
    source: string,
    options?: ReadOptions,
  ): Promise<{ documents: Document[]; failures: { source: string; error: string }[] }>;
  /**
   * Creates the HTTP app: the web app, the annotations and the API.
   *
   * @throws A `Fault` of kind `usage` if `publicUrl` or a token is invalid.
   * @example
   * ```js
   * const app = dubia.app({ publicUrl: 'https://example.org/htr', tokens: [process.env.EDITOR_TOKEN] });
   * yourHonoApp.all('/htr/*', mount(app.fetch));
   * ```
   */
  app(options: AppOptions): Pick<Hono, 'fetch' | 'request'>;
  /** Stops the workers, so that the program can exit. Pages that are being read go back to the queue. */
  close(): Promise<void>;
  /** Calls `close` at the end of an `await using` block. */
  [Symbol.asyncDispose](): Promise<void>;
}
