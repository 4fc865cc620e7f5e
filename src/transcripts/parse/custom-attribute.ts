// The `custom` attribute of PAGE, in the CSS-like syntax of Transkribus: `abbrev {offset:4; length:3; expansion:et;}`.

export interface CustomTag {
  name: string;
  /** A property without a value, such as `strikethrough`, has the value `true`. */
  properties: Map<string, string>;
}

export function parseCustomAttribute(custom: string | null): CustomTag[] {
  return (custom ?? '').split('}').flatMap((rule) => {
    const [name, body] = rule.split('{');
    return body === undefined ? [] : { name: name.trim(), properties: new Map(body.split(';').map(parseProperty)) };
  });
}

function parseProperty(declaration: string): [string, string] {
  const [name, ...valueParts] = declaration.split(':');
  const value = valueParts.length > 0 ? valueParts.join(':').trim() : 'true';
  return [name.trim(), value.replace(/\\u([\da-f]{4})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))];
}
