import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { computeIntersectionArea, getArea } from '../../../src/geometry/box.ts';
import { buildRequestUrl, planRequests } from '../../../src/iiif/image-client/request-plan.ts';
import { parseImageInfo } from '../../../src/iiif/parse/image-service.ts';
import type { JsonObject } from '../../../src/iiif/parse/json.ts';
import {
  buildCanvas3,
  buildManifest3,
  type RequestHandler,
  respondWith,
  respondWithBotChallenge,
  respondWithRedirect,
} from '../../support/mock-iiif-server.ts';
import { buildInfoJson, evaluateImageRequest, type ImageServiceConfig } from '../../support/mock-image-api.ts';
import { createChart, createChartJpeg, createIiifFixture, JPEG_2000, readChartCells, UPRIGHT } from '../support.ts';

const SIZE = { width: 601, height: 899 };
const JPEG = await createChartJpeg(SIZE.width, SIZE.height);
const SMALL = await createChartJpeg(100, 150);
const QUARTER = getArea(SIZE) / 4;
const TILES = [{ width: 256, scaleFactors: [1, 2, 4] }];
const SIZES = [
  { width: 75, height: 112 },
  { width: 301, height: 450 },
];

async function startService(config: Partial<ImageServiceConfig> = {}, path = '/a') {
  const fixture = await createIiifFixture();
  const body = await fixture.server.addImageService(path, JPEG, config);
  const loadChart = async (pixels?: number, painting: object = body) => {
    const page = await fixture.loadCanvas(buildCanvas3('c', SIZE, painting), pixels);
    expect(readChartCells(page.image)).toEqual(UPRIGHT);
    return page;
  };
  const getImageRequests = () =>
    fixture.server.getRequestedPaths('.jpg').map((request) => request.slice(path.length + 1));
  return { ...fixture, body, loadChart, getImageRequests };
}

describe('requests', () => {
  it.each<[Partial<ImageServiceConfig>, number | undefined, string]>([
    [{ version: 1 }, undefined, 'full/full/0/native.jpg'],
    [{ version: 2 }, undefined, 'full/full/0/default.jpg'],
    [{ version: 3 }, undefined, 'full/max/0/default.jpg'],
    [{ version: 2, level: 1 }, QUARTER, 'full/300,/0/default.jpg'],
    [{ version: 3, level: 1, maxWidth: 800 }, undefined, 'full/534,/0/default.jpg'],
    [{ version: 2, maxArea: 400_000 }, undefined, 'full/516,/0/default.jpg'],
    [{ version: 2, level: 0, sizes: SIZES }, QUARTER, 'full/301,/0/default.jpg'],
    [{ version: 3, level: 0, sizes: SIZES }, QUARTER, 'full/301,450/0/default.jpg'],
    [{ version: 3, level: 0 }, QUARTER, 'full/max/0/default.jpg'],
  ])('to %j for %d pixels are only %s', async (config, pixels, request) => {
    const { loadChart, getImageRequests } = await startService(config);
    const { image, hasHigherResolution } = await loadChart(pixels);
    expect(getImageRequests()).toEqual([request]);
    expect([getArea(image) <= (pixels ?? getArea(SIZE)), hasHigherResolution]).toEqual([true, Boolean(pixels)]);
  });

  it.each([2, 3] as const)('stitch tiles when the limit is too low to read (version %i)', async (version) => {
    const { loadChart, getImageRequests } = await startService({ version, level: 0, maxArea: 256 * 256, tiles: TILES });
    expect((await loadChart()).image).toMatchObject(SIZE);
    expect(getImageRequests()).toHaveLength(12);
    expect((await loadChart(QUARTER)).hasHigherResolution).toBe(true);
    expect(getImageRequests()).toHaveLength(16);
    expect(getImageRequests()).toContain(`512,512,89,387/45,${version === 3 ? 194 : ''}/0/default.jpg`);
  });

  it('are appended to an id as text, and prefer the service to a small or JPEG 2000 copy', async () => {
    const { server, body, loadChart } = await startService({}, '/iipsrv?IIIF=/a%2Fb.jp2');
    for (const ending of ['/', '/info.json']) {
      const service = [
        { profile: 'http://iiif.io/api/auth/1/login', id: 'login' },
        { ...body.service[0], id: body.service[0].id + ending },
      ];
      const { canvas } = await loadChart(undefined, {
        ...body,
        id: server.addFile('/copy', JPEG_2000),
        width: 9,
        height: 9,
        service,
      });
      expect(canvas.images[0]).toMatchObject({ ...SIZE, service: { info: SIZE } });
    }
    expect(server.getRequestedPaths('/copy')).toEqual([]);
  });

  it('budget a scroll by area', () => {
    const scroll = { x: 0, y: 0, width: 60_000, height: 2_000 };
    const info = parseImageInfo(buildInfoJson('s', { version: 2, level: 1, ...scroll }) as JsonObject, 's/info.json', {
      version: 2,
      level: 0,
    });
    const [plan] = planRequests(info, scroll, 6e6);
    expect(buildRequestUrl(info, plan, plan.parts[0])).toBe('s/full/13416,/0/default.jpg');
  });

  it('are all allowed, and cover the region once, for any service', async () => {
    const side = fc.integer({ min: 300, max: 9000 });
    const configs = fc.record(
      {
        version: fc.constantFrom(1, 2, 3),
        level: fc.constantFrom(0, 1, 2),
        width: side,
        height: side,
        maxWidth: fc.integer({ min: 700, max: 5000 }),
        maxArea: fc.integer({ min: 500_000, max: 9e6 }),
        tiles: fc.tuple(
          fc.record({ width: fc.integer({ min: 400, max: 700 }), scaleFactors: fc.constant<number[]>([1, 3, 8, 32]) }),
        ),
      },
      { requiredKeys: ['version', 'level', 'width', 'height', 'tiles'] },
    );
    const fraction = fc.constantFrom(0, 0, 0.13, 0.5);
    await fc.assert(
      fc.property(configs, fraction, fraction, fc.constantFrom(1e5, 6e6, 24e6), (generated, left, top, pixels) => {
        const config: ImageServiceConfig =
          generated.version === 1 ? { ...generated, maxWidth: undefined, maxArea: undefined } : generated;
        const info = parseImageInfo(buildInfoJson('s', config) as JsonObject, 's/info.json', { version: 2, level: 0 });
        const x = Math.round(left * config.width);
        const y = Math.round(top * config.height);
        const region = { x, y, width: config.width - x, height: config.height - y };
        const plans = planRequests(info, region, pixels);
        expect(plans[0].scale ** 2 * getArea(region)).toBeGreaterThan(0.63 * Math.min(pixels, getArea(region)));
        for (const plan of plans) {
          const requests = plan.parts.map((part) => buildRequestUrl(info, plan, part).slice(2));
          expect(requests.filter((request) => typeof evaluateImageRequest(config, request) === 'number')).toEqual([]);
          expect(plan.parts.reduce((total, { box }) => total + computeIntersectionArea(box, region), 0)).toBe(
            getArea(region),
          );
        }
      }),
    );
  });
});

