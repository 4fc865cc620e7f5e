import { Fault } from '../../src/domain/errors.ts';
import { DEFAULT_PAGE_PIXELS } from '../../src/domain/limits.ts';
import { fitArea, type Size } from '../../src/geometry/box.ts';
import type { GreyImage } from '../../src/image/grey-image.ts';
import { normalizePolarity } from '../../src/image/polarity.ts';

/** Does with a canvas what src/image/decode.ts does with sharp. `size` is that of the upright original. */
export async function decodePage(file: File): Promise<{ image: GreyImage; size: Size }> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Fault(
      'input',
      `This browser cannot open ${file.name}. Give a JPEG, PNG or WebP image; the server also reads TIFF and PDF.`,
    );
  });
  const size = { width: bitmap.width, height: bitmap.height };
  const { width, height } = fitArea(size, DEFAULT_PAGE_PIXELS);
  const context = new OffscreenCanvas(width, height).getContext('2d', {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  context.fillStyle = 'white';
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  const { data } = context.getImageData(0, 0, width, height);
  const pixels = new Uint8Array(width * height);
  for (let i = 0; i < pixels.length; i++) pixels[i] = data[4 * i + 1];
  return { image: normalizePolarity({ width, height, pixels }), size };
}
