import type { Element } from '@xmldom/xmldom';
import { Fault } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { decodeXml } from '../../domain/text-decoding.ts';
import type { Transcript, TranscriptLine } from '../../domain/transcript.ts';
import { findVersionStamp } from '../version-stamp.ts';
import { createAltoDialect } from './alto.ts';
import type { Dialect, ReportOmission } from './dialect.ts';
import { completeLineGeometry, equalizeHeights } from './line-geometry.ts';
import { mapTagsToWords, removeInvisibleCharacters } from './line-text.ts';
import { createPageDialect } from './page-xml.ts';
import { getChildren, getDescendants, parseXml } from './xml-reader.ts';

/** Parses one page of ALTO or PAGE. `name` identifies the file in error messages. */
export function parseTranscript(xml: string | Uint8Array, name: string): Transcript {
  const root = parseXml(typeof xml === 'string' ? xml : decodeXml(xml, name), name);
  const page = getSinglePage(root, name);
  const omissionCounts = new Map<string, number>();
  const reportOmission: ReportOmission = (description) =>
    omissionCounts.set(description, (omissionCounts.get(description) ?? 0) + 1);
  const dialect =
    root.localName === 'alto' ? createAltoDialect(root, page, reportOmission) : createPageDialect(page, reportOmission);
  const version = findVersionStamp(getChildren(root, 'Description', 'Metadata')[0]?.textContent ?? '');
  // Dubia's own export must give back exactly the published text.
  const cleanText = version ? (text: string): string => text : removeInvisibleCharacters;
  const lines = readLines(dialect, cleanText, reportOmission, name);
  if (version) omissionCounts.delete('alternative reading');
  return {
    ...dialect.header,
    name,
    imageName: dialect.header.imageName?.trim().split(/[\\/]/).at(-1) || undefined,
    version,
    lines: equalizeHeights(lines),
    zones: dialect.blocks.map((block) => ({ type: dialect.getType(block), outline: dialect.getOutline(block) })),
    omissions: [...omissionCounts].map(([description, count]) => ({ description, count })),
  };
}

function getSinglePage(root: Element, name: string): Element {
  const pages = getDescendants(root, 'Page');
  if (root.localName !== 'alto' && root.localName !== 'PcGts')
    throw new Fault('input', `${name} is neither ALTO nor PAGE: its root element is "${root.localName}".`);
  if (pages.length !== 1)
    throw new Fault('input', `${name} holds ${pages.length} pages. Export one file for each page.`);
  const lineCount = getDescendants(root, 'TextLine').length;
  if (lineCount > LIMITS.linesPerPage)
    throw new Fault('limit', `${name} has ${lineCount} lines, and the limit is ${LIMITS.linesPerPage}.`);
  return pages[0];
}

function readLines(
  dialect: Dialect,
  cleanText: (text: string) => string,
  reportOmission: ReportOmission,
  name: string,
): TranscriptLine[] {
  const lines: TranscriptLine[] = [];
  let unlocatedCount = 0;
  for (const [block, blockElement] of dialect.blocks.entries()) {
    const zone = dialect.getType(blockElement);
    for (const element of dialect.getLines(blockElement)) {
      const id = dialect.getId(element);
      const assertLimit = (count: number, unit: string, limit: number): void => {
        if (count > limit)
          throw new Fault(
            'limit',
            `Line ${id ?? lines.length + 1} of ${name} has ${count} ${unit}, and the limit is ${limit}.`,
          );
      };
      const baseline = dialect.getBaseline(element);
      const outline = dialect.getOutline(element);
      const taggedText = dialect.getText(element);
      const text = cleanText(taggedText.text);
      assertLimit(baseline.length + outline.length, 'points', LIMITS.pointsPerLine);
      assertLimit(text.trim().normalize().length, 'characters', LIMITS.lineCharacters);
      assertLimit(taggedText.tags.length, 'tags', LIMITS.lineCharacters);
      const geometry = completeLineGeometry(baseline, outline);
      if (geometry) {
        const wordAttributes = mapTagsToWords(taggedText, cleanText, reportOmission);
        lines.push({ id, text, type: dialect.getType(element), zone, block, ...geometry, wordAttributes });
      } else if (text) {
        reportOmission('line without coordinates');
        unlocatedCount++;
      }
    }
  }
  if (lines.length === 0 && unlocatedCount > 0)
    throw new Fault(
      'input',
      `${name} cannot be fitted to a page: none of its ${unlocatedCount} lines has coordinates.`,
    );
  return lines;
}
