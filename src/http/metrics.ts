import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from '@prometheus-io/client';
import type { Handler, MiddlewareHandler } from 'hono';
import { routePath } from 'hono/route';
import type { Services } from '../services/index.ts';
import type { Logger } from '../util/logger.ts';

export interface Metrics {
  /** Times and logs each request by its route pattern, never by its path: a document's id is a secret. */
  middleware: MiddlewareHandler;
  /** Responds to a Prometheus scrape. */
  handler: Handler;
}

export function createMetrics({ workers }: Services, logger: Logger): Metrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const finishedPages = new Counter({
    name: 'dubia_pages_total',
    help: 'Pages that this process has finished',
    labelNames: ['outcome'],
    registers,
  });
  const stageSeconds = new Counter({
    name: 'dubia_stage_seconds_total',
    help: 'Time spent on pages, by stage',
    labelNames: ['stage'],
    registers,
  });
  const queueLength = new Gauge({
    name: 'dubia_queue_pages',
    help: 'Pages in the store that are queued or being read',
    labelNames: ['status'],
    registers,
  });
  const workerSlots = new Gauge({ name: 'dubia_worker_slots', help: 'Pages that can be read concurrently', registers });
  const requestSeconds = new Histogram({
    name: 'dubia_http_request_seconds',
    help: 'Time until the response starts',
    labelNames: ['method', 'route', 'status'],
    registers,
  });
  for (const outcome of ['read', 'failed']) finishedPages.inc({ outcome }, 0);
  workers.events.on('page', (_, { error, seconds = {} }) => {
    finishedPages.inc({ outcome: error ? 'failed' : 'read' });
    for (const [stage, duration] of Object.entries(seconds)) stageSeconds.inc({ stage }, duration);
  });
  return {
    async middleware(c, next) {
      const stopTimer = requestSeconds.startTimer();
      await next();
      const labels = { method: c.req.method, route: routePath(c, -1), status: c.res.status };
      logger.debug({ ...labels, seconds: stopTimer(labels) }, `${labels.method} ${labels.route} ${labels.status}`);
    },
    async handler(c) {
      for (const [status, count] of Object.entries(workers.getQueueLengths())) queueLength.set({ status }, count);
      workerSlots.set(workers.getSlotCount());
      return c.text(await registry.metrics(), 200, { 'content-type': registry.contentType });
    },
  };
}
