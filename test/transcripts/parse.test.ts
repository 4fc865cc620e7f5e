import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Fault } from '../../src/domain/errors.ts';
import type { Transcript } from '../../src/domain/transcript.ts';
import { parseTranscript } from '../../src/transcripts/parse/parse-transcript.ts';
import { buildElement, escapeXml } from '../../src/transcripts/serialize/xml-writer.ts';
import { buildLineSpec, buildPageXml, buildRegion, buildTextEquiv, parsePageLines } from './support.ts';

const word = fc.stringMatching(/^[a-zéꝑ<&"']{1,8}$/);
const words = fc.array(word, { minLength: 1, maxLength: 8 });
const getTexts = ({ lines }: Transcript): string[] => lines.map((line) => line.text);

const buildAltoLine = (content: string, attributes = ''): string =>
  `<TextLine HPOS="100" VPOS="71" WIDTH="800" HEIGHT="40" ${attributes}>${content}</TextLine>`;
const buildAlto = (blocks: string, header = ''): string =>
  `<alto>${header}<Layout><Page WIDTH="1000" HEIGHT="1500"><PrintSpace>${blocks}</PrintSpace></Page></Layout></alto>`;
const parseAltoLine = (content: string, header = ''): Transcript =>
  parseTranscript(buildAlto(`<TextBlock>${buildAltoLine(content)}</TextBlock>`, header), 'test.xml');
const buildString = (text: string): string => `<String CONTENT="${escapeXml(text)}"/>`;

describe('ALTO', () => {
  test('gives the same lines as PAGE', async () => {
    await fc.assert(
      fc.property(words, (texts) => {
        const line = buildAltoLine(texts.map(buildString).join(''), 'BASELINE="100 100 900 100"');
        const alto = parseTranscript(buildAlto(`<TextBlock>${line}</TextBlock>`), 'test.xml');
        expect(alto).toEqual(parsePageLines(buildLineSpec(texts.join(' '))));
        expect(alto.lines).toMatchObject([{ text: texts.join(' '), height: 40 }]);
      }),
    );
  });

  test('joins the strings between two SP elements', async () => {
    await fc.assert(
      fc.property(fc.array(words, { minLength: 2 }), (splitWords) => {
        const content = splitWords.map((parts) => parts.map(buildString).join('')).join('<SP/>');
        expect(getTexts(parseAltoLine(content))).toEqual([splitWords.map((parts) => parts.join('')).join(' ')]);
      }),
    );
  });

  test('separates strings that have a gap but no SP', () => {
    const [first, second] = [100, 300].map(
      (x) => `<String CONTENT="et" HPOS="${x}" VPOS="71" WIDTH="50" HEIGHT="40"/>`,
    );
    expect(getTexts(parseAltoLine(`${first}${second}<SP/>${buildString('in')}`))).toEqual(['et et in']);
  });

  test.each([
    ['mor-', '<HYP CONTENT="-"/>', 'mor-'],
    ['mor', '<SP/><HYP CONTENT="&#173;"/>', 'mor-'],
    ['mor', '<HYP CONTENT="¬"/>', 'mor-'],
    ['mor', '<HYP CONTENT="173"/>', 'mor-'],
    ['mor', '<HYP CONTENT="⸗"/>', 'mor⸗'],
    ['mor\u00ad', '<HYP CONTENT="-"/>', 'mor-'],
    ['mor\u00adning', '', 'morning'],
  ])('reads %s%s as %s', (text, hyphen, expected) => {
    expect(getTexts(parseAltoLine(buildString(text) + hyphen))).toEqual([expected]);
  });

  test('resolves several TAGREFS of any kind, and lists those that describe content', () => {
    const tags = '<Tags><LayoutTag ID="a" LABEL="MarginTextZone"/><NamedEntityTag ID="b" LABEL="Person"/></Tags>';
    const strings = '<String CONTENT="dñs" TAGREFS="b" SUBS_TYPE="Abbreviation" SUBS_CONTENT="dominus"/>';
    const xml = buildAlto(`<TextBlock TAGREFS="missing b a">${buildAltoLine(strings)}</TextBlock>`, tags);
    expect(parseTranscript(xml, 'test.xml')).toMatchObject({
      lines: [{ zone: 'MarginTextZone', wordAttributes: { 0: { expansion: 'dominus' } } }],
      omissions: [{ description: 'tag "Person"', count: 1 }],
    });
  });

  test.each([
    [
      'ReadingOrder',
      '',
      '<ReadingOrder><OrderedGroup><ElementRef REF="b"/><ElementRef REF="a"/></OrderedGroup></ReadingOrder>',
    ],
    ['IDNEXT', 'IDNEXT="a"', ''],
  ])('orders blocks by %s', (_, attribute, header) => {
    const [a, b] = ['second', 'first'].map((text) => buildAltoLine(buildString(text)));
    const xml = buildAlto(`<TextBlock ID="a">${a}</TextBlock><TextBlock ID="b" ${attribute}>${b}</TextBlock>`, header);
    expect(getTexts(parseTranscript(xml, 'test.xml'))).toEqual(['first', 'second']);
  });

  test('takes a missing page size from the print space and margins', () => {
    const spaces = `<TopMargin HPOS="0" VPOS="0" WIDTH="2100" HEIGHT="200"/>
      <BottomMargin HPOS="0" VPOS="2700" WIDTH="2100" HEIGHT="270"/><PrintSpace HPOS="90" VPOS="200" WIDTH="1900" HEIGHT="2500"/>`;
    const xml = `<alto><Description><MeasurementUnit>mm10</MeasurementUnit></Description><Page>${spaces}</Page></alto>`;
    expect(parseTranscript(xml, 'test.xml')).toMatchObject({ width: 2100, height: 2970, isInPixels: false });
  });
});

describe('PAGE', () => {
  const shuffledIndices = fc.shuffledSubarray([0, 1, 2, 3, 10], { minLength: 5 });
  const sortedTexts = ['0', '1', '2', '3', '10'];

  test('takes the TextEquiv with the lowest index, and lists the others', async () => {
    await fc.assert(
      fc.property(shuffledIndices, (indices) => {
        const content = indices.map((index) => buildTextEquiv(`text ${index}`, index + 1)).join('');
        expect(parsePageLines({ ...buildLineSpec(''), content })).toMatchObject({
          lines: [{ text: 'text 0' }],
          omissions: [{ description: 'alternative reading', count: 4 }],
        });
      }),
    );
  });

  test('follows nested reading order groups, and puts unlisted regions last', async () => {
    await fc.assert(
      fc.property(shuffledIndices, shuffledIndices, (regionOrder, referenceOrder) => {
        const references = referenceOrder.map((index) =>
          buildElement('OrderedGroupIndexed', { index }, `<RegionRefIndexed index="0" regionRef="r${index}"/>`),
        );
        const regions = ['unlisted', ...regionOrder].map((name) =>
          buildRegion([buildLineSpec(`${name}`)], { id: `r${name}` }),
        );
        const xml = buildPageXml(
          `<ReadingOrder><OrderedGroup>${references.join('')}</OrderedGroup></ReadingOrder>${regions.join('')}`,
        );
        expect(getTexts(parseTranscript(xml, 'test.xml'))).toEqual([...sortedTexts, 'unlisted']);
      }),
    );
  });

  test("orders lines by Transkribus's readingOrder", async () => {
    await fc.assert(
      fc.property(shuffledIndices, (indices) => {
        const lines = indices.map((i) => ({
          ...buildLineSpec(`${i}`),
          attributes: { custom: `readingOrder {index:${i};}` },
        }));
        expect(getTexts(parsePageLines(...lines))).toEqual(sortedTexts);
      }),
    );
  });

  test('reads table cells row by row, each as a block', () => {
    const cells = ['00', '10', '01', '11'].map((name) =>
      buildRegion([buildLineSpec(name)], { row: name[0], col: name[1] }, 'TableCell'),
    );
    const { lines } = parseTranscript(buildPageXml(`<TableRegion>${cells.join('')}</TableRegion>`), 'test.xml');
    expect(lines.map(({ text, block }) => `${block}:${text}`)).toEqual(['0:00', '1:01', '2:10', '3:11']);
  });

  test('reads the Point elements of 2010, and text that only words have', () => {
    const { outline } = buildLineSpec('');
    const points = outline.map(([x, y]) => buildElement('Point', { x, y })).join('');
    const wordElements = ['in', 'ipso'].map((text) => `<Word>${buildTextEquiv(text)}</Word>`).join('');
    const [line] = parsePageLines({ content: `<Coords>${points}</Coords>${wordElements}` }).lines;
    expect(line).toMatchObject({ text: 'in ipso', outline, height: 40, hasBaseline: false });
    expect(line.baseline[0][1]).toBeCloseTo(100, 0);
  });

  test('maps tags to words, and lists those that Dubia cannot store', () => {
    const custom = [
      'abbrev {offset:0; length:1; expansion:per;}',
      'abbrev {offset:7; length:3;expansion:domi\\u003bnus\\u0020deus;}',
      'textStyle {offset:12; length:6;strikethrough}',
      'supplied {offset:19; length:1;}',
      'person {offset:7; length:3;} unclear {offset:0; length:5;}',
    ].join(' ');
    const { lines, omissions } = parsePageLines({
      ...buildLineSpec('ꝑsona  dñs, et cum finis'),
      attributes: { custom },
    });
    expect(lines[0].wordAttributes).toEqual({
      0: { expansion: 'persona' },
      1: { expansion: 'domi;nus deus,' },
      2: { mark: 'deleted' },
      3: { mark: 'deleted' },
    });
    expect(omissions.map(({ description }) => description)).toEqual([
      'tag "person"',
      'tag "unclear"',
      'tag "supplied" on part of a word',
    ]);
  });

  test('reverses a backwards baseline, but not that of a line that is upside down', () => {
    const { baseline, outline } = buildLineSpec('');
    const backwards = baseline.toReversed();
    const outlineBelow = outline.map(([x, y]): [number, number] => [x, 200 - y]);
    const { lines } = parsePageLines(
      { baseline: backwards, outline },
      { baseline: backwards },
      { baseline: backwards, outline: outlineBelow },
    );
    expect(lines.map((line) => line.baseline)).toEqual([baseline, baseline, backwards]);
  });

  test('lists lines without coordinates, and refuses a file that has only those', () => {
    expect(parsePageLines(buildLineSpec('a'), { text: 'b' }).omissions).toEqual([
      { description: 'line without coordinates', count: 1 },
    ]);
    expect(() => parsePageLines({ text: 'b' })).toThrow('none of its 1 lines has coordinates');
  });
});

describe('any file', () => {
  const xml = buildPageXml(
    buildRegion([
      { ...buildLineSpec('bärley mor-'), attributes: { custom: 'abbrev {offset:0; length:6; expansion:x;}' } },
    ]),
  );
  const declareEncoding = (encoding: string): string => `<?xml version="1.0" encoding="${encoding}"?>\r\n${xml}`;

  test.each([
    ['Latin-1', Buffer.from(declareEncoding('ISO-8859-1'), 'latin1')],
    ['UTF-8 with a BOM', Buffer.from(`\ufeff${declareEncoding('UTF-8')}`)],
    ['UTF-8 with a stale declaration', Buffer.from(declareEncoding('windows-1252'))],
    ['UTF-16LE', Buffer.from(`\ufeff${declareEncoding('UTF-16')}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${declareEncoding('UTF-16')}`, 'utf16le').swap16()],
  ])('is decoded from %s', (_, bytes) => {
    expect(getTexts(parseTranscript(bytes, 'test.xml'))).toEqual(['bärley mor-']);
  });

  test.each([
    [Buffer.from(xml, 'latin1'), 'test.xml cannot be decoded as UTF-8'],
    ['<alto><Page>', 'test.xml is not well-formed'],
    ['<mets/>', 'its root element is "mets"'],
    ['<alto><Page/><Page/></alto>', 'holds 2 pages'],
    [buildPageXml(`${'<a>'.repeat(5000)}${'</a>'.repeat(5000)}`), 'more than 64 deep'],
    [buildPageXml(buildRegion(Array(2001).fill({}))), 'has 2001 lines, and the limit is 2000'],
    [buildPageXml(buildRegion([buildLineSpec('a'.repeat(4001))])), '4001 characters, and the limit is 4000'],
  ])('is refused with the cause (%#)', (content, message) => {
    expect(() => parseTranscript(content, 'test.xml')).toThrow(message);
  });

  test('gives finite geometry or a Fault, whatever its attribute values', async () => {
    const alto = buildAlto(`<TextBlock>${buildAltoLine(buildString('a'), 'BASELINE="1 2 3 4"')}</TextBlock>`);
    const value = fc.oneof(
      fc.constantFrom(
        '',
        '-1',
        '0',
        'NaN',
        '1e999',
        '5,5 5,5',
        '0,0 9,9 0,9 9,0',
        '1e999,0 0,1e999 5,5',
        'a {offset:-3; length:x}',
      ),
      fc.array(fc.integer({ min: -50, max: 50 })).map((numbers) => numbers.join(' ')),
    );
    await fc.assert(
      fc.property(
        fc.constantFrom(xml, alto),
        fc.array(fc.option(value, { freq: 2 }), { minLength: 12 }),
        (template, values) => {
          const remainingValues = [...values];
          const corrupted = template.replace(/="([^"]*)"/g, (_, original) => `="${remainingValues.pop() ?? original}"`);
          const parseLines = (): Transcript['lines'] => {
            try {
              return parseTranscript(corrupted, 'test.xml').lines;
            } catch (error) {
              expect(error).toBeInstanceOf(Fault);
              return [];
            }
          };
          for (const { baseline, height } of parseLines()) {
            expect(baseline.length).toBeGreaterThan(1);
            expect([...baseline.flat(), height].filter((number) => !Number.isFinite(number))).toEqual([]);
          }
        },
      ),
      { numRuns: 400 },
    );
  });
});
