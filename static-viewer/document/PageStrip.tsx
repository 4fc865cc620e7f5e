import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatPercent } from '../../src/domain/confidence-bands.ts';
import { maxBy } from '../../src/util/numbers.ts';
import type { CanvasSummary } from '../api/types.ts';
import { getPageLabel, useDocumentContext } from './document-context.ts';

const MAX_BAR_COUNT = 120;

const getErrorRate = ({ status, estimatedErrorRate }: CanvasSummary): number =>
  status === 'failed' ? 1 : (estimatedErrorRate?.words ?? 0);

/** A bar for each page, whose height is its word error rate. In a long document, a bar is the maximum of several pages. */
export function PageStrip(): JSX.Element {
  const { canvases, selection, select } = useDocumentContext();
  const pagesPerBar = Math.ceil(canvases.length / MAX_BAR_COUNT);
  const current = Math.floor((selection.page - 1) / pagesPerBar);
  return useMemo(() => {
    const bars = Array.from({ length: Math.ceil(canvases.length / pagesPerBar) || 0 }, (_, i) =>
      maxBy(canvases.slice(i * pagesPerBar, (i + 1) * pagesPerBar), getErrorRate),
    );
    const maxErrorRate = Math.max(0.3, ...bars.map(getErrorRate));
    return (
      <nav class="strip" aria-label="Doubt by page">
        <small>Doubt by page</small>
        {bars.map((canvas, i) => {
          const state = canvas.estimatedErrorRate
            ? `about ${formatPercent(getErrorRate(canvas))} wrong`
            : canvas.status === 'done'
              ? 'no text'
              : canvas.status;
          const title = `${getPageLabel(canvases, canvas.number)}: ${state}`;
          return (
            <button
              key={canvas.number}
              type="button"
              class={canvas.status}
              title={title}
              aria-label={title}
              aria-current={i === current}
              tabIndex={i === current ? 0 : -1}
              onClick={() => select({ page: canvas.number })}
            >
              <span style={{ height: `${(100 * getErrorRate(canvas)) / maxErrorRate}%` }} />
            </button>
          );
        })}
      </nav>
    );
  }, [canvases, current]);
}
