import type { Point } from '../../src/geometry/box.ts';
import { formatPoints } from '../../src/geometry/polyline.ts';
import { parseTranscript } from '../../src/transcripts/parse/parse-transcript.ts';
import { buildElement, buildTextElement, type XmlAttributes } from '../../src/transcripts/serialize/xml-writer.ts';

export interface LineSpec {
  text?: string;
  baseline?: Point[];
  outline?: Point[];
  attributes?: XmlAttributes;
  /** XML. It replaces the `TextEquiv`. */
  content?: string;
}

export const buildTextEquiv = (text: string, index?: number): string =>
  buildElement('TextEquiv', { index }, buildTextElement('Unicode', text));

function buildPageLine({ text = '', baseline, outline, attributes, content }: LineSpec): string {
  const coords = outline ? buildElement('Coords', { points: formatPoints(outline) }) : '';
  const baselineElement = baseline ? buildElement('Baseline', { points: formatPoints(baseline) }) : '';
  return buildElement('TextLine', attributes, coords + baselineElement + (content ?? buildTextEquiv(text)));
}

export const buildPageXml = (
  content: string,
  { width, height } = { width: 1000, height: 1500 },
  imageFilename?: string,
): string =>
  buildElement('PcGts', {}, buildElement('Page', { imageFilename, imageWidth: width, imageHeight: height }, content));

export const buildRegion = (lines: LineSpec[], attributes: XmlAttributes = {}, name = 'TextRegion'): string =>
  buildElement(name, attributes, lines.map(buildPageLine));

/** A horizontal line that is 40 high. */
export function buildLineSpec(
  text: string,
  y = 100,
  from = 100,
  to = 900,
): Required<Pick<LineSpec, 'text' | 'baseline' | 'outline'>> {
  const [baseline, top, bottom] = [y, y - 29, y + 11].map((row): Point[] => [
    [from, row],
    [to, row],
  ]);
  return { text, baseline, outline: [...top, ...bottom.reverse()] };
}

export const parsePageLines = (...lines: LineSpec[]) => parseTranscript(buildPageXml(buildRegion(lines)), 'test.xml');
