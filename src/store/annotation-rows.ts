// Converts the published regions of a page to rows of the `annotations` table.
import type { AnnotationAttributes } from '../domain/annotation.ts';
import { getLineText } from '../domain/reading.ts';
import { computeReviewState, type ElementRef, isReviewed, type Line, type Region } from '../editing/page-elements.ts';
import { getBaselineRotation } from '../geometry/rotation.ts';
import { countExpectedErrors, estimateErrorRate } from '../recognition/confidence/error-estimate.ts';
import { hashString } from '../util/random.ts';
import { LINE_POSITION_STRIDE } from './annotation-ids.ts';
import type { annotations } from './schema.ts';

export type AnnotationRow = typeof annotations.$inferSelect;
export type AnnotationRowContent = Omit<AnnotationRow, 'document' | 'canvas' | 'modified'>;

type TextColumns = Pick<AnnotationRow, 'text' | 'confidence' | 'review' | 'particulars'>;
type RowValues = TextColumns &
  Pick<AnnotationRow, 'position' | 'granularity' | 'flags'> &
  Partial<Pick<AnnotationRow, 'parent' | 'agreement' | 'readLine' | 'readWord'>>;

/** In reading order. The row hashes include `readingId`, because an annotation also shows its reading's model. */
export function buildAnnotationRows(regions: Region[], readingId: number): AnnotationRowContent[] {
  const rows: AnnotationRowContent[] = [];
  const addRow = ({ id, box: { x, y, width, height } }: ElementRef, values: RowValues, editId = 0): void => {
    const {
      text,
      confidence,
      flags,
      review,
      parent = null,
      agreement = null,
      readLine = null,
      readWord = null,
    } = values;
    const hashInput = [
      readingId,
      editId,
      text,
      confidence,
      flags,
      review,
      parent,
      x,
      y,
      width,
      height,
      readLine,
      readWord,
    ];
    rows.push({
      ...values,
      id,
      x,
      y,
      width,
      height,
      parent,
      agreement,
      readLine,
      readWord,
      hash: hashString(hashInput.join()),
    });
  };
  const getNextPosition = (): number =>
    LINE_POSITION_STRIDE * (Math.floor((rows.at(-1)?.position ?? 0) / LINE_POSITION_STRIDE) + 1);

  for (const region of regions) {
    const regionText = summarizeLines(region.lines, { regionType: region.type });
    addRow(region, { position: getNextPosition(), granularity: 'block', flags: region.flags, ...regionText });
    for (const line of region.lines) {
      const position = getNextPosition();
      const { baseline, outline, edit: lineEdit } = line;
      const turn = getBaselineRotation(baseline) || undefined;
      // An unedited line takes its shape from its `read_lines` row.
      const shape = lineEdit || line.machine === undefined ? { baseline, outline } : {};
      const lineText = summarizeLines([line], { ...shape, turn, reviewer: lineEdit?.author });
      const lineSource = { parent: region.id, readLine: line.machine };
      addRow(line, { position, granularity: 'line', flags: line.flags, ...lineText, ...lineSource }, lineEdit?.id);
      for (const [index, word] of line.words.entries()) {
        const { text, confidence, agreement, flags, review, machine, mark, expansion, edit } = word;
        const reviewer = isReviewed(word) ? edit?.author : undefined;
        const particulars = edit || turn ? { reviewer, mark, expansion, turn } : null;
        const values = { text, confidence, agreement, flags, review, particulars };
        const source = { parent: line.id, readLine: machine?.line, readWord: machine?.word };
        addRow(word, { position: position + index + 1, granularity: 'word', ...values, ...source }, edit?.id);
      }
    }
  }
  return rows;
}

function summarizeLines(lines: Line[], attributes: AnnotationAttributes): TextColumns {
  const estimate = estimateErrorRate(countExpectedErrors(lines.flatMap((line) => line.words)));
  return {
    text: lines.map(getLineText).join('\n'),
    confidence: estimate?.confidence ?? 0,
    review: computeReviewState(lines),
    particulars: { ...attributes, characterErrorRate: estimate?.estimatedErrorRate.characters },
  };
}
