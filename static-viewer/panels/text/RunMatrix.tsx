import type { JSX } from 'preact';
import { formatPercent } from '../../../src/domain/confidence-bands.ts';
import { sum } from '../../../src/util/numbers.ts';
import type { Annotation } from '../../api/types.ts';

/** The fraction of characters that each pair of runs has in common, over `lines`. */
export function RunMatrix({ lines, caption }: { lines: Annotation[]; caption: string }): JSX.Element {
  const runs = [...(lines[0].runs ?? []).keys()];
  const sumByLength = (getSimilarity: (line: Annotation) => number): number =>
    sum(lines.map((line) => line.body.value.length * getSimilarity(line)));
  return (
    <table class="matrix">
      <caption>{caption}</caption>
      <tbody>
        <tr>
          <th scope="col">Run</th>
          {runs.map((run) => (
            <th key={run} scope="col">
              {run + 1}
            </th>
          ))}
        </tr>
        {runs.map((a) => (
          <tr key={a}>
            <th scope="row">{a + 1}</th>
            {runs.map((b) => (
              <td key={b}>
                {a === b
                  ? '·'
                  : formatPercent(sumByLength((line) => line.runMatrix?.[a]?.[b] ?? 1) / sumByLength(() => 1))}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
