import type { ComponentChildren, JSX } from 'preact';
import { CONFIDENCE_BANDS, formatPercent } from '../../src/domain/confidence-bands.ts';
import type { Measure } from '../document/document-context.ts';

/** @param children Further list items. */
export function Legend({ measure, children }: { measure: Measure; children?: ComponentChildren }): JSX.Element {
  return (
    <ul class="legend" aria-label="Legend">
      <li class="muted">{measure === 'confidence' ? 'Chance of being right' : 'Runs that agree'}</li>
      {CONFIDENCE_BANDS.map(({ name, floor }, i) => (
        <li key={name} class={name}>
          {floor > 0 ? `${formatPercent(floor)}+` : `under ${formatPercent(CONFIDENCE_BANDS[i - 1].floor)}`}
        </li>
      ))}
      {children}
    </ul>
  );
}
