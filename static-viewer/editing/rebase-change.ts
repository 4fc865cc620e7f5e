// Rewrites a change that the server refused as stale, so that it applies to the page as it is now.
import { type Box, computeIntersectionArea, computeIou, getArea } from '../../src/geometry/box.ts';
import { maxBy } from '../../src/util/numbers.ts';
import { type Change, type ChangeRequest, joinTexts, type Snapshot } from './change.ts';

/** The fraction of the smaller box that two boxes must share to stand for the same writing. */
const MIN_OVERLAP = 0.5;

export interface RebasedChange {
  /** They give the text that the user intended. */
  requests: ChangeRequest[];
  /** Set if the line no longer exists, so that the text needs a new one. */
  newLine?: { page: number; box: Box; text: string };
  /** Set if `requests` would overwrite something that the user has not seen. It describes that. */
  conflict?: string;
}

const isOverlapping = (a: Snapshot, b: Snapshot): boolean =>
  computeIntersectionArea(a.box, b.box) > MIN_OVERLAP * Math.min(getArea(a.box), getArea(b.box));

const toTarget = ({ id, revision }: Snapshot): Pick<ChangeRequest, 'annotation' | 'revision'> => ({
  annotation: id,
  revision,
});

/** @param pageItems The current regions, lines and words of the change's page, in reading order. */
export function rebaseChange(change: Change, pageItems: Snapshot[]): RebasedChange {
  const { target } = change;
  const isWord = target.textGranularity === 'word';
  const granularity = isWord ? 'line' : target.textGranularity;
  const candidates = pageItems.filter((item) => item.textGranularity === granularity);
  const current =
    candidates.find(({ id }) => id === (isWord ? target.containedIn : target.id)) ??
    maxBy(
      candidates.filter((item) => isOverlapping(item, target)),
      (item) => computeIou(item.box, target.box),
    );
  if (!current) {
    if (!change.text || change.request.op === 'move') return { requests: [] };
    const newLine = { page: target.canvasNumber, box: target.box, text: change.text };
    return { requests: [], newLine, conflict: 'Its line has been deleted meanwhile.' };
  }
  if (!isWord) return rebaseContainerChange(change, current);
  return rebaseWordChange(
    change,
    pageItems.filter(({ containedIn }) => containedIn === current.id),
  );
}

function rebaseContainerChange({ request, target, text }: Change, current: Snapshot): RebasedChange {
  if (current.text === target.text || request.op === 'move')
    return { requests: [{ ...request, ...toTarget(current) }] };
  return {
    requests: [text ? { op: 'correct', ...toTarget(current), text } : { op: 'delete', ...toTarget(current) }],
    conflict: current.text === text ? undefined : `It now reads “${current.text}”.`,
  };
}

function rebaseWordChange(change: Change, currentWords: Snapshot[]): RebasedChange {
  const { request, target, replaced, lineWords } = change;
  const isReplaced = ({ id }: Snapshot): boolean => replaced.some((word) => word.id === id);
  const neighborIds = new Set(lineWords.filter((word) => !isReplaced(word)).map(({ id }) => id));
  const isRemoved = (old: Snapshot): boolean => !currentWords.some(({ id }) => id === old.id);
  // A neighbour is a successor only if a replaced word has been joined to it.
  const successors = currentWords.filter(
    (word) =>
      isReplaced(word) ||
      replaced.some((old) => isOverlapping(old, word) && (isRemoved(old) || !neighborIds.has(word.id))),
  );
  if (successors.length === 0) return rebaseOntoDeletedWord(change, currentWords);

  const isAbsorbed = (old: Snapshot): boolean =>
    successors.some((word) => word.id === old.id) ||
    (isRemoved(old) && successors.some((word) => isOverlapping(old, word)));
  const oldWords = lineWords.length > 0 ? lineWords.filter((word) => isReplaced(word) || isAbsorbed(word)) : replaced;
  const text = oldWords
    .flatMap((word) => (word.id === target.id ? change.text : isReplaced(word) ? [] : word.text))
    .join(' ')
    .trim();
  const [first, ...others] = successors;
  const { mark, expansion, partial } = request;
  const currentText = joinTexts(successors);
  const hasTextConflict = currentText !== joinTexts(oldWords) && currentText !== text;
  const conflicts = (['mark', 'expansion'] as const)
    .filter((field) => request[field] !== undefined || !text)
    .filter((field) => first[field] !== target[field] && first[field] !== (request[field] ?? undefined))
    .map((field) => (first[field] ? `Its ${field} is now “${first[field]}”.` : `Its ${field} has been removed.`));
  if (hasTextConflict) conflicts.unshift(`It now reads “${currentText}”.`);
  // Without `text`, a mark leaves the machine's reading unverified.
  const isMarkOnly = mark !== undefined && request.text === undefined && others.length === 0 && first.text === text;
  const firstRequest: ChangeRequest = text
    ? { op: 'correct', ...toTarget(first), text: isMarkOnly ? undefined : text, mark, expansion, partial }
    : { op: 'delete', ...toTarget(first) };
  return {
    requests: [...others.map((word): ChangeRequest => ({ op: 'delete', ...toTarget(word) })), firstRequest],
    conflict: conflicts.join(' ') || undefined,
  };
}

/** Inserts the text beside the nearest word, which `partial` leaves in its review state. */
function rebaseOntoDeletedWord({ target, text }: Change, currentWords: Snapshot[]): RebasedChange {
  if (!text) return { requests: [] };
  const previous = currentWords.findLast(({ box }) => box.x < target.box.x);
  const neighbor = previous ?? currentWords[0];
  const insertion = previous ? `${neighbor.text} ${text}` : `${text} ${neighbor.text}`;
  return {
    requests: [{ op: 'correct', ...toTarget(neighbor), text: insertion, partial: true }],
    conflict: 'The word has been deleted meanwhile.',
  };
}
