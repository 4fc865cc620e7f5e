import { escape as escapeHtml } from 'html-escaper';
import type { Rate, Scores } from './score.ts';

export interface Evaluation extends Scores {
  label: string;
  pages: number;
  /** The number of words at whose position the ground truth has no line. They are not scored. */
  strayWords: number;
  warnings: string[];
  /** The scores when curly quotation marks, long s and hyphen signs count as their ASCII forms on both sides. */
  ignoringConventions: Pick<Scores, 'cer' | 'wer' | 'score' | 'auroc' | 'calibrationError'>;
}

const formatFraction = (value: number | null): string => (value === null ? 'n/a' : `${(100 * value).toFixed(1)}%`);
const formatRate = ({ value, interval }: Rate): string =>
  `${formatFraction(value)} (95%: ${interval.map(formatFraction).join(' to ')})`;

export function listSummaryRows(result: Evaluation): [name: string, value: string][] {
  return [
    ['Scored', `${result.pages} pages, ${result.lines} lines, ${result.words} words`],
    ['Character error rate', formatRate(result.cer)],
    ['Word error rate', formatRate(result.wer)],
    ['Character error rate, ignoring conventions', formatRate(result.ignoringConventions.cer)],
    ['Word error rate, ignoring conventions', formatRate(result.ignoringConventions.wer)],
    ['Score', result.score.toFixed(4)],
    ['AUROC of confidence', result.auroc?.toFixed(3) ?? 'n/a'],
    ['Calibration error', result.calibrationError.toFixed(3)],
    ['Right words flagged to catch 90% of errors', formatFraction(result.alarmsAt90)],
    ['Wrong words with the right text offered', formatFraction(result.offered)],
    ['Words outside the true lines', String(result.strayWords)],
  ];
}

const STYLE = `body{font:16px/1.5 Georgia,serif;max-width:56rem;margin:2rem auto;padding:0 1rem;color:#26211b;background:#fbf8f1}
h1,h2{font-weight:400}table{border-collapse:collapse}td,th{padding:.15rem 1.5rem .15rem 0;text-align:left;border-bottom:1px solid #e4dccb}
th{font-weight:400;color:#6b6254}.plots{display:flex;flex-wrap:wrap;gap:2rem}figure{margin:0;flex:1 1 20rem}figcaption,i{color:#6b6254}
svg{font:11px system-ui,sans-serif}.confusions{columns:10rem}`;

/** One self-contained page. */
export function renderHtmlReport(result: Evaluation): string {
  const renderGrapheme = (text: string): string =>
    text.trim() ? escapeHtml(text) : `<i>${text ? 'space' : 'nothing'}</i>`;
  const maxBinSize = Math.max(...result.reliability.map((bin) => bin.words));
  const bins = result.reliability.map(({ confidence, accuracy, words }) => ({
    x: confidence,
    y: accuracy,
    radius: 2 + 7 * Math.sqrt(words / maxBinSize),
  }));
  const plots: Plot[] = [
    {
      title: 'Reliability',
      points: bins,
      xLabel: 'Confidence',
      yLabel: 'Words that are right',
      caption: 'Calibrated confidence lies on the diagonal. Larger dots hold more words.',
    },
    {
      title: 'Errors found against words checked',
      points: result.review.map(({ checked, found }) => ({ x: checked, y: found })),
      xLabel: 'Words checked, least confident first',
      yLabel: 'Wrong words found',
      caption: 'Checking in random order would follow the diagonal.',
    },
  ];
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(result.label)}: evaluation</title><style>${STYLE}</style>
<h1>${escapeHtml(result.label)}</h1>
${result.warnings.map((warning) => `<p><b>Note:</b> ${escapeHtml(warning)}</p>`).join('\n')}
<table>${listSummaryRows(result)
    .map(([name, value]) => `<tr><th>${name}</th><td>${value}</td></tr>`)
    .join('\n')}</table>
<p><i>Conventions are curly or straight quotation marks, long or round s, and the choice of hyphen sign.</i></p>
<div class="plots">
${plots.map(renderPlot).join('\n')}
</div>
<h2>Commonest confusions</h2><p>What is written → what was read.</p>
<ol class="confusions">${result.confusions.map(({ truth, read, count }) => `<li>${renderGrapheme(truth)} → ${renderGrapheme(read)} <i>×${count}</i></li>`).join('\n')}</ol>
</html>
`;
}

interface Plot {
  title: string;
  /** Coordinates are in [0, 1]. A point with a radius is drawn as a dot. */
  points: { x: number; y: number; radius?: number }[];
  xLabel: string;
  yLabel: string;
  caption: string;
}

/** The plot area, in SVG units. */
const LEFT = 52;
const TOP = 12;
const SIDE = 280;
const toSvgX = (x: number): number => Math.round(LEFT + SIDE * x);
const toSvgY = (y: number): number => Math.round(TOP + SIDE * (1 - y));

function renderPlot({ title, points, xLabel, yLabel, caption }: Plot): string {
  const grid = [0, 0.25, 0.5, 0.75, 1].map(
    (tick) => `<path d="M${LEFT} ${toSvgY(tick)}h${SIDE}M${toSvgX(tick)} ${TOP}v${SIDE}" stroke="#e4dccb"/>
<text x="${toSvgX(tick)}" y="${TOP + SIDE + 16}" text-anchor="middle">${100 * tick}%</text><text x="${LEFT - 6}" y="${toSvgY(tick) + 4}" text-anchor="end">${100 * tick}%</text>`,
  );
  const dots = points.map(({ x, y, radius }) =>
    radius ? `<circle cx="${toSvgX(x)}" cy="${toSvgY(y)}" r="${radius.toFixed(1)}" fill="#8c2318"/>` : '',
  );
  return `<figure><h2>${title}</h2><svg viewBox="0 0 350 332" role="img" aria-label="${title}">${grid.join('')}
<path d="M${LEFT} ${TOP + SIDE}L${LEFT + SIDE} ${TOP}" stroke="#8a8170" stroke-dasharray="4"/>
<polyline points="${points.map(({ x, y }) => `${toSvgX(x)},${toSvgY(y)}`).join(' ')}" fill="none" stroke="#8c2318" stroke-width="2"/>
${dots.join('')}
<text x="${toSvgX(0.5)}" y="328" text-anchor="middle">${xLabel}</text><text transform="translate(11 ${toSvgY(0.5)}) rotate(-90)" text-anchor="middle">${yLabel}</text>
</svg><figcaption>${caption}</figcaption></figure>`;
}
