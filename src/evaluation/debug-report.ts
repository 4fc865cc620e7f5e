// An HTML report of the detector's maps and the recogniser's inputs for one page, for debugging a bad reading.

import { escape as escapeHtml } from 'html-escaper';
import { getLineText, type PageReading } from '../domain/reading.ts';
import { getArea } from '../geometry/box.ts';
import { formatPoints } from '../geometry/polyline.ts';
import { createInputTensor, IDENTITY_CROP, NATIVE_INPUT_SHAPE } from '../image/input-tensor.ts';
import { extractLineImage } from '../image/line-image.ts';
import { type Raster, toSharp } from '../image/raster.ts';
import type { Ensemble } from '../recognition/ensemble/ensemble.ts';
import type { RecognisedLine } from '../recognition/ensemble/merge-line.ts';
import { splitMaps } from '../recognition/layout/detector-maps.ts';
import { sortIntoReadingOrder } from '../recognition/layout/reading-order.ts';
import type { PageTask } from '../recognition/page-task.ts';
import { type PageObserver, readPage } from '../recognition/read-page.ts';
import { sigmoid } from '../util/numbers.ts';

/** A map with `onLines` is drawn only where the core map has a line. */
const MAP_OVERLAYS = [
  { map: 'core', name: 'line', colour: [0, 170, 70] },
  { map: 'aside', name: 'margin', colour: [0, 110, 255], onLines: true },
  { map: 'gloss', name: 'gloss', colour: [0, 200, 210], onLines: true },
  { map: 'rubric', name: 'rubric', colour: [255, 140, 0], onLines: true },
  { map: 'ends', name: 'end of a line', colour: [230, 0, 0] },
  { map: 'sideways', name: 'on its side', colour: [230, 210, 0] },
  { map: 'initial', name: 'initial', colour: [170, 0, 220] },
] as const;

const STYLE = `body{font:16px/1.4 Junicode,Georgia,serif;margin:2rem;color:#26211b}h1,h2{font-weight:400}
.pages{display:flex;flex-wrap:wrap;gap:1rem;align-items:start}.pages>*{width:min(100%,44rem)}img{max-width:100%}
li{margin-bottom:1rem}li img{display:block}small{display:block;color:#6b6254}polygon{fill:none;stroke:#06f}text{fill:#c00}`;

export async function readWithDebugReport(
  task: PageTask,
  ensemble: Ensemble,
  observer: PageObserver,
): Promise<{ reading: PageReading; html: string }> {
  const mapImages: Raster[] = [];
  const recognisedLines: RecognisedLine[] = [];
  const detector: Ensemble['baseModel']['detector'] = async (image, height, width) => {
    const output = await ensemble.baseModel.detector(image, height, width);
    mapImages.push(renderDetectorMaps(image, output, width, height));
    return output;
  };
  const observedEnsemble = { ...ensemble, baseModel: { ...ensemble.baseModel, detector } };
  const reading = await readPage(task, observedEnsemble, { ...observer, onLine: (line) => recognisedLines.push(line) });
  const lines = sortIntoReadingOrder(recognisedLines).flatMap((block) => block.lines);
  const publishedTexts = new Set(reading.regions.flatMap((region) => region.lines.map(getLineText)));
  const rows = await Promise.all(lines.map((line) => renderLineRow(line, task, publishedTexts.has(line.text))));
  const images = await Promise.all(
    mapImages.map(async (mapImage) => `<img alt="The detector's maps" src="${await toDataUrl(mapImage)}">`),
  );
  const legend = MAP_OVERLAYS.map(({ name, colour }) => `<b style="color:rgb(${colour})">■</b> ${name}`);
  const html = `<!doctype html>
<html lang="en"><meta charset="utf-8"><title>What the models saw</title><style>${STYLE}</style>
<h1>${escapeHtml(task.canvas.id)}</h1>
<h2>The lines, and each pass of the detector</h2><p>${legend.join(' ')}</p>
<div class="pages">${await renderLineOutlines(task, lines)}${images.join('')}</div>
<h2>Each line's input image, its text, and its runs</h2><ol>${rows.join('\n')}</ol></html>
`;
  return { reading, html };
}

function renderDetectorMaps(input: Float32Array, output: Float32Array, width: number, height: number): Raster {
  const maps = splitMaps(output, { width: width / 2, height: height / 2 }, 1);
  const pixels = new Uint8Array(3 * input.length);
  for (let i = 0; i < input.length; i++) {
    const mapIndex = (Math.floor(i / width) >> 1) * maps.width + ((i % width) >> 1);
    pixels.fill(127.5 * (input[i] + 1), 3 * i, 3 * i + 3);
    for (const overlay of MAP_OVERLAYS) {
      const logit = Math.min(maps[overlay.map][mapIndex], 'onLines' in overlay ? maps.core[mapIndex] : Infinity);
      if (logit < -3) continue;
      for (const [c, level] of overlay.colour.entries())
        pixels[3 * i + c] += 0.55 * sigmoid(logit) * (level - pixels[3 * i + c]);
    }
  }
  return { width, height, channels: 3, pixels };
}

async function renderLineOutlines({ image }: PageTask, lines: RecognisedLine[]): Promise<string> {
  const unit = Math.sqrt(getArea(image)) / 800;
  const shapes = lines.map(({ outline, baseline: [[x, y]] }, i) => {
    return `<polygon points="${formatPoints(outline)}"/><text x="${x}" y="${y}" text-anchor="end">${i + 1}</text>`;
  });
  const page = `<image width="${image.width}" href="${await toDataUrl({ ...image, channels: 1 })}"/>`;
  return `<svg viewBox="0 0 ${image.width} ${image.height}" stroke-width="${unit}" font-size="${11 * unit}">${page}${shapes.join('')}</svg>`;
}

async function renderLineRow(line: RecognisedLine, { image }: PageTask, isPublished: boolean): Promise<string> {
  const { ink, width } = createInputTensor(extractLineImage(image, line), IDENTITY_CROP);
  const pixels = Uint8Array.from(ink, (level) => 255 * (1 - level));
  const inputUrl = await toDataUrl({ width, height: NATIVE_INPUT_SHAPE.height, channels: 1, pixels });
  const runs = line.readerResults
    .flatMap((result) => result.runs)
    .map((run) => `<small>${escapeHtml(run ?? '')}</small>`);
  const status = isPublished ? '' : ' <i>(left out: not taken for writing)</i>';
  return `<li><img alt="" src="${inputUrl}">${escapeHtml(line.text)}${status}${runs.join('')}</li>`;
}

const toDataUrl = async (raster: Raster): Promise<string> =>
  `data:image/jpeg;base64,${(await toSharp(raster).jpeg({ quality: 85 }).toBuffer()).toString('base64')}`;
