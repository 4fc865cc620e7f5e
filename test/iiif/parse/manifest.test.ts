import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Fault } from '../../../src/domain/errors.ts';
import { LIMITS } from '../../../src/domain/limits.ts';
import { type JsonObject, parseJsonObject, resolveUrl, toValidUrl } from '../../../src/iiif/parse/json.ts';
import { parseManifest } from '../../../src/iiif/parse/manifest.ts';
import { buildCanvas2, buildCanvas3, buildManifest2, buildManifest3 } from '../../support/mock-iiif-server.ts';
import { corruptedManifests } from '../corrupted-manifests.ts';

const BASE = 'https://library.example/iiif/book/manifest.json';
const SIZE = { width: 600, height: 900 };
const toUrl = (name: string): string => `https://library.example/${name}`;
const buildImage3 = (name: string, properties: object = {}) => ({ id: toUrl(name), type: 'Image', ...properties });
const buildImage2 = (name: string, properties: object = {}) => ({
  '@id': toUrl(name),
  '@type': 'dctypes:Image',
  ...properties,
});
const parse = (manifest: object) => parseManifest(manifest as JsonObject, BASE);
const parseFirstCanvas = (...paintings: object[]) =>
  parse(buildManifest3([buildCanvas3(toUrl('c'), SIZE, ...paintings)])).canvases[0];

describe('pages', () => {
  it('come from the first sequence only, and are not reversed for right-to-left', () => {
    const [a, b, c] = ['a', 'b', 'c'].map((id) => buildCanvas2(id, SIZE, buildImage2(id)));
    const sequences = [{ viewingDirection: 'right-to-left', canvases: [a, b] }, { canvases: [c] }];
    expect(parse({ sequences }).canvases.map(({ id }) => id)).toEqual(['a', 'b']);
  });

  it('follow the first range that is a sequence, and keep what it leaves out', () => {
    const items = [{ id: 'c#xywh=0,0,9,9' }, { type: 'Range', items: [{ type: 'SpecificResource', source: 'a' }] }];
    const structures = [{ items: [{ id: 'b' }] }, { behavior: ['sequence'], items }];
    const canvases = ['a', 'b', 'c'].map((id) => buildCanvas3(id, SIZE, buildImage3(id)));
    expect(parse(buildManifest3(canvases, { structures })).canvases.map(({ id }) => id)).toEqual(['c', 'a', 'b']);
  });

  it('are found by structure, whatever the context, motivation, target and label', () => {
    const images = { motivation: '', on: 'something else', resource: buildImage2('a.jpg', { format: '' }) };
    const canvases = { '@id': 'a', label: [{ '@value': 12 }], width: '600', height: '900.0', images };
    expect(parse({ '@context': 7, metadata: 'bad', sequences: { canvases } }).canvases).toMatchObject([
      { id: 'a', label: '12', ...SIZE, images: [{ url: toUrl('a.jpg') }] },
    ]);
  });

  it('keep their ids verbatim and their order, with warnings for repeats and missing sizes', () => {
    const ids = ['info:a', toUrl('b c#d'), 'info:a'];
    const { canvases, warnings } = parse(
      buildManifest3(ids.map((id) => buildCanvas3(id, { width: 0 }, buildImage3('a')))),
    );
    expect(canvases.map(({ id, repeated }) => [id, repeated])).toEqual([
      [ids[0], undefined],
      [ids[1], undefined],
      [ids[2], true],
    ]);
    expect(warnings).toEqual([
      expect.stringMatching(/^Canvas 3 .*ambiguous/),
      expect.stringMatching(/1, 2, 3 have no size/),
    ]);
  });

  it('are skipped with a reason when they hold no image', () => {
    const thumbnail = [buildImage3('thumb.jpg')];
    const canvases = [
      { ...buildCanvas3('a', SIZE), thumbnail, placeholderCanvas: buildCanvas3('p', SIZE, buildImage3('p.jpg')) },
      buildCanvas3('b', {}, { id: toUrl('b.mp3'), type: 'Sound' }),
      buildCanvas3('c', {}, { id: toUrl('c.pdf'), type: 'Text', format: 'application/pdf' }),
      buildCanvas3('d', SIZE, { body: buildImage3('d.jpg'), motivation: 'supplementing' }),
      buildCanvas3('e', SIZE, ...Array(LIMITS.imagesPerCanvas + 1).fill(buildImage3('e.jpg'))),
      buildCanvas3('f', SIZE, { body: toUrl('f.JPG') }),
    ];
    const reasons = [/no image/, /sound/, /application\/pdf/, /no image/, /limit of 64/].map((item) =>
      expect.stringMatching(item),
    );
    expect(parse(buildManifest3(canvases)).canvases.map(({ skip }) => skip)).toEqual([...reasons, undefined]);
    expect(parse(buildManifest2([])).warnings).toEqual([expect.stringContaining('no canvases')]);
  });

  it('are skipped when they are placeholders for sound or video', () => {
    const manifest = buildManifest2([buildCanvas2('a', SIZE, buildImage2('notice.jpg'))], {
      mediaSequences: [{ elements: [] }],
    });
    expect(parse(manifest).canvases[0].skip).toMatch(/placeholder/);
  });
});

