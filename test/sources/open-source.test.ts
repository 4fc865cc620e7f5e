import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/domain/limits.ts';
import { extractManifestUrl } from '../../src/iiif/parse/viewer-url.ts';
import { describeSource } from '../../src/sources/describe-source.ts';
import { openSource } from '../../src/sources/open-source.ts';
import {
  createChartJpeg,
  createDirectoryWithFiles,
  createIiifFixture,
  readChartCells,
  startMockIiifServer,
  UPRIGHT,
} from '../iiif/support.ts';
import {
  buildCanvas3,
  buildManifest3,
  respondWith,
  respondWithBotChallenge,
  respondWithRedirect,
} from '../support/mock-iiif-server.ts';

const SIZE = { width: 60, height: 90 };
const BOOK = buildManifest3([buildCanvas3('c1', SIZE, { id: 'p1.jpg', type: 'Image' }), buildCanvas3('c2', {})]);

describe('a URL', () => {
  it('is the same document however it was pasted', async () => {
    const { server, open } = await createIiifFixture();
    const url = server.addFile('/a%2Fb/manifest', BOOK);
    const viewer = server.getUrl('/viewer');
    const state = JSON.stringify({ type: 'Annotation', target: { id: 'c', partOf: [{ id: url, type: 'Manifest' }] } });
    const pasted = [
      ` <${url}>\n`,
      `${url}#page=3`,
      `${viewer}?manifest=${url}&canvas=3`,
      `${viewer}#?c=0&manifest=${encodeURIComponent(url)}`,
      `${viewer}?iiif-content=${encodeURIComponent(state)}`,
      `${viewer}?iiif-content=${Buffer.from(state).toString('base64url')}`,
      `${viewer}#iiif-content=${Buffer.from(encodeURIComponent(state)).toString('base64url')}`,
    ];
    for (const source of pasted) expect((await open(source)).location).toBe(url);
    expect(server.getRequestedPaths('/viewer')).toEqual([]);
  });

  it('is unwrapped only if it holds another URL', async () => {
    const plainUrl = 'https://library.example/query?canvas=n2&manifest=s1&iiif-content=file:///a';
    expect(extractManifestUrl(plainUrl)).toBe(plainUrl);
    await fc.assert(
      fc.property(fc.webUrl({ withQueryParameters: true }), (url) => {
        expect(extractManifestUrl(`https://viewer.example/?a=b&manifest=${encodeURIComponent(url)}#c`)).toBe(url);
      }),
    );
  });

  it('is read by its bytes, and its ids resolve against where it was redirected to', async () => {
    const { server, open } = await createIiifFixture();
    server.addFile('/new/manifest', `\ufeff${JSON.stringify(BOOK)}`, { 'content-type': 'text/html' });
    server.injectFault('/old', respondWithRedirect('/new/manifest'));
    const document = await open(server.getUrl('/old'));
    expect(JSON.parse(document.manifest ?? '')).toEqual(BOOK);
    expect(describeSource(document)).toEqual({
      label: 'A book',
      canvases: [
        { id: 'c1', label: '1', ...SIZE, image: { url: server.getUrl('/new/p1.jpg'), service: null } },
        { id: 'c2', label: '2', width: null, height: null, skip: 'The canvas has no image.' },
      ],
      warnings: [],
    });
  });

  it.each([
    [respondWithBotChallenge(), /an HTML page, not a manifest/],
    [respondWith(200, '<mets/>'), /returned XML/],
    [respondWith(200, '%PDF-1.4'), /Download it/],
    [respondWith(200), /returned nothing/],
    [respondWith(200, '{"items": ['), /not valid JSON/],
    [respondWith(200, { type: 'AnnotationPage', items: [] }), /"annotationpage", not a IIIF manifest/],
  ])('names what was returned instead of a manifest (%#)', async (handler, message) => {
    const { server, open } = await createIiifFixture();
    server.injectFault('', handler);
    await expect(open(server.getUrl('/a'))).rejects.toThrow(message);
  });

  it('may be one image, or the info.json of one', async () => {
    const { server, open, loadPage } = await createIiifFixture();
    const jpeg = await createChartJpeg(60, 90);
    await server.addImageService('/image', jpeg);
    for (const url of [server.addFile('/a.jpg', jpeg), server.getUrl('/image/info.json')]) {
      const document = await open(url);
      expect(document.canvases).toMatchObject([SIZE]);
      expect(readChartCells((await loadPage(document)).image)).toEqual(UPRIGHT);
    }
  });

  it('is all that a caller without files may give', async () => {
    const { fetcher } = await createIiifFixture();
    const directory = await createDirectoryWithFiles({ 'manifest.json': JSON.stringify(BOOK) });
    for (const source of [`${directory}/manifest.json`, `file://${directory}/manifest.json`, `${directory}/missing`]) {
      await expect(openSource(source, { fetcher, allowFiles: false })).rejects.toThrow(/^The source must be an http/);
    }
  });
});

