import { validateAuthoredPresentation3 } from '@iiif/parser/presentation-3/validator';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildLinks } from '../../../src/domain/links.ts';
import type { SourceDocument } from '../../../src/domain/source.ts';
import type { JsonObject } from '../../../src/iiif/parse/json.ts';
import { parseManifest } from '../../../src/iiif/parse/manifest.ts';
import {
  getPublishedCanvasId,
  getViewerCanvasSize,
  listImageOrigins,
  serializeManifest,
} from '../../../src/iiif/serialize/manifest.ts';
import { sanitizeHtml, sanitizeLabel } from '../../../src/iiif/serialize/sanitize.ts';
import { buildCanvas2, buildCanvas3, buildManifest2, buildManifest3 } from '../../support/mock-iiif-server.ts';
import { corruptedManifests } from '../corrupted-manifests.ts';

const ORIGIN = 'https://library.example';
const LINKS = buildLinks('http://dubia.example', 'doc');
const SIZE = { width: 600, height: 900 };
const IMAGE = { id: `${ORIGIN}/a.jpg`, type: 'Image', width: 1200, height: 1800 };

function buildDocument(manifest: object, location = `${ORIGIN}/manifest`): SourceDocument {
  const parsed = parseManifest(manifest as JsonObject, location.startsWith('/') ? `file://${location}` : location);
  return { location, label: 'A book', manifest: JSON.stringify(manifest), ...parsed };
}

function serializeFaces(document: SourceDocument, options = { isStatic: false }) {
  const [data, viewer] = (['data', 'viewer'] as const).map((face) =>
    JSON.parse(JSON.stringify(serializeManifest(document, LINKS, face, options))),
  );
  for (const manifest of [data, viewer]) {
    expect(validateAuthoredPresentation3(manifest).issues.filter(({ severity }) => severity === 'error')).toEqual([]);
  }
  return { data, viewer };
}

const getPaintings = (canvas: { items: { items: JsonObject[] }[] }): JsonObject[] => canvas.items[0].items;

describe('canvases', () => {
  it('keep the library’s id and size as data, and take the image’s size for viewers', () => {
    const { data, viewer } = serializeFaces(
      buildDocument(buildManifest3([buildCanvas3(`${ORIGIN}/1`, SIZE, IMAGE), buildCanvas3(`${ORIGIN}/2`, {})])),
    );
    expect(data.items[0]).toMatchObject({ id: `${ORIGIN}/1`, ...SIZE });
    expect(data.items[0].annotations).toEqual([{ id: LINKS.annotations(1), type: 'AnnotationPage' }]);
    expect(viewer.items[0]).toMatchObject({ id: LINKS.viewerCanvas(1), width: 1200, height: 1800 });
    expect(viewer.items[0].annotations).toEqual([{ id: LINKS.viewerAnnotations(1), type: 'AnnotationPage' }]);
    expect(getPaintings(viewer.items[0])).toMatchObject([{ body: IMAGE, target: LINKS.viewerCanvas(1) }]);
    expect([data, viewer].map(({ items }) => [items.length, items[1].annotations])).toEqual([
      [2, undefined],
      [2, undefined],
    ]);
  });

  it('get a repaired id where the library’s cannot be a target', () => {
    const ids = [
      'http://a.example/1%2F',
      `${ORIGIN}/f. [1]`,
      '//a.example/3',
      `${ORIGIN}/m#4`,
      'info:5',
      'http://a.example/1%2F',
    ];
    const document = buildDocument(buildManifest3(ids.map((id) => buildCanvas3(id, SIZE, IMAGE))));
    const published = [ids[0], `${ORIGIN}/f.%20%5B1%5D`, 'https://a.example/3', ...[4, 5, 6].map(LINKS.canvas)];
    expect(document.canvases.map((canvas, i) => getPublishedCanvasId(canvas, i + 1, LINKS))).toEqual(published);
    expect(serializeFaces(document).data.items.map(({ id }: JsonObject) => id)).toEqual(published);
  });

  it('name the service as info.json described it, and not at all if it failed', () => {
    const service = { '@id': 'https://images.example/a%2Fb/', profile: 'http://iiif.io/api/image/2/level1.json' };
    const document = buildDocument(
      buildManifest3([buildCanvas3(`${ORIGIN}/1`, SIZE, { ...IMAGE, width: 60, height: 90, service })]),
    );
    const [canvas] = document.canvases;
    const getService = () => (getPaintings(serializeFaces(document).viewer.items[0])[0].body as JsonObject).service;
    expect(getService()).toEqual([{ ...service, '@id': 'https://images.example/a%2Fb', '@type': 'ImageService2' }]);
    expect(getViewerCanvasSize(canvas)).toEqual(SIZE);
    const stored = canvas.images[0].service ?? expect.fail();
    stored.info = { base: stored.id, id: stored.id, version: 3, level: 2, ...SIZE, sizes: [], tiles: [] };
    expect(getService()).toEqual([{ id: 'https://images.example/a%2Fb', type: 'ImageService3', profile: 'level2' }]);
    stored.failed = true;
    expect(getService()).toBeUndefined();
  });

  it('stay composed as data, and are one picture of Dubia’s for viewers', () => {
    const body = {
      type: 'SpecificResource',
      source: IMAGE,
      selector: { type: 'ImageApiSelector', region: '0,0,10,10', rotation: '90' },
    };
    const detail = { body, target: `${ORIGIN}/1#xywh=5,5,10,10` };
    const { data, viewer } = serializeFaces(
      buildDocument(buildManifest3([buildCanvas3(`${ORIGIN}/1`, SIZE, IMAGE, detail)])),
    );
    expect(getPaintings(data.items[0])).toMatchObject([{ body: IMAGE }, detail]);
    expect(getPaintings(viewer.items[0])).toMatchObject([{ body: { width: 1200, service: [{ id: LINKS.image(1) }] } }]);
  });

  it('of local files come from Dubia, without a service in a static site, and show no path', () => {
    const canvas = { ...buildCanvas3('1', SIZE, { id: '1.jpg', type: 'Image' }), seeAlso: '1.xml', thumbnail: '1.jpg' };
    const document = buildDocument(buildManifest3([canvas], { logo: 'logo.png' }), '/private/manifest.json');
    const body = { id: `${LINKS.image(1)}/full/max/0/default.jpg`, type: 'Image', format: 'image/jpeg', ...SIZE };
    for (const manifest of Object.values(serializeFaces(document, { isStatic: true }))) {
      expect(getPaintings(manifest.items[0])[0].body).toEqual(body);
    }
    expect(JSON.stringify(serializeFaces(document))).not.toContain('private');
    expect(listImageOrigins(document, LINKS)).toEqual([]);
  });
});

