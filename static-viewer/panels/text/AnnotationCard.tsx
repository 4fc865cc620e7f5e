import type { ComponentChildren, JSX } from 'preact';
import { formatPercent } from '../../../src/domain/confidence-bands.ts';
import type { Flag } from '../../../src/domain/reading.ts';
import { CAN_EDIT } from '../../api/client.ts';
import type { Annotation } from '../../api/types.ts';
import { useDocumentContext } from '../../document/document-context.ts';
import { CropImage, getCropRegion } from '../../widgets/CropImage.tsx';
import { Button, Notices } from '../../widgets/controls.tsx';

export const FLAG_DESCRIPTIONS: Record<Flag, string> = {
  'mixed-script': 'It mixes letters of different alphabets.',
  'dropped-text': 'A run left out part of this line.',
  'repeated-text': 'A run repeated part of this line.',
  unread: 'This looks like writing, but was not read.',
  unfamiliar: 'This is unlike the writing that the model knows.',
  drawn: 'A person drew this line.',
  unplaced: 'A newer reading found no line under this correction.',
  uncalibrated: 'This reader has no calibration, so its confidence is only a ranking.',
  'surplus-text': 'The reader wrote text that fits no line here.',
};

function formatReviewStatus({
  reviewState,
  reviewer,
  machineText,
  confidence,
  agreement,
  textGranularity,
  body,
}: Annotation): string {
  if (!body.value) return '';
  if (reviewState === 'illegible')
    return `marked illegible${reviewer ? ` by ${reviewer}` : ''}; the text is unverified`;
  if (reviewState !== 'unreviewed') {
    return `${reviewState}${reviewer ? ` by ${reviewer}` : ''}${machineText && textGranularity === 'word' ? `; the machine read “${machineText}”` : ''}`;
  }
  if (textGranularity !== 'word') return `about ${formatPercent(confidence)} of its words are right`;
  return `${formatPercent(confidence)} likely to be right; ${formatPercent(agreement ?? 0)} of the runs agree`;
}

/** The common layout of the word, line and region cards. */
export function AnnotationCard({
  item,
  title,
  children,
}: {
  item: Annotation;
  title: string;
  children?: ComponentChildren;
}): JSX.Element {
  const { selection, select } = useDocumentContext();
  return (
    <section class="card" aria-label={`The selected ${title.toLowerCase()}`}>
      <div class="row">
        <h2>
          {title} <small>{formatReviewStatus(item)}</small>
        </h2>
        <Button class="flat" onClick={() => navigator.clipboard?.writeText(location.href)}>
          Copy link
        </Button>
        <Button class="flat" aria-label="Close" onClick={() => select({ page: selection.page })}>
          ✕
        </Button>
      </div>
      {CAN_EDIT && <CropImage region={getCropRegion([item])} alt={`The image of this ${title.toLowerCase()}`} />}
      <Notices texts={item.flags?.map((flag) => FLAG_DESCRIPTIONS[flag])} />
      {children}
    </section>
  );
}
