import { Fault } from '../domain/errors.ts';
import { buildLinks } from '../domain/links.ts';
import type { Note } from '../domain/note.ts';
import { scaleBox } from '../geometry/box.ts';
import { parseRectangle } from '../iiif/parse/image-region.ts';
import { getResourceId, type JsonObject, toResources } from '../iiif/parse/json.ts';
import { getXywhFragment } from '../iiif/parse/selector.ts';
import { getPublishedCanvasId, getViewerCanvasSize } from '../iiif/serialize/manifest.ts';
import { findAnnotation } from '../store/annotations.ts';
import type { Store } from '../store/database.ts';
import { getSourceDocument } from '../store/documents.ts';
import { type DocumentScope, findNote, isNoteId } from '../store/notes.ts';

/** The page and box of the note's first target that is one of the document's canvases or annotations. */
export function resolveNoteLocation(store: Store, scope: DocumentScope, note: JsonObject): Note['location'] {
  const links = buildLinks(scope.base, scope.document.key);
  const { canvases } = getSourceDocument(store, scope.document.id);
  for (const target of toResources(note.target)) {
    const [url] = getResourceId(toResources(target.source)[0] ?? target).split('#');
    const memberLocation =
      url.startsWith(links.container) && findMemberLocation(store, scope, url.slice(links.container.length));
    if (memberLocation) return memberLocation;
    for (const [index, canvas] of canvases.entries()) {
      const page = index + 1;
      const isViewerCanvas = url === links.viewerCanvas(page);
      if (!isViewerCanvas && url !== canvas.id && url !== getPublishedCanvasId(canvas, page, links)) continue;
      const size = isViewerCanvas ? getViewerCanvasSize(canvas) : canvas;
      const box = parseRectangle(getXywhFragment(target) ?? '', size);
      return { page, box: box && canvas.width > 0 ? scaleBox(box, size, canvas) : box };
    }
  }
  return undefined;
}

function findMemberLocation(store: Store, scope: DocumentScope, id: string): Note['location'] {
  try {
    if (isNoteId(id)) return findNote(store, scope, id).location;
    const { page, box } = findAnnotation(store, scope.document, id);
    return { page, box };
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}
