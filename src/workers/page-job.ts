import { Fault, getErrorMessage } from '../domain/errors.ts';
import { DEFAULT_PAGE_PIXELS, HIGH_RESOLUTION_PIXELS } from '../domain/limits.ts';
import { loadCanvasTranscript, loadPageImage, type PageLoadContext } from '../iiif/image-client/load-page.ts';
import type { RuntimeOptions } from '../models/load-ensemble.ts';
import { computeModelIdentity } from '../models/model-identity.ts';
import { needsHigherResolution } from '../recognition/page-task.ts';
import type { Claim } from '../store/queue.ts';
import type { FinishedPage } from '../store/readings.ts';
import { parseTranscript } from '../transcripts/parse/parse-transcript.ts';
import { writeFileAtomically } from '../util/atomic-write.ts';
import type { Stopwatch } from '../util/stopwatch.ts';
import type { PageExecutor } from './worker-pool.ts';

/** A page whose lines are lower than `MIN_LINE_HEIGHT` pixels is fetched again, with up to `HIGH_RESOLUTION_PIXELS`. */
const MIN_LINE_HEIGHT = 26;

interface PageJobContext extends Omit<PageLoadContext, 'location'> {
  executor: PageExecutor;
  runtime: RuntimeOptions;
  stopwatch?: Stopwatch;
  /** Where to write the page's HTML debug report. */
  debugReportPath?: string;
}

export type PageJob = Pick<Claim, 'canvas' | 'location' | 'job' | 'priority'>;

export interface PageJobResult extends FinishedPage {
  /** The perceptual hash of the image that was read. */
  imageHash: string;
}

/** Fetches a page's image, and has a worker read it. */
export async function runPageJob(
  { canvas: sourceCanvas, location, job, priority }: PageJob,
  { fetcher, executor, runtime, signal, onOutage, stopwatch, debugReportPath }: PageJobContext,
): Promise<PageJobResult> {
  const { settings, readers, fit } = job;
  // Computed again, because the model's files may have changed since the page was queued.
  const model = computeModelIdentity(job);
  const access = { fetcher, location, signal, onOutage };
  const modelRequest = { ensemble: { readers, fit }, runtime };
  executor.preloadModel(modelRequest);
  const needsTranscript = settings.lines === 'existing';
  const file = needsTranscript ? await loadCanvasTranscript(sourceCanvas, access) : undefined;
  const transcript = file && parseTranscript(file.xml, file.name);
  const transcriptWarnings =
    needsTranscript && !file ? ['This page has no ALTO or PAGE file, so Dubia found its lines itself.'] : [];

  const readAtResolution = async (pixels: number): Promise<PageJobResult> => {
    const { image, canvas, hasHigherResolution, warnings } = await loadPageImage(sourceCanvas, { ...access, pixels });
    const { id, width, height } = canvas;
    const minLineHeight = hasHigherResolution && pixels < HIGH_RESOLUTION_PIXELS ? MIN_LINE_HEIGHT : 0;
    const task = { image, canvas: { id, width, height }, settings, transcript, minLineHeight };
    stopwatch?.lap('fetching');
    const request = { ...modelRequest, task, needsDebugReport: Boolean(debugReportPath) };
    const { reading, seconds, html, imageHash } = await executor.readPage(request, priority, signal);
    if (debugReportPath && html) await writeDebugReport(debugReportPath, html);
    stopwatch?.add(seconds);
    stopwatch?.lap();
    if (needsHigherResolution(task, reading.lineHeight)) return readAtResolution(HIGH_RESOLUTION_PIXELS);
    return {
      reading,
      model,
      canvas,
      imageHash,
      image: { width: image.width, height: image.height },
      warnings: [...transcriptWarnings, ...warnings],
    };
  };
  return readAtResolution(DEFAULT_PAGE_PIXELS);
}

async function writeDebugReport(path: string, html: string): Promise<void> {
  try {
    await writeFileAtomically(path, html, { flush: false });
  } catch (error) {
    throw new Fault('system', `--snapshots: ${path} cannot be written (${getErrorMessage(error)}).`);
  }
}
