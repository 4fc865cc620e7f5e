import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { assertAddressAllowed, getAddressScope, getAllowedScope } from '../../src/net/address-policy.ts';
import type { Fetcher } from '../../src/net/fetcher.ts';
import { createDirectoryWithFiles, createTestFetcher, startMockIiifServer } from '../iiif/support.ts';
import { respondWithRedirect } from '../support/mock-iiif-server.ts';

// These tests pass addresses as text. Only the tests further down connect, and only to their own servers.
describe('the address rules', () => {
  it.each([
    ['public', ['93.184.216.34', '2606:2800:220:1::1', '64:ff9b::5db8:d822']],
    ['private', ['127.0.0.1', '0.0.0.0', '10.1.2.3', '172.16.0.1', '192.168.1.1', '100.64.0.1', '224.0.0.1']],
    ['private', ['::1', '::', 'fd00::1', '::7f00:1', '2002:7f00:1::']],
    ['link-local', ['169.254.1.1', 'fe80::1']],
  ])('classifies as %s: %j', (scope, addresses) => {
    expect(addresses.map(getAddressScope)).toEqual(addresses.map(() => scope));
  });

  it('classifies an IPv4 address that is embedded in IPv6', async () => {
    await fc.assert(
      fc.property(fc.constantFrom('10.0', '127.0', '169.254', '8.8'), fc.nat(255), (network, last) => {
        const address = `${network}.1.${last}`;
        expect([getAddressScope(`::ffff:${address}`), getAddressScope(`64:ff9b::${address}`)]).toEqual([
          getAddressScope(address),
          getAddressScope(address),
        ]);
      }),
    );
  });

  it('refuses a link-local address even to a trusted source', () => {
    expect(() => assertAddressAllowed('host', '169.254.1.1', 'private')).toThrow(/never requests/);
  });

  it('trusts the host and port of the source, and allowed hosts', () => {
    const getScope = (url: string, source: string, ...allowed: string[]) =>
      getAllowedScope(new URL(url), source, allowed);
    expect(getScope('http://lab:80/a', 'http://LAB/manifest')).toBe('private');
    expect(getScope('http://lab:81/a', 'http://lab/manifest')).toBe('public');
    expect(getScope('http://lab/a', '/books/manifest.json')).toBe('public');
    expect(getScope('http://lab:81/a', '/books', 'lab')).toBe('private');
    expect(getScope('http://lab:81/a', '/books', 'lab:82', 'la')).toBe('public');
    expect(getScope('https://lab/a', '/books', 'https://Lab:443/')).toBe('private');
  });
});

describe('a fetcher', () => {
  const fetchText = (fetcher: Fetcher, url: string, source = url) =>
    fetcher.get(url, { kind: 'image', source }, ({ bytes }) => bytes.toString());
  const resolveToLoopback = async () => [{ address: '127.0.0.1', family: 4 }];

  it('follows neither a document nor a redirect to another private port', async () => {
    const server = await startMockIiifServer();
    const other = await startMockIiifServer();
    const secret = other.addFile('/secret', 'secret');
    server.injectFault('/away', respondWithRedirect(secret));
    await expect(fetchText(createTestFetcher(), secret, server.getUrl('/manifest'))).rejects.toThrow(
      `--allow-host ${other.host}`,
    );
    await expect(fetchText(createTestFetcher(), server.getUrl('/away'))).rejects.toMatchObject({ kind: 'forbidden' });
    expect(other.requests).toEqual([]);
    expect(await fetchText(createTestFetcher({ allowHosts: [other.host] }), server.getUrl('/away'))).toBe('secret');
  });

  it('checks what a name resolves to as it connects, whatever it resolved to before', async () => {
    const server = await startMockIiifServer();
    server.addFile('/secret', 'secret');
    const url = `http://images.example:${server.port}/secret`;
    const fetcher = createTestFetcher({ resolve: resolveToLoopback, cacheDirectory: await createDirectoryWithFiles() });
    expect(await fetchText(fetcher, url)).toBe('secret');
    // Neither the open socket nor the cached copy is for an untrusted document.
    await expect(fetchText(fetcher, url, 'https://untrusted.example/manifest')).rejects.toThrow(
      /private address \(127.0.0.1\)/,
    );
    expect(server.requests).toHaveLength(1);
  });

  it('refuses localhost by name and by number when an untrusted document names it', async () => {
    const server = await startMockIiifServer();
    for (const host of ['localhost', '2130706433', '[::ffff:127.0.0.1]']) {
      const request = fetchText(createTestFetcher(), `http://${host}:${server.port}/`, 'https://untrusted.example/');
      await expect(request).rejects.toThrow(/private address/);
    }
    expect(server.requests).toEqual([]);
  });

  it('follows no redirect to a file', async () => {
    const server = await startMockIiifServer();
    server.injectFault(
      '/away',
      respondWithRedirect(`file://${await createDirectoryWithFiles({ secret: 'secret' })}/secret`),
    );
    await expect(fetchText(createTestFetcher(), server.getUrl('/away'))).rejects.toThrow(
      /not a valid http or https URL/,
    );
  });

  it('sends a token to its own host only, also across a redirect', async () => {
    const server = await startMockIiifServer();
    const other = await startMockIiifServer();
    server.injectFault('/away', respondWithRedirect(other.addFile('/image', 'image')));
    const headers = [{ host: server.host, name: 'Authorization', value: 'Bearer abc' }];
    await fetchText(createTestFetcher({ headers, allowHosts: [other.host] }), server.getUrl('/away'));
    expect([server, other].map(({ requests }) => requests[0].headers.authorization)).toEqual(['Bearer abc', undefined]);
  });
});
