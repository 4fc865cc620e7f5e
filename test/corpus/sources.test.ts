import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { validateAuthoredPresentation3 } from '@iiif/parser/presentation-3/validator';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { describe, expect, it } from 'vitest';
import { buildLinks } from '../../src/domain/links.ts';
import type { SourceDocument } from '../../src/domain/source.ts';
import { getArea } from '../../src/geometry/box.ts';
import { buildRequestUrl, computeTargetScale, planRequests } from '../../src/iiif/image-client/request-plan.ts';
import { parseImageInfo } from '../../src/iiif/parse/image-service.ts';
import { serializeManifest } from '../../src/iiif/serialize/manifest.ts';
import type { Fetcher } from '../../src/net/fetcher.ts';
import { describeSource } from '../../src/sources/describe-source.ts';
import { openSource } from '../../src/sources/open-source.ts';
import { evaluateImageRequest } from '../support/mock-image-api.ts';
import { SHARED_DIRECTORY } from '../support/shared.ts';

interface Sample<Expected> {
  file: string;
  kind: string;
  version: 1 | 2 | 3;
  shapes: string[];
  declaredRights: unknown;
  expected: Expected;
}

interface ManifestFacts {
  canvases: number;
  distinctCanvasIds: number;
  canvasesWithImage: number;
  membersDistinct: number;
  firstImageCanvas: Record<string, string | number | null> | null;
}

interface InfoFacts {
  id: string;
  width: number;
  height: number;
  level: 0 | 1 | 2;
  maxWidth: number | null;
  effectiveMaxHeight: number | null;
  maxArea: number | null;
}

interface Inspection {
  members: unknown[];
  canvases: { id: string; image?: object; skip?: string }[];
}

const readSharedJson = (...path: string[]) => JSON.parse(readFileSync(join(SHARED_DIRECTORY, 'iiif', ...path), 'utf8'));

// The samples name real libraries, so there is no fetcher to reach them with.
const openManifest = (file: string) =>
  openSource(join(SHARED_DIRECTORY, 'iiif/manifests', file), { fetcher: {} as Fetcher, allowFiles: true });

const ajv = new Ajv({ strict: false, code: { optimize: false } });
addFormats.default(ajv);
const isPresentation3 = ajv.compile(readSharedJson('schemas/iiif-presentation-3/iiif_3_0.json'));

const samples: Sample<ManifestFacts>[] = readSharedJson('manifests/index.json').files;

it.each(samples.filter(({ kind }) => kind === 'collection'))('lists the members of $file', async (sample) => {
  const { members } = describeSource(await openManifest(sample.file)) as Inspection;
  expect(members).toHaveLength(sample.expected.membersDistinct);
});

describe.each(samples.filter(({ kind }) => kind === 'manifest'))(
  '$file',
  ({ file, expected, shapes, declaredRights }) => {
    it('is inspected as the index says', async () => {
      const document = (await openManifest(file)) as SourceDocument;
      const { canvases } = describeSource(document) as Inspection;
      expect(canvases).toHaveLength(expected.canvases);
      expect(new Set(canvases.map(({ id }) => id)).size).toBe(expected.distinctCanvasIds);
      expect(canvases.filter(({ image }) => image)).toHaveLength(expected.canvasesWithImage);
      const readable = shapes.includes('ixif-mediaSequences') ? 0 : expected.canvasesWithImage;
      expect(canvases.filter(({ skip }) => !skip)).toHaveLength(readable);
      const first = expected.firstImageCanvas;
      expect(canvases.findIndex(({ image }) => image)).toBe(first?.index ?? -1);
      if (!first) return;
      const { id, width, height, imageUrl: url, imageServiceId: service } = first;
      expect(canvases[Number(first.index)]).toMatchObject({ id, width, height, image: { url, service } });
      const { images } = document.canvases[Number(first.index)];
      expect(images).toHaveLength(Number(first.imagesOnCanvas));
      expect([images[0].service?.version ?? null, images[0].service?.level ?? null]).toEqual([
        first.imageApi,
        first.imageLevel,
      ]);
    });

    it('is served as two valid manifests that keep its terms', async () => {
      const document = (await openManifest(file)) as SourceDocument;
      for (const face of ['data', 'viewer'] as const) {
        const text = JSON.stringify(
          serializeManifest(document, buildLinks('http://127.0.0.1:8765', 'doc'), face, { isStatic: false }),
        );
        const manifest = JSON.parse(text);
        expect(isPresentation3(manifest) ? [] : isPresentation3.errors?.slice(0, 3)).toEqual([]);
        expect(validateAuthoredPresentation3(manifest).issues.filter(({ severity }) => severity === 'error')).toEqual(
          [],
        );
        expect(new Set(manifest.items.map(({ id }: { id: string }) => id)).size).toBe(expected.canvases);
        for (const [terms] of JSON.stringify(declaredRights).matchAll(/(?<=:\/\/)[^"\\<\s]+/g))
          expect(text).toContain(terms);
      }
    });
  },
);

it.each<Sample<InfoFacts>>(readSharedJson('info/index.json').files)(
  'asks $file only for what it offers',
  ({ file, version, expected }) => {
    const json = readSharedJson('info', file);
    const { id, width, height, level } = expected;
    const limits = {
      maxWidth: expected.maxWidth ?? undefined,
      maxHeight: expected.effectiveMaxHeight ?? undefined,
      maxArea: expected.maxArea ?? undefined,
    };
    const offer = { version, level, width, height, ...limits, sizes: json.sizes, tiles: json.tiles };
    const info = parseImageInfo(json, `${id}/info.json`, { version: 2, level: 0 });
    expect(info).toMatchObject({ base: id, version, level, width, height, ...limits });
    const whole = { x: 0, y: 0, width, height };
    for (const pixels of [6e6, 24e6]) {
      const plans = planRequests(info, whole, pixels);
      expect(plans[0].scale).toBeGreaterThanOrEqual(0.8 * computeTargetScale(whole, pixels));
      expect(plans[0].scale).toBeLessThan(2.1 * computeTargetScale(whole, pixels));
      for (const plan of plans) {
        const requests = plan.parts.map((piece) => buildRequestUrl(info, plan, piece).slice(id.length + 1));
        expect(requests.filter((request) => typeof evaluateImageRequest(offer, request) === 'number')).toEqual([]);
        expect(plan.parts.reduce((total, { box }) => total + getArea(box), 0)).toBe(width * height);
      }
    }
  },
);