describe('images', () => {
  it('take the first alternative of a choice that is an image', () => {
    const parseChoice = (properties: object) =>
      parseFirstCanvas({ '@type': 'oa:Choice', ...properties }).images.map((item) => item.url);
    expect(parseChoice({ item: [buildImage2('b')], default: buildImage2('a') })).toEqual([toUrl('a')]);
    expect(parseChoice({ default: 'rdf:nil', item: ['rdf:nil', buildImage2('b')] })).toEqual([toUrl('b')]);
    expect(parseChoice({ items: [{ id: toUrl('v'), type: 'Video' }, buildImage3('c'), buildImage3('d')] })).toEqual([
      toUrl('c'),
    ]);
  });

  it.each([
    [`${toUrl('c')}#xywh=60,90,300,450`],
    [`${toUrl('c')}#t=1,2&xywh=percent:10,10,50,50`],
    [
      {
        type: 'SpecificResource',
        source: toUrl('c'),
        selector: { type: 'FragmentSelector', value: 'xywh=60,90,300,450' },
      },
    ],
  ])('are placed by the target %j', (target) => {
    expect(parseFirstCanvas({ body: buildImage3('a'), target }).images[0].target).toEqual({
      x: 60,
      y: 90,
      width: 300,
      height: 450,
    });
  });

  it('may be under `default` in a Presentation 2 crop', () => {
    const selector = { '@type': 'iiif:ImageApiSelector', region: '1,2,3,4' };
    for (const type of ['oa:SpecificResource', 'oa:Choice', undefined]) {
      const resource = { '@id': toUrl('crop'), '@type': type, default: buildImage2('a'), selector };
      const [canvas] = parse(buildManifest2([buildCanvas2('c', SIZE, resource)])).canvases;
      expect(canvas.images).toMatchObject([{ url: toUrl('a'), region: '1,2,3,4' }]);
    }
  });

  it('are cropped and rotated by selector, fragment or stylesheet', () => {
    const selector = { '@type': 'iiif:ImageApiSelector', region: '1,2,3,4', rotation: '!270' };
    expect(parseFirstCanvas({ full: buildImage2('a'), selector }).images).toMatchObject([
      { region: '1,2,3,4', rotation: 270, mirror: true },
    ]);
    expect(parseFirstCanvas(buildImage3('a#xywh=1,2,3,4')).images).toMatchObject([
      { url: toUrl('a'), region: '1,2,3,4' },
    ]);
    const stylesheet = { chars: '.other { transform: rotate(180deg) } .rotated { transform: rotate(-90deg); }' };
    expect(
      parseFirstCanvas({ body: { full: buildImage2('a'), style: 'rotated' }, stylesheet }).images[0].rotation,
    ).toBe(270);
  });

  it.each([
    [{ type: 'ImageService3', profile: 'level1' }, 3, 1],
    [{ profile: ['http://iiif.io/api/image/2/level2.json', {}] }, 2, 2],
    [{ '@context': 'http://iiif.io/api/image/2/context.json' }, 2, 0],
    [{ 'dcterms:conformsTo': 'http://server.stanford.edu/iiif/image-api/1.1/conformance.html#level1' }, 1, 1],
  ])('find the service %j behind a login service, and leave its id alone', (declarations, version, level) => {
    const id = toUrl('iiif?id=é%2Fb/');
    const service = [
      { '@id': toUrl('login'), profile: 'http://iiif.io/api/auth/1/login' },
      { '@id': id, ...declarations },
    ];
    expect(parseFirstCanvas(buildImage3('a', { service })).images[0].service).toEqual({ id, version, level });
  });

  it('resolve against the document, which names a file only if it is one', async () => {
    expect(['p.jpg', '//cdn.example/p', ' http://a.example/p '].map((item) => resolveUrl(item, BASE))).toEqual([
      toUrl('iiif/book/p.jpg'),
      'https://cdn.example/p',
      'http://a.example/p',
    ]);
    expect(resolveUrl('p 1.jpg', 'file:///books/manifest.json')).toBe('file:///books/p%201.jpg');
    const prefix = fc.constantFrom('file:///', 'FILE:', ' file://', '\\\\', '/', '../', 'fi\tle:///', 'data:');
    await fc.assert(fc.property(prefix, fc.string(), (a, b) => /^(https?:|$)/i.test(resolveUrl(a + b, BASE))));
    expect(parseFirstCanvas({ id: 'file:///books/p.jpg', type: 'Image' }).skip).toMatch(/no image that may be fetched/);
  });
});

