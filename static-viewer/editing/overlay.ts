// Shows the user's changes on annotations that were fetched before the server had applied them.
import type { Annotation } from '../api/types.ts';
import type { Change, Snapshot } from './change.ts';

export interface OverlayEntry {
  changes: Change[];
  /** By page, the `modified` time that the server gave the changes. Undefined while they are unsaved. */
  savedTimes?: Map<number, string>;
}

/** Returns the annotation with the changes applied, or undefined if they remove it. */
export type Overlay = (annotation: Annotation) => Annotation | undefined;

/** @param entries Oldest first. */
export function createOverlay(entries: OverlayEntry[]): Overlay {
  const replacements = entries.flatMap(({ changes, savedTimes }) =>
    changes
      .filter(({ request }) => request.op !== 'move')
      .flatMap((change) => change.replaced.map((snapshot) => ({ change, snapshot, savedTimes }))),
  );
  const replacementsById = Map.groupBy(replacements, ({ snapshot }) => snapshot.id);
  return (annotation) => {
    let result = annotation;
    for (const { change, snapshot, savedTimes } of replacementsById.get(annotation.id) ?? []) {
      if (savedTimes && includesChange(annotation, snapshot, savedTimes)) continue;
      if (!change.text || change.target.id !== annotation.id) return undefined;
      result = applyChange(result, change);
    }
    return result;
  };
}

const includesChange = (
  { modified, canvasNumber }: Annotation,
  base: Snapshot,
  savedTimes: Map<number, string>,
): boolean => modified > base.modified && modified >= (savedTimes.get(canvasNumber) ?? '');

function applyChange(annotation: Annotation, { request, text }: Change): Annotation {
  const mark = request.mark === undefined ? annotation.mark : (request.mark ?? undefined);
  const expansion = request.expansion === undefined ? annotation.expansion : (request.expansion ?? undefined);
  const isConfirmed = text === annotation.body.value && annotation.reviewState !== 'corrected';
  const reviewState = request.mark === 'illegible' ? 'illegible' : isConfirmed ? 'confirmed' : 'corrected';
  return {
    ...annotation,
    body: { ...annotation.body, value: text },
    mark,
    expansion,
    characters: undefined,
    reviewState: request.partial ? annotation.reviewState : reviewState,
  };
}

/** Applies `overlay` to a page's annotations, and keeps each line's text consistent with its words. */
export function applyOverlayToPage(items: Annotation[], overlay: Overlay): Annotation[] {
  const childrenById = Map.groupBy(items, ({ containedIn }) => containedIn);
  const applyToLine = (line: Annotation): Annotation[] => {
    const editedLine = overlay(line);
    if (!editedLine) return [];
    const words = childrenById.get(line.id) ?? [];
    // The words of a retyped line are unknown until the server has split and aligned it.
    if (editedLine !== line) return [editedLine];
    const editedWords = words.flatMap((word) => overlay(word) ?? []);
    const value = editedWords.map(({ body }) => body.value).join(' ');
    if (!value) return [];
    return [value === line.body.value ? line : { ...line, body: { ...line.body, value } }, ...editedWords];
  };
  return (childrenById.get(undefined) ?? [])
    .filter((region) => overlay(region))
    .flatMap((region) => [region, ...(childrenById.get(region.id) ?? []).flatMap(applyToLine)]);
}
