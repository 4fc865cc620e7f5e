import { Fragment, type JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { formatPercent, getConfidenceBand } from '../../src/domain/confidence-bands.ts';
import { getLineText, type PageReading, type WordReading } from '../../src/domain/reading.ts';
import type { Size } from '../../src/geometry/box.ts';
import { formatPageFlags } from '../../src/messages/page-warnings.ts';
import { countExpectedErrors, estimateErrorRate } from '../../src/recognition/confidence/error-estimate.ts';
import { Notices } from '../widgets/controls.tsx';
import { Legend } from '../widgets/Legend.tsx';

function useObjectUrl(blob: Blob): string {
  const url = useMemo(() => URL.createObjectURL(blob), [blob]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return url;
}

export function LocalPage({ file, size, reading }: { file: File; size: Size; reading: PageReading }): JSX.Element {
  const [selected, setSelected] = useState<WordReading>();
  const lines = reading.regions.flatMap((region) => region.lines);
  const words = lines.flatMap((line) => line.words);
  const image = useObjectUrl(file);
  const text = useObjectUrl(
    useMemo(
      () =>
        new Blob(
          lines.map((line) => `${getLineText(line)}\n`),
          { type: 'text/plain' },
        ),
      [reading],
    ),
  );
  const wordErrorRate = estimateErrorRate(countExpectedErrors(words))?.estimatedErrorRate.words;
  const alternatives =
    selected?.readings.filter(({ value }) => value && value !== selected.text).map(({ value }) => value) ?? [];
  return (
    <>
      <Notices texts={formatPageFlags(reading.flags)} />
      <div class="row summary">
        <p>
          {wordErrorRate === undefined
            ? 'No writing was found.'
            : `${words.length} words, of which about ${formatPercent(wordErrorRate)} are wrong. `}
          {selected && (
            <>
              <b class="transcript">{selected.text}</b> has a {formatPercent(selected.confidence)} chance to be right.
              {alternatives.length > 0 && (
                <>
                  {' '}
                  Or: <span class="transcript">{alternatives.join(' · ')}</span>
                </>
              )}
            </>
          )}
        </p>
        <a class="button" href={text} download={file.name.replace(/(\.\w+)?$/, '.txt')}>
          Save the text
        </a>
      </div>
      <Legend measure="confidence" />
      <div class="side-by-side">
        <svg
          viewBox={`0 0 ${size.width} ${size.height}`}
          role="img"
          aria-label="The page, with its doubtful words coloured"
        >
          <image href={image} {...size} preserveAspectRatio="none" />
          {words.map((word, i) => (
            <rect
              key={i}
              {...word.box}
              fill={getConfidenceBand(word.confidence).colour ?? 'none'}
              class={word === selected ? 'selected' : undefined}
            />
          ))}
        </svg>
        <div class="transcript">
          {lines.map((line, row) => (
            <p key={row} dir="auto">
              {line.words.map((word, i) => (
                <Fragment key={i}>
                  <button
                    type="button"
                    class={`word ${getConfidenceBand(word.confidence).name}`}
                    aria-current={word === selected || undefined}
                    onClick={() => setSelected(word)}
                  >
                    {word.text}
                  </button>{' '}
                </Fragment>
              ))}
            </p>
          ))}
        </div>
      </div>
    </>
  );
}
