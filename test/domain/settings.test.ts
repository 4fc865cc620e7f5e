import { expect, test } from 'vitest';
import { parseSettingsFlags } from '../../src/cli/settings-flags.ts';
import { parseSettingsOverrides } from '../../src/domain/settings-schema.ts';

test.each([
  [{ runs: 0 }, 'runs: expected an integer from 1 to 50, but got 0.'],
  [{ runs: 2.5 }, 'runs: expected an integer from 1 to 50, but got 2.5.'],
  [{ runs: '5' }, 'runs: expected an integer from 1 to 50, but got "5".'],
  [{ temperature: Number.NaN }, 'temperature: expected a number from 0 to 2, but got NaN.'],
  [{ select: 'first' }, 'select: expected one of best, medoid, but got "first".'],
  [{ rectangle: { x: 0, y: 0, width: 0, height: 5 } }, /^rectangle\.width: expected an integer .* but got 0\.$/],
  [{ rnus: 2 }, /rnus/],
])('%j is refused with the setting, its limit and its value', (input, message) => {
  expect(() => parseSettingsOverrides(input)).toThrow(message);
});

test('flags give only the settings that were typed', () => {
  expect(parseSettingsFlags({})).toEqual({});
  expect(parseSettingsFlags({ runs: '20', temperature: '0', lines: 'whole', rectangle: '1,2,3,4' })).toEqual({
    runs: 20,
    temperature: 0,
    lines: 'whole',
    rectangle: { x: 1, y: 2, width: 3, height: 4 },
  });
  expect(parseSettingsFlags({ rectangle: 'full' })).toEqual({ rectangle: null });
});

test.each([
  [{ runs: '51' }, '--runs: expected an integer from 1 to 50, but got 51.'],
  [{ seed: '' }, /^--seed: .* but got ""/],
  [{ temperature: '0,7' }, '--temperature: expected a number from 0 to 2, but got "0,7".'],
  [{ rectangle: '1,2,3' }, /^--rectangle: .* but got "1,2,3"/],
])('the flags %j are held to the same schema', (flags, message) => {
  expect(() => parseSettingsFlags(flags)).toThrow(message);
});
