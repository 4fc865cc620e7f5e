import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { CAN_EDIT, SHELL } from '../../api/client.ts';
import type { CanvasSummary } from '../../api/types.ts';
import { type Measure, useDocumentContext } from '../../document/document-context.ts';
import { Button, Notices, Select } from '../../widgets/controls.tsx';
import { Legend } from '../../widgets/Legend.tsx';
import { LineCard, RegionCard } from './LineCard.tsx';
import { RunMatrix } from './RunMatrix.tsx';
import { type DisplayMode, Transcription } from './Transcription.tsx';
import { WordCard } from './WordCard.tsx';

interface Props {
  warnings?: string[];
  setMeasure(measure: Measure): void;
  isDrawing: boolean;
  setIsDrawing(isDrawing: boolean): void;
}

export function TextPanel({ warnings = [], setMeasure, isDrawing, setIsDrawing }: Props): JSX.Element {
  const { canvases, selection, text, measure } = useDocumentContext();
  const [displayMode, setDisplayMode] = useState<DisplayMode>('words');
  const canvas = canvases[selection.page - 1];
  const lines = text.items?.filter((item) => item.runs) ?? [];
  const runs = Array.from(lines[0]?.runs ?? [], (_, run): [DisplayMode, string] => [run, `Run ${run + 1}`]);
  const selected = text.findById(selection.shortId);
  const AnnotationCard = selected && { word: WordCard, line: LineCard, block: RegionCard }[selected.textGranularity];
  return (
    <>
      <div class="toolbar">
        {SHELL.access !== 'static' && (
          <>
            <Select
              label="Show"
              value={displayMode}
              options={[['words', 'Words'], ['characters', 'Characters'], ...runs]}
              onChange={setDisplayMode}
            />
            <Select
              label="Colour by"
              value={measure}
              options={[
                ['confidence', 'Confidence'],
                ['agreement', 'Agreement'],
              ]}
              onChange={setMeasure}
            />
          </>
        )}
        {CAN_EDIT && (
          <Button
            aria-pressed={isDrawing}
            disabled={canvas?.status !== 'done'}
            onClick={() => setIsDrawing(!isDrawing)}
          >
            Draw a line
          </Button>
        )}
        <Legend measure={measure}>
          <li class="inserted" title="Each line is read several times. Each of these readings is a run.">
            a run adds text
          </li>
          <li class="reviewed">reviewed</li>
          <li class="unread-sample">ink not read</li>
        </Legend>
      </div>
      <div class="panel">
        <Notices texts={canvas?.warnings ?? (selection.page === 1 ? warnings : [])} />
        {!text.items && !text.error && <p class="empty">Loading…</p>}
        {text.items?.length === 0 && <p class="empty">{formatEmptyReason(canvas)}</p>}
        {typeof displayMode === 'number' && lines.length > 0 && (
          <RunMatrix lines={lines} caption="How alike the runs are on this page" />
        )}
        <Transcription displayMode={displayMode} />
      </div>
      {AnnotationCard && <AnnotationCard key={selected.id} item={selected} />}
    </>
  );
}

export function formatEmptyReason(canvas?: CanvasSummary): string {
  if (!canvas || !CAN_EDIT) return 'This page has no text.';
  return canvas.error ?? (canvas.status === 'done' ? 'No writing was found on this page.' : 'This page is being read…');
}
