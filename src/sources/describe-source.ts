import type { SourceCanvas } from '../domain/source.ts';
import type { OpenedSource } from './open-source.ts';

interface CanvasDescription {
  id: string;
  label: string;
  width: number | null;
  height: number | null;
  image?: { url: string | null; service: string | null };
  skip?: string;
}

type SourceDescription = { label: string; warnings: string[] } & (
  | { members: { id: string; label: string }[] }
  | { canvases: CanvasDescription[] }
);

/** What `dubia inspect --json` prints. A size that the source does not give is null. */
export function describeSource(opened: OpenedSource): SourceDescription {
  const { label, warnings } = opened;
  if ('members' in opened) {
    return { label, members: opened.members.map((member) => ({ id: member.location, label: member.label })), warnings };
  }
  return { label, canvases: opened.canvases.map(describeCanvas), warnings };
}

function describeCanvas({ id, label, width, height, images: [image], skip }: SourceCanvas): CanvasDescription {
  return {
    id,
    label,
    width: width || null,
    height: height || null,
    ...(image && { image: { url: image.url || null, service: image.service?.id ?? null } }),
    ...(skip && { skip }),
  };
}
