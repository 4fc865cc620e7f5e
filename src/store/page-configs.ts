import { eq } from 'drizzle-orm';
import type { ReadingConfig, Settings } from '../domain/settings.ts';
import { type CanvasStatus, whereCanvasInSource } from './canvases.ts';
import type { Store } from './database.ts';
import { canvases, readings } from './schema.ts';

/** How a page was last queued, and how its published reading was made. */
export interface PageConfig {
  number: number;
  status: CanvasStatus;
  /** Null if the page was never queued, if a repeat reading was cancelled, or if its image has changed. */
  job: ReadingConfig | null;
  reading: { model: string; modelHash: string; settings: Settings } | null;
}

export function listPageConfigs(store: Store, documentId: number): PageConfig[] {
  const { model, modelHash, settings } = readings;
  return store
    .select({
      number: canvases.number,
      status: canvases.status,
      job: canvases.job,
      reading: { model, modelHash, settings },
    })
    .from(canvases)
    .leftJoin(readings, eq(readings.id, canvases.reading))
    .where(whereCanvasInSource(documentId))
    .orderBy(canvases.number)
    .all() as PageConfig[];
}