describe('a collection', () => {
  const buildManifestReference = (id: string) => ({ id, type: 'Manifest', label: { none: [id] } });
  const buildCollection = (id: string, properties: object = {}) => ({ id, type: 'Collection', ...properties });
  const getLabels = ({ members }: { members: { label: string }[] }) => members.map(({ label }) => label);

  it('is flattened through nesting and pages, without repeats or cycles', async () => {
    const { server, open } = await createIiifFixture();
    server.addFile('/page1', {
      '@type': 'sc:Collection',
      manifests: [buildManifestReference('a')],
      collections: ['inner'],
      next: 'page2',
    });
    server.addFile('/page2', {
      '@type': 'sc:Collection',
      members: [buildManifestReference('a'), buildManifestReference('d')],
      manifests: [buildManifestReference('x')],
      next: 'page1',
    });
    server.addFile(
      '/inner',
      buildCollection('inner', {
        items: [
          buildManifestReference('b'),
          buildCollection('top'),
          buildCollection('in', { items: [buildManifestReference('c')] }),
        ],
      }),
    );
    const opened = await open(server.addFile('/top', { '@type': 'sc:Collection', first: { '@id': 'page1' } }));
    expect(getLabels(opened)).toEqual(['b', 'c', 'a', 'd']);
    expect(opened.members[0].location).toBe(server.getUrl('/b'));
    expect(server.getRequestedPaths()).toEqual(['/top', '/page1', '/inner', '/page2']);
  });

  it('is followed past the depth limit when its nesting is really paging', async () => {
    const { server, open } = await createIiifFixture();
    for (let n = 1; n <= 9; n++) {
      const buildPage = (next: string) =>
        buildCollection('', { items: [buildManifestReference(`m${n}`), ...(n < 9 ? [buildCollection(next)] : [])] });
      server.addFile(`/paged?page=${n}`, buildPage(`/paged?page=${n + 1}`));
      server.addFile(`/deep${n}`, buildPage(`/deep${n + 1}`));
    }
    expect((await open(server.getUrl('/paged?page=1'))).members).toHaveLength(9);
    const deep = await open(server.getUrl('/deep1'));
    expect(deep.members).toHaveLength(LIMITS.collectionDepth);
    expect(deep.warnings).toEqual([expect.stringContaining('nested deeper')]);
  });

  it('skips, with a warning, what fails and what it may not name', async () => {
    const { server, fetcher, openJson } = await createIiifFixture();
    const other = await startMockIiifServer();
    const secret = other.addFile('/secret', BOOK);
    const wrapped = server.getUrl(`/viewer?manifest=${secret}`);
    const items = [
      buildCollection('gone'),
      buildManifestReference(secret),
      buildManifestReference(wrapped),
      buildManifestReference('file:///a.json'),
      buildManifestReference('a'),
    ];
    const opened = await openJson(buildCollection('', { items }));
    expect(getLabels(opened)).toEqual(['a']);
    expect(opened.warnings.join()).toMatch(/404.*private address.*not a URL/);
    await expect(
      openSource(secret, { fetcher, allowFiles: true, collectionLocation: opened.location }),
    ).rejects.toThrow(/private/);
    expect(other.requests).toEqual([]);
  });

  it('is rejected above the member limit, immediately if it declares its total', async () => {
    const { server, openJson } = await createIiifFixture();
    await expect(openJson(buildCollection('', { total: 3e6, first: 'page1' }))).rejects.toMatchObject({
      kind: 'limit',
    });
    expect(server.getRequestedPaths('page1')).toEqual([]);
    const items = Array.from({ length: LIMITS.collectionMembers + 1 }, (_, i) => buildManifestReference(`m${i}`));
    await expect(openJson(buildCollection('', { items }))).rejects.toThrow(/limit of 10000 members/);
  });

  it('lists only what it names if it is a file', async () => {
    const { server, open } = await createIiifFixture();
    const items = [buildManifestReference('a b.json'), buildCollection(server.getUrl('/inner'))];
    const directory = await createDirectoryWithFiles({
      'all.json': JSON.stringify(buildCollection('', { items, next: server.getUrl('/next') })),
    });
    const opened = await open(`${directory}/all.json`);
    expect(opened.members.map(({ location }) => location)).toEqual([`${directory}/a b.json`, server.getUrl('/inner')]);
    expect(opened.warnings).toEqual([expect.stringContaining('further pages')]);
    expect(server.requests).toEqual([]);
  });
});

describe('a content state by reference', () => {
  const buildState = (target: unknown) => ({ type: 'Annotation', motivation: ['contentState'], target });

  it('opens the manifest that it points at', async () => {
    const { server, open } = await createIiifFixture();
    const url = server.addFile('/manifest', BOOK);
    const canvas = { id: server.getUrl('/canvas'), type: 'Canvas', partOf: [{ id: url, type: 'Manifest' }] };
    server.addFile('/canvas', canvas);
    const states = [
      buildState(canvas),
      buildState([{ id: 'manifest', type: 'Manifest' }]),
      buildState({ type: 'SpecificResource', source: canvas }),
      buildState(`${canvas.id}#xywh=1,2,3,4`),
      canvas,
    ];
    for (const state of states) {
      const viewerUrl = server.getUrl(`/viewer?iiif-content=${server.addFile('/state', state)}`);
      expect(await open(viewerUrl)).toMatchObject({ location: url, label: 'A book' });
    }
  });

  it('may name neither another private host, nor a file, nor itself', async () => {
    const { server, open } = await createIiifFixture();
    const other = await startMockIiifServer();
    const openState = (target: string) => open(server.addFile('/state', buildState(target)));
    await expect(openState(other.addFile('/manifest', BOOK))).rejects.toThrow(/private address/);
    await expect(openState('file:///manifest.json')).rejects.toThrow(/leads to no manifest/);
    await expect(openState(server.getUrl('/state'))).rejects.toThrow(/leads to no manifest/);
    expect(other.requests).toEqual([]);
  });
});