describe('source properties', () => {
  it('are converted from Presentation 2 and sanitized', () => {
    const canvases = [buildCanvas2(`${ORIGIN}/1`, SIZE, IMAGE, { label: 'f. 1r', attribution: 'Photo: A. N. Other' })];
    const document = buildDocument(
      buildManifest2([], {
        sequences: [{ canvases, viewingDirection: 'right-to-left', viewingHint: 'paged' }],
        description: [{ '@value': 'Un livre', '@language': 'fr' }],
        attribution: '<p onclick="steal()">© <a href="javascript:steal()">Us</a><script>steal()</script></p>',
        license: [`${ORIGIN}/terms`, 'https://creativecommons.org/licenses/by/4.0/'],
        logo: 'https://logos.example/us.png',
        metadata: [{ label: 'Incipit', value: 'In princ<ipio>' }, { label: 'Empty' }, 'junk'],
      }),
    );
    const { data, viewer } = serializeFaces(document);
    for (const manifest of [data, viewer]) {
      expect(manifest).toMatchObject({
        summary: { fr: ['Un livre'] },
        requiredStatement: { value: { none: ['<p>© <a href>Us</a></p>'] } },
        rights: 'http://creativecommons.org/licenses/by/4.0/',
        provider: [{ logo: [{ id: 'https://logos.example/us.png' }] }],
        metadata: [{ value: { none: ['In princ&lt;ipio&gt;'] } }, { value: { none: [`${ORIGIN}/terms`] } }],
        viewingDirection: 'right-to-left',
        items: [{ label: { none: ['f. 1r'] }, requiredStatement: { value: { none: ['Photo: A. N. Other'] } } }],
      });
    }
    expect([data.behavior, viewer.behavior]).toEqual([['paged'], undefined]);
    expect(listImageOrigins(document, LINKS)).toEqual([ORIGIN, 'https://logos.example']);
  });

  it('include ranges, as a tree without cycles that points at each face’s canvases', () => {
    const structures = [
      {
        '@id': `${ORIGIN}/b`,
        label: 'B',
        within: `${ORIGIN}/top`,
        canvases: [`${ORIGIN}/1#xywh=1,2,3,4`, `${ORIGIN}/gone`],
      },
      { '@id': `${ORIGIN}/top`, label: 'Top', ranges: [`${ORIGIN}/a`] },
      { '@id': `${ORIGIN}/a`, label: 'A', canvases: [`${ORIGIN}/1`], ranges: [`${ORIGIN}/a`] },
    ];
    const { data, viewer } = serializeFaces(
      buildDocument(buildManifest2([buildCanvas2(`${ORIGIN}/1`, SIZE, IMAGE)], { structures })),
    );
    const buildExpectedTree = (id: string, box: string) => [
      {
        label: { none: ['Top'] },
        items: [
          { id: `${ORIGIN}/a`, items: [{ id }] },
          { id: `${ORIGIN}/b`, items: [{ id: `${id}#xywh=${box}` }] },
        ],
      },
    ];
    expect(data.structures).toMatchObject(buildExpectedTree(`${ORIGIN}/1`, '1,2,3,4'));
    expect(viewer.structures).toMatchObject(buildExpectedTree(LINKS.viewerCanvas(1), '2,4,6,8'));
  });

  it('include annotations, listed after Dubia’s', () => {
    const line = {
      motivation: 'sc:painting',
      resource: { chars: 'a<b', format: 'text/plain' },
      on: `${ORIGIN}/1#xywh=1,2,3,4`,
    };
    const selector = { '@type': 'oa:SvgSelector', value: '<svg onload="steal()"><path d="M0 0"/></svg>' };
    const note = { resource: { chars: '<img src=x onerror=steal()>Note' }, on: { full: `${ORIGIN}/1`, selector } };
    const otherContent = [`${ORIGIN}/list`, { resources: [line, note] }];
    const { data, viewer } = serializeFaces(
      buildDocument(buildManifest2([buildCanvas2(`${ORIGIN}/1`, SIZE, IMAGE, { otherContent })])),
    );
    expect(data.items[0].annotations).toMatchObject([
      { id: LINKS.annotations(1) },
      { id: `${ORIGIN}/list` },
      {
        items: [
          { motivation: 'supplementing', body: { value: 'a<b' }, target: line.on },
          { target: { selector: { value: expect.stringContaining('d="M0 0"') } } },
        ],
      },
    ]);
    expect(viewer.items[0].annotations[1].items[0]).toMatchObject({
      body: { value: 'a&lt;b' },
      target: `${LINKS.viewerCanvas(1)}#xywh=2,4,6,8`,
    });
    expect(JSON.stringify([data, viewer])).not.toContain('steal');
  });
});

