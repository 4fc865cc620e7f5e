import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { CONFIDENCE_BANDS, formatPercent } from '../../../src/domain/confidence-bands.ts';
import { buildAnnotationsPath, DOCUMENT_API } from '../../api/client.ts';
import { useApiQuery } from '../../api/queries.ts';
import type { DocumentStatistics } from '../../api/types.ts';
import { useDocumentContext } from '../../document/document-context.ts';
import { Select } from '../../widgets/controls.tsx';
import { WordReviewer } from './WordReviewer.tsx';

type Order = 'priority' | 'doubt' | 'reading' | 'audit';

const ORDERS: [Order, string][] = [
  ['priority', 'Main text first'],
  ['doubt', 'Most doubtful first'],
  ['reading', 'In reading order'],
  ['audit', 'Audit: unflagged words at random'],
];
const THRESHOLDS = [0.5, 0.65, 0.8, 0.9, 0.95, 1].map((threshold): [number, string] => [
  threshold,
  formatPercent(threshold),
]);

/** A shorter word is mostly a stray mark or punctuation, whose correction changes little text. */
const MIN_PRIORITY_WORD_LENGTH = 3;

/** Confidence is rounded to 0.001, and `maxConfidence` is inclusive. */
const toMaxConfidence = (threshold: number): string => (threshold - 0.001).toFixed(3);

/** The queries whose results, one after the other, form the queue. */
function buildQueueFilters(order: Order, threshold: number): Record<string, string | number>[] {
  const doubtful = { sort: 'confidence', maxConfidence: toMaxConfidence(CONFIDENCE_BANDS[0].floor) };
  return {
    priority: [
      { ...doubtful, regionType: 'main', minLength: MIN_PRIORITY_WORD_LENGTH },
      { ...doubtful, regionType: 'main' },
      { sort: 'confidence' },
    ],
    doubt: [{ sort: 'confidence' }],
    reading: [{ sort: 'order', maxConfidence: toMaxConfidence(threshold) }],
    audit: [{ sort: 'random', minConfidence: CONFIDENCE_BANDS[0].floor }],
  }[order];
}

export function ReviewPanel(): JSX.Element {
  const loaded = useDocumentContext().canvases.length > 0;
  const [order, setOrder] = useState<Order>('priority');
  const [threshold, setThreshold] = useState<number>(CONFIDENCE_BANDS[0].floor);
  const paths = buildQueueFilters(order, threshold).map((filter) =>
    buildAnnotationsPath({ review: 'unreviewed', limit: 40, ...filter }),
  );
  return (
    <>
      <div class="toolbar">
        <Select label="Order" value={order} options={ORDERS} onChange={setOrder} />
        {order === 'reading' && <Select label="Below" value={threshold} options={THRESHOLDS} onChange={setThreshold} />}
      </div>
      <div class="panel">
        {loaded && <WordReviewer key={paths.join()} paths={paths} audit={order === 'audit'} />}
        <ReviewStatistics />
      </div>
    </>
  );
}

function ReviewStatistics(): JSX.Element | null {
  const { data } = useApiQuery<DocumentStatistics>(`${DOCUMENT_API}/statistics`);
  if (!data) return null;
  const { words, review, remainingErrors, audit } = data;
  const formatCount = (number: number): string => Math.round(number).toLocaleString('en');
  const formatRate = (number: number): string => `${(100 * number).toFixed(1)}%`;
  return (
    <dl class="statistics">
      <div>
        <dt>Errors that probably remain</dt>
        <dd>{formatCount(remainingErrors)}</dd>
      </div>
      <div>
        <dt>Words reviewed, of {formatCount(words)}</dt>
        <dd>{formatCount(review.confirmed + review.corrected)}</dd>
      </div>
      <div>
        <dt>
          {audit.interval
            ? `Unflagged words that were wrong: ${audit.wrong} of ${audit.checked}. 95% interval ${audit.interval.map(formatRate).join(' to ')}`
            : 'An audit measures how many unflagged words are wrong'}
        </dt>
        <dd>{audit.interval ? formatRate(audit.wrong / audit.checked) : '–'}</dd>
      </div>
    </dl>
  );
}
