// DOM helpers. They match local names, because each version of ALTO and PAGE has its own namespace.

import { DOMParser, type Element, onErrorStopParsing } from '@xmldom/xmldom';
import { Fault, getErrorMessage } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import type { Point } from '../../geometry/box.ts';

/** Returns the root element. The parser resolves no external entities. */
export function parseXml(xml: string, name: string): Element {
  let root: Element;
  try {
    const parser = new DOMParser({
      onError: onErrorStopParsing,
      locator: false,
      // The default follows XML 1.1, and would replace U+0085 and U+2028 in text.
      normalizeLineEndings: (source) => source.replace(/\r\n?/g, '\n'),
    });
    root = parser.parseFromString(xml.trim(), 'text/xml').documentElement as Element;
  } catch (error) {
    const [reason] = getErrorMessage(error).split('\n');
    throw new Fault('input', `${name} is not well-formed XML (${reason.slice(0, 200)}). Export it again.`);
  }
  let level = [root];
  for (let depth = 0; depth < LIMITS.xmlDepth; depth++) level = level.flatMap((element) => getChildren(element));
  if (level.length > 0) throw new Fault('limit', `${name} nests its elements more than ${LIMITS.xmlDepth} deep.`);
  return root;
}

/** The child elements that have one of `names`, or all of them if no name is given. */
export function getChildren(parent: Element | undefined, ...names: string[]): Element[] {
  const children: Element[] = [];
  for (let node = parent?.firstChild; node; node = node.nextSibling) {
    const isElement = node.nodeType === node.ELEMENT_NODE;
    if (isElement && (names.length === 0 || names.includes(node.localName ?? ''))) children.push(node as Element);
  }
  return children;
}

export const getChild = (parent: Element | undefined, name: string): Element | undefined =>
  getChildren(parent, name)[0];

export const getDescendants = (element: Element, name: string): Element[] => [
  ...element.getElementsByTagNameNS('*', name),
];

/** `element`, its parent, and so on up to the root element. */
export function getAncestry(element: Element): Element[] {
  const parent = element.parentNode;
  return parent?.nodeType === element.ELEMENT_NODE ? [element, ...getAncestry(parent as Element)] : [element];
}

/** Undefined if the attribute is absent or not a finite number. */
export function getNumber(element: Element | undefined, attribute: string): number | undefined {
  const value = Number.parseFloat(element?.getAttribute(attribute) ?? '');
  return Number.isFinite(value) ? value : undefined;
}

/** Parses `x,y x,y`, `x y x y` and `(x,y) (x,y)`, all of which ALTO allows. */
export function parsePoints(text: string | null | undefined): Point[] {
  const numbers = (text?.match(/-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/gi) ?? []).map(Number);
  return Array.from({ length: numbers.length >> 1 }, (_, i) => [numbers[2 * i], numbers[2 * i + 1]]);
}
