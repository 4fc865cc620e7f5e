import { escape as escapeHtml } from 'html-escaper';

export const XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n';

/** An undefined value omits the attribute. */
export type XmlAttributes = Record<string, string | number | boolean | undefined>;

/** Escapes markup. Control characters, which XML cannot represent, become U+FFFD. */
export const escapeXml = (text: string): string =>
  escapeHtml(text).replace(/[^\P{Cc}\t\n]|[\p{Cs}\ufffe\uffff]/gu, '\ufffd');

export function buildStartTag(name: string, attributes: XmlAttributes = {}): string {
  let tag = `<${name}`;
  for (const key in attributes) {
    const value = attributes[key];
    if (value !== undefined) tag += ` ${key}="${typeof value === 'string' ? escapeXml(value) : value}"`;
  }
  return `${tag}>`;
}

/** `content` is XML, and is not escaped. The items of an array are written on separate lines. */
export function buildElement(name: string, attributes: XmlAttributes = {}, content: string | string[] = ''): string {
  const startTag = buildStartTag(name, attributes);
  if (content.length === 0) return `${startTag.slice(0, -1)}/>`;
  return `${startTag}${Array.isArray(content) ? `\n${content.join('\n')}\n` : content}</${name}>`;
}

export const buildTextElement = (name: string, text: string, attributes?: XmlAttributes): string =>
  buildElement(name, attributes, escapeXml(text));

/** Importers select their schema by these attributes of the root element. */
export const buildSchemaAttributes = (namespace: string, schemaUrl: string): XmlAttributes => ({
  xmlns: namespace,
  'xmlns:xsi': 'http://www.w3.org/2001/XMLSchema-instance',
  'xsi:schemaLocation': `${namespace} ${schemaUrl}`,
});
