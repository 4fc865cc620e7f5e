import { readdir } from 'node:fs/promises';
import { describe, expect, it } from 'vitest';
import { getArea } from '../../../src/geometry/box.ts';
import {
  buildCanvas3,
  buildManifest3,
  respondWith,
  respondWithBotChallenge,
  respondWithRedirect,
} from '../../support/mock-iiif-server.ts';
import {
  BMP_HEADER,
  CLOCKWISE,
  createChart,
  createChartJpeg,
  createDirectoryWithFiles,
  createIiifFixture,
  MIRRORED,
  readChartCells,
  UPRIGHT,
  WHITE,
} from '../support.ts';

const SIZE = { width: 300, height: 450 };
const JPEG = await createChartJpeg(300, 450);
const buildImageBody = (id: string, properties: object = {}) => ({ id, type: 'Image', ...properties });

describe('a plain image', () => {
  it('is detected by its bytes, downscaled to the budget and never stretched to the canvas', async () => {
    const { server, loadCanvas } = await createIiifFixture();
    const url = server.addFile('/a.jpg', await createChart(300, 450).png().toBuffer(), {
      'content-type': 'text/html',
    });
    const canvas = buildCanvas3(
      'c',
      { width: 1000, height: 1000 },
      buildImageBody(url, { format: 'image/tiff', width: 9, height: 9 }),
    );
    const small = await loadCanvas(canvas, 15_000);
    expect(small).toMatchObject({ image: { width: 100, height: 150 }, hasHigherResolution: true, warnings: [] });
    expect(small.canvas).toMatchObject({ width: 1000, height: 1000, images: [SIZE] });
    expect(readChartCells(small.image)).toEqual(UPRIGHT);
    expect(await loadCanvas(canvas)).toMatchObject({
      image: SIZE,
      hasHigherResolution: false,
      warnings: [expect.stringContaining('small')],
    });
  });

  it('gives its size to a canvas that has none', async () => {
    const { server, loadCanvas } = await createIiifFixture();
    expect((await loadCanvas(buildCanvas3('c', {}, buildImageBody(server.addFile('/a', JPEG))))).canvas).toMatchObject(
      SIZE,
    );
  });

  it('is fetched again if it is truncated, and cached only when complete', async () => {
    const cacheDirectory = await createDirectoryWithFiles();
    const { server, loadCanvas } = await createIiifFixture({ cacheDirectory });
    const canvas = buildCanvas3('c', SIZE, buildImageBody(server.addFile('/a.jpg', JPEG)));
    server.injectFault('/a.jpg', respondWith(200, JPEG.subarray(0, JPEG.length * 0.7)), 5);
    await expect(loadCanvas(canvas)).rejects.toThrow(/truncated/);
    expect(await readdir(cacheDirectory)).toEqual([]);
    expect(readChartCells((await loadCanvas(canvas)).image)).toEqual(UPRIGHT);
    await loadCanvas(canvas);
    expect(server.getRequestedPaths('/a.jpg')).toHaveLength(6);
  });

  it('is rotated by EXIF unless only the unrotated image fits the canvas', async () => {
    const { server, loadCanvas } = await createIiifFixture();
    const body = buildImageBody(
      server.addFile('/a', await createChart(300, 450).withMetadata({ orientation: 6 }).jpeg().toBuffer()),
    );
    const rotated = await loadCanvas(buildCanvas3('c', { width: 450, height: 300 }, body));
    const unrotated = await loadCanvas(buildCanvas3('c', SIZE, body));
    expect([readChartCells(rotated.image), readChartCells(unrotated.image)]).toEqual([CLOCKWISE, UPRIGHT]);
    expect([rotated, unrotated].map(({ canvas }) => canvas.images[0].unviewable)).toEqual([undefined, true]);
  });

  it.each([
    [respondWith(200, BMP_HEADER), /format BMP is not supported/],
    [respondWith(401), /restricted/],
    [respondWithBotChallenge(403), /restricted/],
    [respondWithBotChallenge(200), /bot check/],
  ])('fails with its reason, at the first attempt (%#)', async (handler, reason) => {
    const { server, loadCanvas } = await createIiifFixture();
    server.injectFault('/a.jpg', handler);
    await expect(loadCanvas(buildCanvas3('c', SIZE, buildImageBody(server.getUrl('/a.jpg'))))).rejects.toThrow(reason);
    expect(server.getRequestedPaths('/a.jpg')).toHaveLength(1);
  });

  it('is marked as degraded if a redirect leads to a smaller copy, which is not cached', async () => {
    const { server, loadCanvas } = await createIiifFixture({ cacheDirectory: await createDirectoryWithFiles() });
    const canvas = buildCanvas3('c', SIZE, buildImageBody(server.addFile('/a.jpg', JPEG), SIZE));
    server.injectFault('/a.jpg', respondWithRedirect(server.addFile('/blurred.jpg', await createChartJpeg(60, 90))), 1);
    expect((await loadCanvas(canvas)).warnings.join()).toMatch(/degraded/);
    expect((await loadCanvas(canvas)).image).toMatchObject(SIZE);
  });
});

