import xss, { type IFilterXSSOptions } from 'xss';

// The package is CommonJS, and its types do not declare these members on the default export.
const { FilterXSS, escapeAttrValue, friendlyAttrValue, getDefaultWhiteList } = xss as unknown as typeof import('xss');

const HTML_TAGS = new Set([...Object.keys(getDefaultWhiteList()), 'html', 'body', 'iframe', 'form', 'input', 'svg']);

const createFilter = (whiteList: IFilterXSSOptions['whiteList']): InstanceType<typeof FilterXSS> =>
  new FilterXSS({
    whiteList,
    stripIgnoreTagBody: ['script', 'style'],
    // Other HTML tags are removed. Unknown tags are escaped, because editors write "In princ<ipio>".
    onIgnoreTag: (tag) => (HTML_TAGS.has(tag) ? '' : undefined),
    safeAttrValue: (_tag, name, value) => {
      const decoded = friendlyAttrValue(value);
      return ['href', 'src'].includes(name) && !/^(https?:|mailto:)/i.test(decoded) ? '' : escapeAttrValue(decoded);
    },
  });

/** The tags that section 4.5 of the Presentation API allows. */
const htmlFilter = createFilter({
  a: ['href'],
  b: [],
  br: [],
  i: [],
  img: ['src', 'alt'],
  p: [],
  small: [],
  span: [],
  sub: [],
  sup: [],
});

const svgFilter = createFilter({
  svg: ['xmlns'],
  g: [],
  path: ['d'],
  polygon: ['points'],
  polyline: ['points'],
  rect: ['x', 'y', 'width', 'height'],
  circle: ['cx', 'cy', 'r'],
  ellipse: ['cx', 'cy', 'rx', 'ry'],
});

/** For properties that may hold HTML. Viewers render these as HTML even if the text does not start with a tag. */
export const sanitizeHtml = (text: string): string => (/<[a-z/!?]/i.test(text) ? htmlFilter.process(text) : text);

/**
 * Labels are plain text (Presentation 3, section 4.5), so they are published verbatim. The exception is a label that
 * could run code in a viewer that parsed it as HTML: one with a script or style element, or a tag with an attribute.
 */
export function sanitizeLabel(text: string): string {
  const hasAttribute = text.split('>').some((segment) => /<[a-z].*/is.exec(segment)?.[0].includes('='));
  return hasAttribute || /<(script|style)\b/i.test(text) ? htmlFilter.process(text) : text;
}

export const sanitizeSvg = (text: string): string => svgFilter.process(text);

export const escapeHtmlText = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
