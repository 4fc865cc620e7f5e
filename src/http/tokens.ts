import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { Fault } from '../domain/errors.ts';
import { writeFileAtomicallySync } from '../util/atomic-write.ts';
import type { AccessToken } from './auth.ts';

const MIN_SECRET_LENGTH = 12;

/** Parses `[name:]secret` values. Errors identify a token by its position, so that no secret is logged. */
export function parseTokens(values: string[]): AccessToken[] {
  const tokens = values.map((value, index) => {
    const [, name, secret = ''] = /^(?:([^:]+):)?([!-~]+)$/.exec(value.trim()) ?? [];
    if (secret.length >= MIN_SECRET_LENGTH) return { name, secret };
    const constraint = `at least ${MIN_SECRET_LENGTH} ASCII characters, with no spaces`;
    throw new Fault('usage', `Token ${index + 1} must have ${constraint}.`);
  });
  for (const [index, { secret }] of tokens.entries()) {
    const firstIndex = tokens.findIndex((token) => token.secret === secret);
    if (firstIndex < index)
      throw new Fault(
        'usage',
        `Tokens ${firstIndex + 1} and ${index + 1} have the same secret. Give each editor a different one.`,
      );
  }
  return tokens;
}

/** The data directory's token. It is generated on first use, and only its owner may read the file. */
export function readOrCreateToken(path: string): string {
  if (!existsSync(path)) writeFileAtomicallySync(path, `${randomBytes(24).toString('base64url')}\n`, { mode: 0o600 });
  return readFileSync(path, 'utf8');
}
