// Line-by-line mode: the page's lines in reading order, with the current one open for editing.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Annotation, getShortId } from '../../api/types.ts';
import { useDocumentContext } from '../../document/document-context.ts';
import { Button } from '../../widgets/controls.tsx';
import { formatEmptyReason } from '../text/TextPanel.tsx';
import { isDoubtful, isUnreviewed, LineEditor } from './LineEditor.tsx';

export function LinesPanel(): JSX.Element {
  const { text, selection, select, canvases } = useDocumentContext();
  const { page } = selection;
  const lines = text.getChildren().flatMap(text.getChildren);
  const needsReview = (line: Annotation): boolean => text.getChildren(line).some(isUnreviewed);
  const remainingWords = lines.flatMap(text.getChildren).filter(isUnreviewed);
  const selected = text.findById(selection.shortId);
  const currentLine =
    lines.find(({ id }) => id === selected?.id || id === selected?.containedIn) ?? lines.find(needsReview);
  const currentIndex = currentLine ? lines.indexOf(currentLine) : -1;
  // Without a selection the current line is the first unreviewed one, so saving the last line wraps around.
  const selectLine = (line?: Annotation): void => select({ page, shortId: line && getShortId(line.id) });
  const moveBy = (step: number): void => lines[currentIndex + step] && selectLine(lines[currentIndex + step]);
  const isFinished = lines.length > 0 && remainingWords.length === 0;
  const hasUnreadInk = text.getChildren().some(({ body }) => !body.value);
  const nextPageButton = useRef<HTMLButtonElement>(null);
  useLayoutEffect(
    () => void (isFinished && !currentLine && nextPageButton.current?.focus()),
    [isFinished, currentIndex],
  );
  return (
    <>
      <div class="toolbar line-progress">
        <span role="status">
          {isFinished && <strong>This page is finished: every word has been reviewed.</strong>}
          {isFinished && hasUnreadInk && ' The ink in the purple boxes has no text.'}
          {remainingWords.length > 0 &&
            `Words left on this page: ${remainingWords.length}, of which ${remainingWords.filter(isDoubtful).length} are doubtful`}
        </span>
        {text.items && remainingWords.length === 0 && page < canvases.length && (
          <button ref={nextPageButton} type="button" class="primary" onClick={() => select({ page: page + 1 })}>
            Go to the next page
          </button>
        )}
      </div>
      <div class="panel">
        {!text.items && <p class="empty">Loading…</p>}
        {text.items && lines.length === 0 && <p class="empty">{formatEmptyReason(canvases[page - 1])}</p>}
        <ol class="line-list">
          {lines.map((line, index) => (
            <li key={line.id}>
              {line === currentLine ? (
                <LineEditor
                  line={line}
                  nextLine={lines[index + 1]}
                  onMove={moveBy}
                  onSaved={() => selectLine(lines[index + 1])}
                />
              ) : (
                <Button
                  class={`transcript ${needsReview(line) ? '' : 'reviewed'}`}
                  dir="auto"
                  tabIndex={-1}
                  onClick={() => selectLine(line)}
                >
                  {line.body.value}
                </Button>
              )}
            </li>
          ))}
        </ol>
      </div>
      <p class="muted keys card">
        <kbd>Enter</kbd> saves the whole line as reviewed · <kbd>Tab</kbd> selects the next doubtful word · <kbd>↓</kbd>{' '}
        <kbd>↑</kbd> change line · <kbd>Ctrl Z</kbd> undoes
      </p>
    </>
  );
}
