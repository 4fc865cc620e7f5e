// The words that await review. Their lines and images are prefetched, so that the next word appears at once.
import { LIMITS } from '../../../src/domain/limits.ts';
import { type Size, scaleBox } from '../../../src/geometry/box.ts';
import { type ApiError, buildAnnotationsPath, fetchJson, toApiPath } from '../../api/client.ts';
import { type Annotation, getShortId, type PagedResponse } from '../../api/types.ts';
import type { Editor } from '../../editing/editor.ts';
import { buildCropUrl, type CropRegion, getCropRegion } from '../../widgets/CropImage.tsx';
import { Observable } from '../../widgets/observable.ts';

const PREFETCH_COUNT = 6;
const NEIGHBOR_COUNT = 3;

export interface WordContext {
  lineWords: Annotation[];
  /** The word and its nearest neighbours, which `cropRegion` covers. */
  visibleWords: Annotation[];
  cropRegion: CropRegion;
}

export class ReviewQueue extends Observable {
  error?: ApiError;
  /** As they were fetched. The editor's overlay adds the user's changes. */
  readonly #words: Annotation[] = [];
  #index = 0;
  readonly #contexts = new Map<string, Promise<void> | WordContext>();
  /** A reference keeps a prefetched image decoded. */
  readonly #images: HTMLImageElement[] = [];
  #isFetching = false;
  readonly #paths: string[];
  readonly #editor: Editor;
  readonly #getCanvasSize: (page: number) => Size;

  /** @param paths Annotation queries, whose results are concatenated without duplicates. */
  constructor(paths: string[], editor: Editor, getCanvasSize: (page: number) => Size) {
    super();
    this.#paths = [...paths];
    this.#editor = editor;
    this.#getCanvasSize = getCanvasSize;
  }

  get currentWord(): Annotation | undefined {
    const word = this.#words.at(this.#index);
    return word && this.#editor.overlay(word);
  }

  get isExhausted(): boolean {
    return this.#paths.length === 0;
  }

  get skippedCount(): number {
    return this.#words.filter((word) => this.#isUnreviewed(word)).length;
  }

  getContext({ id }: Annotation): WordContext | undefined {
    const context = this.#contexts.get(id);
    if (!context || context instanceof Promise) return undefined;
    const applyOverlay = (words: Annotation[]): Annotation[] =>
      words.flatMap((word) => this.#editor.overlay(word) ?? []);
    return { ...context, lineWords: applyOverlay(context.lineWords), visibleWords: applyOverlay(context.visibleWords) };
  }

  /** Moves to the next or the previous word that has not been deleted or joined to another. */
  step(direction: 1 | -1): void {
    this.#moveTo(this.#findExistingIndex(this.#index + direction, direction));
  }

  moveToFirstSkipped(): void {
    this.#moveTo(this.#words.findIndex((word) => this.#isUnreviewed(word)));
  }

  moveToWord(shortId: string | undefined): void {
    const index = this.#words.findIndex(({ id }) => getShortId(id) === shortId);
    if (index >= 0) this.#moveTo(this.#findExistingIndex(index, 1));
  }

  prefetch(): void {
    const handleError = (error: ApiError): void => {
      this.error = error;
      this.notify();
    };
    const needsWords = this.#words.length - this.#index < 2 * PREFETCH_COUNT;
    if (needsWords && !this.isExhausted && !this.#isFetching) this.#fetchNextPage().catch(handleError);
    for (const word of this.#words.slice(this.#index, this.#index + PREFETCH_COUNT)) {
      if (this.#contexts.has(word.id)) continue;
      const loading = this.#fetchContext(word).catch((error) => {
        this.#contexts.delete(word.id);
        handleError(error);
      });
      this.#contexts.set(word.id, loading);
    }
  }

  #isUnreviewed(word: Annotation): boolean {
    return this.#editor.overlay(word)?.reviewState === 'unreviewed';
  }

  #findExistingIndex(startIndex: number, direction: 1 | -1): number {
    let index = startIndex;
    while (this.#words[index] && !this.#editor.overlay(this.#words[index])) index += direction;
    return Math.min(index, this.#words.length);
  }

  #moveTo(index: number): void {
    if (index >= 0) this.#index = index;
    this.notify();
    this.prefetch();
  }

  async #fetchNextPage(): Promise<void> {
    this.#isFetching = true;
    const { items, next } = await fetchJson<PagedResponse<Annotation>>(this.#paths[0]).finally(() => {
      this.#isFetching = false;
    });
    const knownIds = new Set(this.#words.map(({ id }) => id));
    this.#words.push(...items.filter((item) => !knownIds.has(item.id) && this.#isUnreviewed(item)));
    if (next) this.#paths[0] = toApiPath(next);
    else this.#paths.shift();
    this.error = undefined;
    this.#moveTo(this.#findExistingIndex(this.#index, 1));
  }

  async #fetchContext(word: Annotation): Promise<void> {
    const path = buildAnnotationsPath({ containedIn: word.containedIn, limit: LIMITS.queryItems });
    const { items } = await fetchJson<PagedResponse<Annotation>>(path);
    const index = items.findIndex(({ id }) => id === word.id);
    const visibleWords =
      index < 0 ? [word] : items.slice(Math.max(0, index - NEIGHBOR_COUNT), index + NEIGHBOR_COUNT + 1);
    const canvasSize = this.#getCanvasSize(word.canvasNumber);
    const cropRegion = getCropRegion(visibleWords);
    // Scaling to the same size clips the box to the canvas.
    cropRegion.box = scaleBox(cropRegion.box, canvasSize, canvasSize);
    this.#contexts.set(word.id, { lineWords: index < 0 ? [] : items, visibleWords, cropRegion });
    this.#images.push(Object.assign(new Image(), { src: buildCropUrl(cropRegion) }));
    if (this.#images.length > 3 * PREFETCH_COUNT) this.#images.shift();
    this.error = undefined;
    this.notify();
  }
}
