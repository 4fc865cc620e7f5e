import type { JSX } from 'preact';
import { CAN_EDIT } from '../../api/client.ts';
import { type Annotation, getShortId } from '../../api/types.ts';
import { useDocumentContext } from '../../document/document-context.ts';
import { createChange, toChangeBase } from '../../editing/change.ts';
import { DraftForm } from '../../editing/DraftForm.tsx';
import { useDraft } from '../../editing/use-draft.ts';
import { Button } from '../../widgets/controls.tsx';
import { AnnotationCard } from './AnnotationCard.tsx';
import { RunMatrix } from './RunMatrix.tsx';
import { Run } from './Transcription.tsx';

export function LineCard({ item }: { item: Annotation }): JSX.Element {
  const { editor, text } = useDocumentContext();
  const draft = useDraft(toChangeBase(item));
  const region = text.findById(getShortId(item.containedIn ?? '')) as Annotation;
  return (
    <AnnotationCard item={item} title="Line">
      {CAN_EDIT && (
        <>
          <DraftForm draft={draft} label="The line" />
          <div class="row wrap">
            <MoveButtons item={item} siblings={text.getChildren().flatMap(text.getChildren)} noun="Line" />
            <MoveButtons item={region} siblings={text.getChildren()} noun="Region" />
            <Button onClick={() => editor.saveChanges([createChange(toChangeBase(item), 'delete')])}>
              Delete line
            </Button>
          </div>
        </>
      )}
      {item.runs && (
        <details>
          <summary>
            The runs <small>(each read the line anew, from a slightly different image)</small>
          </summary>
          <ol class="transcript">
            {item.runs.map((_, run) => (
              <li key={run}>
                <Run line={item} run={run} />
              </li>
            ))}
          </ol>
          <RunMatrix lines={[item]} caption="How alike they are" />
        </details>
      )}
    </AnnotationCard>
  );
}

export function RegionCard({ item }: { item: Annotation }): JSX.Element {
  const { editor } = useDocumentContext();
  const draft = useDraft(toChangeBase(item));
  return (
    <AnnotationCard item={item} title="Region">
      {CAN_EDIT && !item.body.value && (
        <>
          <DraftForm
            draft={{ ...draft, submitLabel: 'Add as a line' }}
            label="Its text"
            onSubmit={() => draft.text.trim() && draft.submit()}
          />
          <div class="row">
            <span class="muted">A purple box marks ink that was not read. Type its text, or draw a line over it.</span>
            <Button onClick={() => editor.saveChanges([createChange(toChangeBase(item), 'delete')])}>
              Delete region
            </Button>
          </div>
        </>
      )}
    </AnnotationCard>
  );
}

/** The first or last line of a region moves into the adjacent region. */
function MoveButtons({
  item,
  siblings,
  noun,
}: {
  item: Annotation;
  siblings: Annotation[];
  noun: string;
}): JSX.Element {
  const { editor } = useDocumentContext();
  const renderMoveButton = (step: -1 | 1): JSX.Element => {
    const other = siblings[siblings.indexOf(item) + step];
    const [forwardSide, backwardSide] = step < 0 ? (['before', 'after'] as const) : (['after', 'before'] as const);
    const side = other?.containedIn === item.containedIn ? forwardSide : backwardSide;
    return (
      <Button
        aria-label={`Move ${noun.toLowerCase()} ${step < 0 ? 'up' : 'down'}`}
        disabled={!other}
        onClick={() => editor.saveChanges([createChange(toChangeBase(item), 'move', { side, to: other.id })])}
      >
        {noun} {step < 0 ? '↑' : '↓'}
      </Button>
    );
  };
  return (
    <>
      {renderMoveButton(-1)}
      {renderMoveButton(1)}
    </>
  );
}
