import type { JSX } from 'preact';
import { MARKS, type Mark } from '../../../src/domain/annotation.ts';
import { CAN_EDIT } from '../../api/client.ts';
import { type Annotation, getShortId } from '../../api/types.ts';
import { useDocumentContext } from '../../document/document-context.ts';
import { type Change, createChange, createPickChange, toChangeBase } from '../../editing/change.ts';
import { DraftForm } from '../../editing/DraftForm.tsx';
import { useDraft } from '../../editing/use-draft.ts';
import { Button, Form, Select } from '../../widgets/controls.tsx';
import { ReadingList } from '../../widgets/ReadingList.tsx';
import { AnnotationCard } from './AnnotationCard.tsx';

export function WordCard({ item }: { item: Annotation }): JSX.Element {
  const { editor, text } = useDocumentContext();
  const lineWords = text.getChildren(text.findById(getShortId(item.containedIn ?? '')));
  const base = toChangeBase(item, lineWords);
  const draft = useDraft(base);
  const save = (change: Change): void => editor.saveChanges([change]);
  const marks = MARKS.map((mark): [Mark, string] => [mark, mark]);
  return (
    <AnnotationCard item={item} title="Word">
      <ReadingList
        word={item}
        readings={item.readings ?? []}
        onPick={CAN_EDIT ? (reading) => draft.submitPick(createPickChange(base, reading)) : undefined}
      />
      {CAN_EDIT ? (
        <>
          <DraftForm draft={draft} label="The word; a space splits it" />
          <div class="row wrap">
            <Select
              label="Mark"
              value={item.mark ?? ''}
              options={[['', 'none'], ...marks]}
              onChange={(mark) => draft.submitMark(mark || null)}
            />
            <Form class="choice" onSubmit={() => draft.isDirty && draft.submit()}>
              <input
                type="text"
                class="transcript"
                aria-label="Expansion"
                placeholder="Expansion ↵"
                value={draft.expansion}
                onInput={(event) => draft.update({ expansion: event.currentTarget.value })}
                onKeyDown={draft.handleKeyDown}
              />
            </Form>
            <Button
              disabled={lineWords.at(-1) === item || draft.isDirty}
              onClick={() => save(createChange(base, 'join'))}
            >
              Join with next
            </Button>
            <Button onClick={() => save(createChange(base, 'delete'))}>Delete word</Button>
          </div>
        </>
      ) : (
        item.expansion && <p class="transcript">It stands for “{item.expansion}”.</p>
      )}
    </AnnotationCard>
  );
}
