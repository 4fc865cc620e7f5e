// Draws the demo and the test pages. It needs Chromium and the Noto and Junicode fonts:
//   node scripts/render/main.ts
import { writeFileSync } from 'node:fs';
import { launchBrowser } from '../browser.ts';
import { PAGE_SIZE, type PageSpec, renderPage } from './page.ts';
import { FOREIGN, JOHN, LETTER, ROSE } from './texts.ts';

const toParagraphs = (texts: string[]): string => texts.map((text) => `<p>${text}</p>`).join('');
const applyLongS = (texts: string[]): string[] => texts.map((text) => text.replace(/s(?=\p{L})/gu, 'ſ'));
const buildStain = (x: number, y: number, radius: number, paint: string): string =>
  `<ellipse cx="${x}" cy="${y}" rx="${radius}" ry="${0.8 * radius}" ${paint} filter="url(#seep)"/>`;
const WATER = 'fill="url(#tide)" stroke="#7a5220" stroke-opacity=".45" stroke-width="7"';
const RUBBED = 'fill="#e4d3ae" fill-opacity=".88"';
const HEADING = 'Initium sancti euangelii secundum iohannem';
const INITIAL =
  'float:left;width:170px;margin:14px 20px 0 0;font:236px/186px im-fell-english;text-align:center;color:#f3e6c8;background:#27457c;border:6px double #c79a35';

const DEMO: { label: string; text: string[]; spec: PageSpec }[] = [
  {
    label: '1r',
    text: [HEADING, ...JOHN],
    spec: {
      content: `<p><b>${applyLongS([HEADING])}</b></p><span class="initial" style="${INITIAL}">I</span>${toParagraphs(applyLongS(JOHN))}`,
      style: 'font:53px/72px unifrakturmaguntia;white-space:nowrap',
      damage: buildStain(900, 1130, 250, WATER) + buildStain(260, 760, 110, RUBBED),
      seed: 3,
    },
  },
  {
    label: '1v',
    text: ROSE,
    spec: {
      content: toParagraphs(applyLongS(ROSE).map((verse) => `<b>${verse[0]}</b>${verse.slice(1)}`)),
      style:
        'inset:140px 70px 150px 90px;font:33px/53px unifrakturmaguntia;columns:2;column-gap:50px;white-space:nowrap',
      damage: buildStain(1000, 330, 230, WATER) + buildStain(300, 1230, 170, RUBBED),
      seed: 8,
    },
  },
  {
    label: '2r',
    text: LETTER,
    spec: {
      content: toParagraphs(LETTER),
      style: 'inset:170px 60px 150px 110px;font:35px/78px meddon;color:#4a2c14;white-space:nowrap;rotate:-.8deg',
      damage: buildStain(800, 1050, 260, RUBBED),
      seed: 14,
    },
  },
];

const buildPaintingAnnotation = (n: number) => ({
  id: `painting/${n}`,
  type: 'Annotation',
  motivation: 'painting',
  target: `canvas/${n}`,
  body: { id: `${n}.jpg`, type: 'Image', format: 'image/jpeg', ...PAGE_SIZE },
});

const manifest = {
  '@context': 'http://iiif.io/api/presentation/3/context.json',
  id: 'manifest.json',
  type: 'Manifest',
  label: { en: ['Three damaged leaves (demo)'] },
  summary: {
    en: ['John 1, the Roman de la Rose and a letter of Madame de Sévigné, set in type and stained by a program.'],
  },
  rights: 'http://creativecommons.org/publicdomain/zero/1.0/',
  items: DEMO.map(({ label }, i) => ({
    id: `canvas/${i + 1}`,
    type: 'Canvas',
    label: { none: [label] },
    ...PAGE_SIZE,
    items: [{ id: `page/${i + 1}`, type: 'AnnotationPage', items: [buildPaintingAnnotation(i + 1)] }],
  })),
};

const browser = await launchBrowser();
for (const [i, { spec, text }] of DEMO.entries()) {
  await (await renderPage(browser, spec)).jpeg({ quality: 80, mozjpeg: true }).toFile(`iiif/demo/${i + 1}.jpg`);
  writeFileSync(`iiif/demo/${i + 1}.txt`, `${text.join('\n')}\n`);
}
writeFileSync('iiif/demo/manifest.json', `${JSON.stringify(manifest, null, 2)}\n`);

for (const [name, text] of Object.entries(FOREIGN)) {
  const style = `font:42px/70px "Junicode Two Beta","Noto Serif Hebrew","Noto Naskh Arabic";white-space:nowrap`;
  const image = await renderPage(browser, { content: toParagraphs(text), style, seed: name.length });
  await image
    .extract({ left: 60, top: 70, width: 1100, height: 840 })
    .greyscale()
    .jpeg({ quality: 70, mozjpeg: true })
    .toFile(`test/fixtures/${name}.jpg`);
}
await browser.close();
