import * as fc from 'fast-check';
import type { JsonObject } from '../../src/iiif/parse/json.ts';
import { buildCanvas2, buildCanvas3, buildManifest2, buildManifest3 } from '../support/mock-iiif-server.ts';

const ORIGIN = 'https://library.example';
const SIZE = { width: 600, height: 900 };
const service = [{ id: `${ORIGIN}/image`, type: 'ImageService3', profile: 'level1' }];
const image = { id: `${ORIGIN}/a.jpg`, type: 'Image', format: 'image/jpeg', ...SIZE, service };
const selector = { type: 'ImageApiSelector', region: '1,2,30,40', rotation: '90' };
const note = {
  motivation: 'commenting',
  body: { value: 'A note', format: 'text/plain' },
  target: `${ORIGIN}/1#xywh=1,2,3,4`,
};

const VALID_MANIFESTS = [
  buildManifest3(
    [
      { ...buildCanvas3(`${ORIGIN}/1`, SIZE, { type: 'Choice', items: [image] }), annotations: [{ items: [note] }] },
      buildCanvas3(`${ORIGIN}/2`, SIZE, { body: { source: image, selector }, target: `${ORIGIN}/2#xywh=1,2,3,4` }),
    ],
    {
      rights: 'http://creativecommons.org/licenses/by/4.0/',
      navDate: '1450-01-01T00:00:00Z',
      provider: [{ id: ORIGIN, label: { en: ['A library'] }, logo: [image] }],
      structures: [{ id: `${ORIGIN}/r`, type: 'Range', behavior: ['sequence'], items: [{ id: `${ORIGIN}/2` }] }],
    },
  ),
  buildManifest2(
    [
      buildCanvas2(`${ORIGIN}/1`, SIZE, image, {
        label: 'f. 1',
        seeAlso: `${ORIGIN}/alto.xml`,
        otherContent: [`${ORIGIN}/list`],
      }),
    ],
    {
      logo: `${ORIGIN}/logo.png`,
      metadata: [{ label: 'Date', value: [{ '@value': '1450', '@language': 'en' }] }],
      structures: [{ '@id': `${ORIGIN}/r`, within: `${ORIGIN}/r`, ranges: [`${ORIGIN}/r`], canvases: [`${ORIGIN}/1`] }],
    },
  ),
];

function listProperties(value: unknown): [JsonObject, string][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [
    [value as JsonObject, key] as [JsonObject, string],
    ...listProperties(child),
  ]);
}

const arbitraryValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(null, '', 0, -1, 1e300, 'http://', 'http://[', [[]], { toString: 1 }),
);

/** Valid manifests of both versions in which a few values have been replaced by arbitrary JSON. */
export const corruptedManifests: fc.Arbitrary<JsonObject> = fc
  .tuple(
    fc.constantFrom(...VALID_MANIFESTS),
    fc.array(fc.tuple(fc.nat(), arbitraryValue), { minLength: 1, maxLength: 6 }),
  )
  .map(([original, replacements]) => {
    const manifest = JSON.parse(JSON.stringify(original));
    const properties = listProperties(manifest);
    for (const [index, value] of replacements) {
      const [parent, key] = properties[index % properties.length];
      parent[key] = value;
    }
    return JSON.parse(JSON.stringify(manifest));
  });