describe('a republished manifest', () => {
  const canvasIds = [1, 2].map((page) => `${ORIGIN}/${page}`);
  const xRay = { id: 'https://x-ray.example/b.jpg', type: 'Image', width: 300, height: 450 };

  it.each([
    [
      3,
      buildManifest3(
        [
          { ...buildCanvas3(canvasIds[0], SIZE, IMAGE), behavior: ['non-paged', 'paged'] },
          { ...buildCanvas3(canvasIds[1], SIZE, IMAGE), behavior: ['facing-pages'] },
        ],
        { start: { id: canvasIds[1], type: 'Canvas' } },
      ),
    ],
    [
      2,
      buildManifest2([], {
        sequences: [
          {
            startCanvas: canvasIds[1],
            canvases: [
              buildCanvas2(canvasIds[0], SIZE, IMAGE, { viewingHint: 'non-paged' }),
              buildCanvas2(canvasIds[1], SIZE, IMAGE, { viewingHint: 'facing-pages' }),
            ],
          },
        ],
      }),
    ],
  ])('keeps the canvas behaviors and start of Presentation %i', (_, source) => {
    const { data, viewer } = serializeFaces(buildDocument(source));
    for (const { items } of [data, viewer]) {
      expect(items.map(({ behavior }: JsonObject) => behavior)).toEqual([['non-paged'], ['facing-pages']]);
    }
    expect(data.start).toEqual({ id: canvasIds[1], type: 'Canvas' });
    expect(viewer.start).toEqual({ id: LINKS.viewerCanvas(2), type: 'Canvas' });
  });

  it('omits a start that names no canvas', () => {
    const source = buildManifest3([buildCanvas3(canvasIds[0], SIZE, IMAGE)], { start: { id: `${ORIGIN}/missing` } });
    expect(serializeFaces(buildDocument(source)).data).not.toHaveProperty('start');
  });

  it.each([
    [
      3,
      {
        type: 'Choice',
        items: [
          { ...IMAGE, label: { none: ['Visible'] } },
          { ...xRay, label: { none: ['X-ray'] } },
        ],
      },
    ],
    [
      2,
      { '@type': 'oa:Choice', default: { ...IMAGE, label: 'Visible' }, item: ['rdf:nil', { ...xRay, label: 'X-ray' }] },
    ],
  ])('keeps every image of a Presentation %i Choice', (_, choice) => {
    const document = buildDocument(buildManifest3([buildCanvas3(canvasIds[0], SIZE, { body: choice })]));
    const items = [
      { ...IMAGE, label: { none: ['Visible'] } },
      { ...xRay, label: { none: ['X-ray'] } },
    ];
    for (const manifest of Object.values(serializeFaces(document))) {
      expect(getPaintings(manifest.items[0]).map(({ body }) => body)).toEqual([{ type: 'Choice', items }]);
    }
    expect(listImageOrigins(document, LINKS)).toEqual([ORIGIN, 'https://x-ray.example']);
  });

  it.each(['In princ<ipio> & "finis"', 'a<b and c>d', '<i>Liber</i>'])('keeps the label %s verbatim', (text) => {
    const label = { none: [text] };
    const structures = [{ id: `${ORIGIN}/range`, type: 'Range', label, items: [{ id: canvasIds[0] }] }];
    const canvas = { ...buildCanvas3(canvasIds[0], SIZE, IMAGE), label };
    const source = buildManifest3([canvas], { label, structures, metadata: [{ label, value: 'x' }] });
    for (const manifest of Object.values(serializeFaces(buildDocument(source)))) {
      expect(manifest).toMatchObject({ label, items: [{ label }], structures: [{ label }], metadata: [{ label }] });
    }
  });

  it("links each canvas's ALTO and text before the source's own", () => {
    const seeAlso = [{ id: `${ORIGIN}/1.xml`, type: 'Dataset' }];
    const source = buildManifest3([{ ...buildCanvas3(canvasIds[0], SIZE, IMAGE), seeAlso }]);
    const { data, viewer } = serializeFaces(buildDocument(source));
    expect(data.items[0].seeAlso).toMatchObject([{ id: LINKS.alto(1, false) }, ...seeAlso]);
    expect(viewer.items[0].seeAlso).toMatchObject([{ id: LINKS.alto(1, true) }, ...seeAlso]);
    expect(data.items[0].rendering).toMatchObject([{ id: LINKS.text(1), format: 'text/plain' }]);
  });

  it('survives null and numeric values in Presentation 2 text properties', () => {
    const metadata = [null, { label: 'Year', value: [null, 1453] }];
    const source = buildManifest2([buildCanvas2(canvasIds[0], SIZE, IMAGE, { label: 7 })], { metadata });
    expect(serializeFaces(buildDocument(source)).data).toMatchObject({
      metadata: [{ label: { none: ['Year'] }, value: { none: ['1453'] } }],
      items: [{ label: { none: ['7'] } }],
    });
  });
});