describe('a faulty service', () => {
  it('is requested at the URL of its info.json, not at its declared id', async () => {
    const { server, loadChart, body } = await startService();
    server.addFile('/a/info.json', buildInfoJson('http://localhost/wrong', { version: 3, level: 2, ...SIZE }));
    server.injectFault('/old/info.json', respondWithRedirect('/a/info.json'));
    const { canvas, warnings } = await loadChart(QUARTER, {
      ...body,
      service: [{ ...body.service[0], id: server.getUrl('/old') }],
    });
    expect([canvas.images[0].unviewable, warnings]).toEqual([true, []]);
  });

  it('overrides the version that the manifest declares', async () => {
    const { loadChart, body, getImageRequests } = await startService({ version: 3 });
    await loadChart(undefined, { ...body, service: [{ ...body.service[0], type: 'ImageService1' }] });
    expect(getImageRequests()).toEqual(['full/max/0/default.jpg']);
  });

  it.each([
    [1, 'full/full/0/native.jpg'],
    [3, 'full/max/0/default.jpg'],
  ] as const)('that claims version 2 but is %i gets the alternate syntax', async (version, request) => {
    const { server, loadChart, getImageRequests } = await startService({ version });
    server.addFile('/a/info.json', buildInfoJson(server.getUrl('/a'), { version: 2, level: 2, ...SIZE }));
    await loadChart();
    expect(getImageRequests().at(-1)).toBe(request);
  });

  it('that stores its tiles as w,h gets that syntax from the second tile on', async () => {
    const { server, loadChart, getImageRequests } = await startService({
      version: 3,
      level: 0,
      tiles: TILES,
      maxWidth: 256,
    });
    server.addFile(
      '/a/info.json',
      buildInfoJson(server.getUrl('/a'), { version: 2, level: 0, ...SIZE, tiles: TILES, maxWidth: 256 }),
    );
    await loadChart();
    expect(getImageRequests()).toHaveLength(13);
  });

  it.each([400, 403, 404, 500])('that rejects a size with %i gives a listed size, or else tiles', async (status) => {
    const { server, loadChart, getImageRequests } = await startService({ sizes: SIZES, tiles: TILES });
    server.injectFault(/full\/(max|full|300,)/, respondWith(status));
    await loadChart(QUARTER);
    expect(getImageRequests().at(-1)).toBe('full/301,450/0/default.jpg');
    expect((await loadChart()).image).toMatchObject(SIZE);
  });

  it('that rejects the full size in HTML gives tiles, page after page', async () => {
    const { server, loadChart } = await startService({ tiles: [{ width: 512, scaleFactors: [1] }] });
    server.injectFault('/full/', respondWithBotChallenge(403));
    for (let page = 0; page < 3; page++) expect((await loadChart()).image).toMatchObject(SIZE);
  });

  it('that silently downscales is read in tiles, or at the size that it gave', async () => {
    const tiled = await startService({ tiles: TILES });
    tiled.server.injectFault('/full/', respondWith(200, SMALL));
    expect((await tiled.loadChart()).image).toMatchObject(SIZE);
    const untiled = await startService({ tiles: TILES });
    untiled.server.injectFault('.jpg', respondWith(200, SMALL));
    const page = await untiled.loadChart();
    expect(page).toMatchObject({ image: { width: 100 }, hasHigherResolution: false, canvas: SIZE });
    expect(page.warnings[0]).toMatch(/only 100 × 150 of 601 × 899/);
  });

  it('that lacks a tile fails the page, after a second attempt', async () => {
    const { server, loadChart } = await startService({ maxWidth: 256, tiles: TILES, sizes: SIZES });
    server.injectFault('/256,256,', respondWith(404), 1);
    await loadChart();
    server.injectFault('/256,256,', respondWith(404));
    await expect(loadChart()).rejects.toThrow(/A tile of the image is missing/);
  });

  it.each([respondWith(404), respondWith(500), respondWithBotChallenge(), respondWith(200, '{}')])(
    'without info.json falls back to the body’s URL (%#)',
    async (handler) => {
      const { server, loadChart, body } = await startService();
      server.injectFault('info.json', handler);
      const { canvas, warnings } = await loadChart(undefined, { ...body, id: server.addFile('/copy', JPEG) });
      expect([canvas.images[0].service?.failed, warnings[0]]).toEqual([
        true,
        expect.stringContaining('service failed'),
      ]);
      expect((await loadChart(undefined, { ...body, id: server.addFile('/small', SMALL) })).image).toMatchObject(SIZE);
    },
  );

  it('without info.json gets a request for a smaller size if the declared size exceeds the limit', async () => {
    const { server, loadChart, body, getImageRequests } = await startService();
    server.injectFault('info.json', respondWith(404));
    await loadChart(10_000, { ...body, width: 20_000, height: 20_000 });
    expect(getImageRequests()[0]).toBe('full/200,/0/default.jpg');
  });

  it('that redirects to a degraded copy is read with a warning', async () => {
    const { server, loadChart } = await startService();
    await server.addImageService('/degraded', SMALL);
    server.injectFault('/a/info.json', respondWithRedirect('/degraded/info.json'));
    const { canvas, warnings } = await loadChart();
    expect([canvas.width, canvas.images[0].service?.id, warnings[0]]).toEqual([
      601,
      server.getUrl('/a'),
      expect.stringContaining('degraded'),
    ]);
  });

  it.each([respondWith(401), respondWith(403), respondWithBotChallenge(403)])(
    'that restricts one page still serves the next (%#)',
    async (handler) => {
      const { server, openJson, loadPage, body } = await startService({ tiles: TILES, sizes: SIZES });
      const document = await openJson(
        buildManifest3([
          buildCanvas3('1', SIZE, body),
          buildCanvas3('2', SIZE, await server.addImageService('/b', JPEG)),
        ]),
      );
      server.injectFault(/^\/a\/.*jpg/, handler);
      await expect(loadPage(document, 0)).rejects.toMatchObject({
        kind: 'forbidden',
        message: expect.stringContaining('restricted'),
      });
      expect((await loadPage(document, 1)).image).toMatchObject(SIZE);
    },
  );
});