describe('any input', () => {
  it('gives canvases that survive being stored, each with an image or a reason', async () => {
    await fc.assert(
      fc.property(corruptedManifests, (manifest) => {
        const { canvases } = parse(manifest);
        expect(JSON.parse(JSON.stringify(canvases))).toEqual(canvases);
        for (const canvas of canvases) expect(canvas.skip ?? canvas.images[0]).toBeTruthy();
      }),
      { numRuns: 300 },
    );
  });

  it('parses as JSON.parse would, or fails with a Fault', async () => {
    await fc.assert(
      fc.property(fc.json({ maxDepth: 4, stringUnit: fc.constantFrom('"', '\\', '[', '{', 'é') }), (value) => {
        const text = `{"a":${value}}`;
        expect(parseJsonObject(Buffer.from(`\ufeff${text}\r\n`), 'x').json).toEqual(JSON.parse(text));
        expect(() => parseJsonObject(Buffer.from(text.slice(0, -1)), 'x')).toThrow(Fault);
      }),
    );
  });

  it('is refused past the limits on depth, values and canvases', () => {
    const createParser = (text: string) => () => parseJsonObject(Buffer.from(text), 'x');
    expect(createParser(`{"a":"\\"${'['.repeat(100)}"}`)).not.toThrow();
    expect(createParser(`{"a":${'['.repeat(LIMITS.jsonDepth)}`)).toThrow(/nested deeper/);
    expect(createParser(`{"a":[${'{},'.repeat(LIMITS.jsonValues / 2)}`)).toThrow(/values/);
    expect(() => parse(buildManifest3(Array(LIMITS.canvases + 1).fill({})))).toThrow(/50001 canvases/);
  });

  it('repairs a URL idempotently, keeping its escapes', async () => {
    expect(toValidUrl(toUrl('a%2Fb c/[é]100%#d#e'))).toBe(toUrl('a%2Fb%20c/%5B%C3%A9%5D100%25#d%23e'));
    await fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (path) => {
        const repaired = toValidUrl(toUrl(path));
        expect(repaired).toMatch(/^https:[!#-;=?-Z_a-z~]+$/);
        expect(toValidUrl(repaired)).toBe(repaired);
      }),
    );
  });
});

it('lets a manifest on a Windows share name its neighbours, and no other host', () => {
  const named = ['1.jpg', 'file://other/scans/1.jpg'].map((url) => resolveUrl(url, 'file://nas/scans/manifest.json'));
  expect(named).toEqual(['file://nas/scans/1.jpg', '']);
  expect(resolveUrl('file://nas/scans/1.jpg', 'file:///home/manifest.json')).toBe('');
});
