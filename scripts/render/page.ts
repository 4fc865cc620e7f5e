import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Browser } from 'playwright-core';
import sharp, { type Sharp } from 'sharp';

export interface PageSpec {
  /** HTML, laid out on a leaf 1,200 by 1,600 pixels. */
  content: string;
  /** CSS for the block of text. */
  style: string;
  /** SVG drawn over the writing. */
  damage?: string;
  seed: number;
}

export const PAGE_SIZE = { width: 1200, height: 1600 };

function buildFontFace(family: string, name = family, range = 'U+0-FFFF'): string {
  const file = createRequire(import.meta.url).resolve(`@fontsource/${name}/files/${name}-latin-400-normal.woff2`);
  return `@font-face{font-family:${family};unicode-range:${range};src:url(data:font/woff2;base64,${readFileSync(file, 'base64')})}`;
}

// Fraktur's capitals are printers' forms, later than the book hands that these leaves imitate.
const FONTS = [
  buildFontFace('unifrakturmaguntia'),
  buildFontFace('unifrakturmaguntia', 'im-fell-english', 'U+41-5A'),
  buildFontFace('im-fell-english'),
  buildFontFace('meddon'),
];

const buildNoiseFilter = (frequency: number, octaves: number, seed: number): string =>
  `<feTurbulence type="fractalNoise" baseFrequency="${frequency}" numOctaves="${octaves}" seed="${seed}"/>`;
const buildTintFilter = (alpha: string): string =>
  `<feColorMatrix values="0 0 0 0 .3  0 0 0 0 .17  0 0 0 0 .05  ${alpha}"/>`;

function buildPageHtml({ content, style, damage = '', seed }: PageSpec): string {
  return `<meta charset="utf-8"><style>${FONTS.join('')}
body{margin:0;background:#f0e3c4;box-shadow:inset 0 0 110px #a9854e88,inset 46px 0 40px -30px #5a3d1a99;height:${PAGE_SIZE.height}px;overflow:hidden}
svg,main{position:absolute;inset:0}main{inset:140px 150px 150px 130px;color:#2f1f12;filter:url(#pen);${style}}
p{margin:0}b,.initial{font-weight:400;color:#a5281b}
</style><svg width="100%" height="100%">
<filter id="mottle">${buildNoiseFilter(0.004, 5, seed)}${buildTintFilter('.42 0 0 0 -.13')}</filter>
<filter id="grain">${buildNoiseFilter(0.35, 2, seed)}${buildTintFilter('.3 0 0 0 -.1')}</filter>
<filter id="pen">${buildNoiseFilter(0.045, 3, seed)}<feDisplacementMap in="SourceGraphic" scale="3.2" xChannelSelector="R" yChannelSelector="G"/>
<feGaussianBlur stdDeviation=".55" result="strokes"/>${buildNoiseFilter(0.02, 3, seed + 1)}${buildTintFilter('1 0 0 0 .42')}<feComposite in="strokes" operator="in"/></filter>
<filter id="seep" x="-50%" y="-50%" width="200%" height="200%">${buildNoiseFilter(0.008, 4, seed)}
<feDisplacementMap in="SourceGraphic" scale="170" xChannelSelector="R" yChannelSelector="G"/><feGaussianBlur stdDeviation="5"/></filter>
<radialGradient id="tide"><stop stop-color="#d9c294" stop-opacity=".86"/><stop offset=".7" stop-color="#cfb07a" stop-opacity=".6"/>
<stop offset="1" stop-color="#a87c3c" stop-opacity=".4"/></radialGradient>
<rect width="100%" height="100%" filter="url(#mottle)"/><rect width="100%" height="100%" filter="url(#grain)"/></svg>
<main>${content}</main><svg width="100%" height="100%">${damage}</svg>`;
}

export async function renderPage(browser: Browser, spec: PageSpec): Promise<Sharp> {
  const tab = await browser.newPage({ viewport: PAGE_SIZE });
  await tab.setContent(buildPageHtml(spec));
  await tab.evaluate('document.fonts.ready');
  const image = await tab.screenshot();
  await tab.close();
  return sharp(image);
}