describe.each(['plain', 'level 0', 'level 2'])('a canvas made from a %s image', (kind) => {
  async function createSource() {
    const fixture = await createIiifFixture();
    const source =
      kind === 'plain'
        ? buildImageBody(fixture.server.addFile('/a.jpg', JPEG), SIZE)
        : await fixture.server.addImageService('/a', JPEG, { level: kind === 'level 0' ? 0 : 2 });
    const selectPart = (selector: object) => ({
      type: 'SpecificResource',
      source,
      selector: { type: 'ImageApiSelector', ...selector },
    });
    return { ...fixture, source, selectPart };
  }

  it('is rotated and mirrored', async () => {
    const { loadCanvas, selectPart } = await createSource();
    const rotated = await loadCanvas(buildCanvas3('c', {}, selectPart({ rotation: 90 })));
    expect([rotated.canvas.width, rotated.image.width, readChartCells(rotated.image)]).toEqual([450, 450, CLOCKWISE]);
    expect(readChartCells((await loadCanvas(buildCanvas3('c', SIZE, selectPart({ rotation: '!0' })))).image)).toEqual(
      MIRRORED,
    );
  });

  it('is cropped before it is rotated', async () => {
    const { loadCanvas, selectPart } = await createSource();
    const { image } = await loadCanvas(
      buildCanvas3('c', { width: 150, height: 300 }, selectPart({ region: '0,150,300,150', rotation: '90' })),
    );
    expect([image.width, image.height, readChartCells(image)]).toEqual([150, 300, [3, 3, 3, 4, 4, 4, 5, 5, 5]]);
  });

  it('is composed on white, later images on top, at the finest one’s scale', async () => {
    const { loadCanvas, selectPart } = await createSource();
    const canvas = buildCanvas3(
      'c',
      { width: 30, height: 45 },
      { body: selectPart({ region: 'pct:0,0,100,66.67' }), target: 'c#xywh=0,0,30,30' },
      { body: selectPart({ region: '200,300,100,150' }), target: 'c#xywh=10,15,10,15' },
      // Two thirds of this one lie beyond the left edge.
      { body: selectPart({ region: '0,300,300,150' }), target: 'c#xywh=-20,30,30,15' },
    );
    const { image } = await loadCanvas(canvas);
    expect(image).toMatchObject(SIZE);
    expect(readChartCells(image)).toEqual([0, 1, 2, 3, 8, 5, 8, WHITE, WHITE]);
    const small = await loadCanvas(canvas, 20_000);
    expect([getArea(small.image) <= 20_000, small.hasHigherResolution, readChartCells(small.image)]).toEqual([
      true,
      true,
      readChartCells(image),
    ]);
  });
});

it('crops a small copy in the declared coordinates, also from the stored canvas', async () => {
  const { server, openJson, loadPage } = await createIiifFixture();
  const body = buildImageBody(`${server.addFile('/a.jpg', JPEG)}#xywh=2000,3000,1000,1500`, {
    width: 3000,
    height: 4500,
  });
  const document = await openJson(buildManifest3([buildCanvas3('c', SIZE, body)]));
  const { canvas } = await loadPage(document);
  expect(readChartCells((await loadPage({ ...document, canvases: [canvas] })).image)).toEqual(Array(9).fill(8));
});

it('gives a scroll the pixel budget of each page that its length holds', async () => {
  const { open, loadPage } = await createIiifFixture();
  const document = await open(await createDirectoryWithFiles({ 'a.jpg': await createChartJpeg(500, 5000) }));
  expect((await loadPage(document, 0, 250 * 625)).image).toMatchObject({ width: 250, height: 2500 });
});