describe('any input', () => {
  it('gives two manifests with a sized canvas for each page, and only web addresses as ids', async () => {
    await fc.assert(
      fc.property(corruptedManifests, (manifest) => {
        const document = buildDocument(manifest);
        for (const served of Object.values(serializeFaces(document))) {
          expect(served.items).toHaveLength(document.canvases.length);
          for (const { width, height } of served.items)
            expect([width, height].every((n) => Number.isInteger(n) && n > 0)).toBe(true);
          for (const [, id] of JSON.stringify(served).matchAll(/"@?id":"(.*?)"/g))
            expect(id).toMatch(/^https?:\/\/[^\s#]+(#[^\s#]*)?$/);
        }
      }),
      { numRuns: 300 },
    );
  });

  it('leaves no tag or attribute that could run', async () => {
    const parts = [
      '<',
      '>',
      '<script>',
      '</script>',
      '<a ',
      '<img ',
      '<svg ',
      'href=',
      'src=',
      '"',
      ' onload=',
      'javascript:',
      '<!--',
      'x',
    ];
    const allowed = /<\/?(a|img)( (href|src)(="")?)*( \/)?>/g;
    await fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...parts), maxLength: 12 }), (html) => {
        expect(sanitizeHtml(html).replace(allowed, '')).not.toMatch(/<[a-z]/i);
        expect(sanitizeLabel(html).replace(allowed, '')).not.toMatch(/<script|<[a-z][^>]*=/i);
      }),
      { numRuns: 1000 },
    );
  });

  it('puts nothing into the policy but origins', () => {
    const canvas = buildCanvas3('1', SIZE, { ...IMAGE, id: "https://a.example;script-src'unsafe-inline'/a.jpg" });
    expect(listImageOrigins(buildDocument(buildManifest3([canvas])), LINKS)).toEqual([]);
  });
});
