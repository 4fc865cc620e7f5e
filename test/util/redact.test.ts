import { expect, onTestFinished, test, vi } from 'vitest';
import { createLogger } from '../../src/util/logger.ts';
import { redactUrls } from '../../src/util/redact.ts';

test.each([
  [
    'Page 1 of https://example.org/m.json?token=abc&v=2 failed',
    'Page 1 of https://example.org/m.json?token=***&v=*** failed',
  ],
  ['Cannot open "https://example.org/m?sig=a%2Fb".', 'Cannot open "https://example.org/m?sig=***".'],
  ['(https://example.org/m?abc123).', '(https://example.org/m?***).'],
  ['https://example.org/m?YWJjZA==', 'https://example.org/m?***'],
  ['https://example.org/uv#?manifest=https://example.org/m?key=abc', 'https://example.org/uv#?manifest=***'],
  ['example.org/my manifest?token=abc: no such file', 'example.org/my manifest?token=***: no such file'],
  ['redis://user:p@ss@example.org:6379/0', 'redis://***@example.org:6379/0'],
])('the secrets in %s are masked', (text, expected) => {
  expect(redactUrls(text)).toBe(expected);
});

test.each(['https://example.org/iiif/a@b/manifest.json', 'Did you mean --runs?', 'kept "quis?et", where x=1'])(
  '%s has no secret and is unchanged',
  (text) => expect(redactUrls(text)).toBe(text),
);

test.each(['text', 'json'] as const)('a %s log masks URLs in messages, fields and stack traces', (logFormat) => {
  const lines: string[] = [];
  const spy = vi.spyOn(process.stderr, 'write').mockImplementation((line) => lines.push(String(line)) > 0);
  onTestFinished(() => spy.mockRestore());
  const source = 'https://example.org/m?token=SECRET';
  createLogger({ logFormat }).error({ source, err: new Error(`GET ${source}`) }, `Cannot open "${source}"`);
  expect(lines).toEqual([expect.stringContaining('https://example.org/m?token=***')]);
  expect(lines[0]).not.toContain('SECRET');
  if (logFormat === 'json') expect(JSON.parse(lines[0]).source).toBe('https://example.org/m?token=***');
});
