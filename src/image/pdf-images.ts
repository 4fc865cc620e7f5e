// Finds the raster images that a PDF page displays: in its content, in Form XObjects and in annotations.
import type { Size } from '../geometry/box.ts';
import { createHandle, type Pdfium, readOutputValues } from './pdfium.ts';

// From fpdf_edit.h and fpdf_annot.h.
const IMAGE_OBJECT = 3;
const FORM_OBJECT = 5;
const HIDDEN_FLAG = 1 << 1;
const NO_VIEW_FLAG = 1 << 5;

/** The linear part of a PDF transformation matrix. */
type Matrix = [a: number, b: number, c: number, d: number];

export interface PdfImage {
  /** The FPDF_PAGEOBJECT. */
  object: number;
  pixelSize: Size;
  /** The length in points of the image's horizontal and vertical edges on the page. */
  displayedSize: Size;
}

/**
 * Lists the images of a page, and removes from the loaded document the annotations that show none, so that highlights
 * and comments are not rendered over the writing. The objects are valid until `resources` is disposed.
 */
export function collectPageImages(pdfium: Pdfium, page: number, resources: DisposableStack): PdfImage[] {
  const objects = Array.from({ length: pdfium.FPDFPage_CountObjects(page) }, (_, index) =>
    pdfium.FPDFPage_GetObject(page, index),
  );
  const images = findImages(pdfium, objects, [1, 0, 0, 1]);
  for (let index = pdfium.FPDFPage_GetAnnotCount(page) - 1; index >= 0; index--) {
    const annotation = resources.use(createHandle(pdfium.FPDFPage_GetAnnot(page, index), pdfium.FPDFPage_CloseAnnot));
    const annotationImages = annotation.pointer ? findAnnotationImages(pdfium, annotation.pointer) : [];
    if (annotationImages.length === 0) pdfium.FPDFPage_RemoveAnnot(page, index);
    images.push(...annotationImages);
  }
  return images;
}

function findImages(pdfium: Pdfium, objects: number[], parentMatrix: Matrix): PdfImage[] {
  return objects.flatMap((object) => {
    const type = pdfium.FPDFPageObj_GetType(object);
    if (type !== IMAGE_OBJECT && type !== FORM_OBJECT) return [];
    const [a, b, c, d] = readOutputValues(pdfium, Float32Array, 6, (out) => pdfium.FPDFPageObj_GetMatrix(object, out));
    const matrix = multiplyMatrices([a, b, c, d], parentMatrix);
    if (type === FORM_OBJECT) {
      const children = Array.from({ length: pdfium.FPDFFormObj_CountObjects(object) }, (_, index) =>
        pdfium.FPDFFormObj_GetObject(object, index),
      );
      return findImages(pdfium, children, matrix);
    }
    const [width, height] = readOutputValues(pdfium, Uint32Array, 2, (out) =>
      pdfium.FPDFImageObj_GetImagePixelSize(object, out, out + 4),
    );
    const displayedSize = { width: Math.hypot(matrix[0], matrix[1]), height: Math.hypot(matrix[2], matrix[3]) };
    return [{ object, pixelSize: { width, height }, displayedSize }];
  });
}

/** An appearance stream is scaled to its annotation's rectangle. PDFium hides its BBox, so the objects' bounds stand in. */
function findAnnotationImages(pdfium: Pdfium, annotation: number): PdfImage[] {
  if (pdfium.FPDFAnnot_GetFlags(annotation) & (HIDDEN_FLAG | NO_VIEW_FLAG)) return [];
  const objects = Array.from({ length: pdfium.FPDFAnnot_GetObjectCount(annotation) }, (_, index) =>
    pdfium.FPDFAnnot_GetObject(annotation, index),
  );
  const bounds = objects.map((object) =>
    readOutputValues(pdfium, Float32Array, 4, (out) =>
      pdfium.FPDFPageObj_GetBounds(object, out, out + 4, out + 8, out + 12),
    ),
  );
  const rectangle = readOutputValues(pdfium, Float32Array, 4, (out) => pdfium.FPDFAnnot_GetRect(annotation, out));
  const computeScale = (axis: number): number => {
    const min = bounds.reduce((value, edges) => Math.min(value, edges[axis]), Infinity);
    const max = bounds.reduce((value, edges) => Math.max(value, edges[axis + 2]), -Infinity);
    return Math.abs(rectangle[axis + 2] - rectangle[axis]) / (max - min);
  };
  return findImages(pdfium, objects, [computeScale(0), 0, 0, computeScale(1)]);
}

const multiplyMatrices = (first: Matrix, second: Matrix): Matrix => [
  first[0] * second[0] + first[1] * second[2],
  first[0] * second[1] + first[1] * second[3],
  first[2] * second[0] + first[3] * second[2],
  first[2] * second[1] + first[3] * second[3],
];