describe('a level 0 service with a size limit and nothing listed', () => {
  it.each([2, 3] as const)('is requested at full/max (version %i)', async (version) => {
    const { loadChart, getImageRequests } = await startService({ version, level: 0, maxWidth: 600 });
    expect((await loadChart()).image).toMatchObject({ height: 600 });
    expect(getImageRequests()).toEqual(['full/max/0/default.jpg']);
  });
});

describe('a truncated image', () => {
  const partialJpeg = JPEG.subarray(0, 0.7 * JPEG.length);
  const dropConnection: RequestHandler = (response) =>
    response.writeHead(200, { 'content-length': JPEG.length }).write(partialJpeg, () => response.socket?.end());

  it.each([respondWith(200, partialJpeg), dropConnection])(
    'is replaced by tiles after two attempts (%#)',
    async (handler) => {
      const { server, loadChart } = await startService({ tiles: TILES });
      server.injectFault('/full/', handler);
      expect((await loadChart()).image).toMatchObject(SIZE);
      expect(server.getRequestedPaths('/full/')).toHaveLength(2);
    },
  );

  it('is not replaced by a lower resolution', async () => {
    const { server, loadChart } = await startService({ level: 0, sizes: SIZES });
    server.injectFault('/full/max', respondWith(200, partialJpeg));
    await expect(loadChart()).rejects.toThrow(/truncated/);
  });
});

describe('a scaled copy that arrives on its side', () => {
  const createSidewaysJpeg = () => createChart(300, 449).rotate(90).jpeg().toBuffer();

  it('is replaced by another size', async () => {
    const { server, loadChart } = await startService();
    server.injectFault('/full/300,', respondWith(200, await createSidewaysJpeg()));
    expect((await loadChart(QUARTER)).image).toMatchObject({ width: 300 });
  });

  it('fails the page if every copy is rotated', async () => {
    const { server, loadChart } = await startService();
    server.injectFault('.jpg', respondWith(200, await createSidewaysJpeg()));
    await expect(loadChart(QUARTER)).rejects.toThrow(/449 × 300 pixels instead of 300 × 449/);
  });
});
