import { readdir, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { DiskCache } from '../../src/net/disk-cache.ts';
import type { Fetcher, FetchOptions } from '../../src/net/fetcher.ts';
import { DEFAULT_TIMING, HostRateLimiter } from '../../src/net/host-rate-limiter.ts';
import { createNetworkError } from '../../src/net/request-error.ts';
import {
  createDirectoryWithFiles,
  createIiifFixture,
  createTestFetcher,
  startMockIiifServer,
} from '../iiif/support.ts';
import {
  resetConnection,
  respondWith,
  respondWithBotChallenge,
  respondWithRedirect,
  stallResponse,
} from '../support/mock-iiif-server.ts';

const fetchText = (fetcher: Fetcher, url: string, options: Partial<FetchOptions> = {}) =>
  fetcher.get(url, { kind: 'image', source: url, subject: url, ...options }, ({ bytes }) => bytes.toString());

afterEach(() => vi.unstubAllEnvs());

describe('rate limiting', () => {
  it('sends a User-Agent, and accepts any type', async () => {
    const { server, fetcher } = await createIiifFixture();
    await fetchText(fetcher, server.addFile('/a', '{}'), { kind: 'manifest' });
    expect(server.requests[0].headers).toMatchObject({
      'user-agent': expect.stringMatching(/^Dubia\/\d/),
      accept: expect.stringContaining('*/*'),
    });
  });

  it('has two requests open at a host, however many callers there are', async () => {
    const { server, fetcher } = await createIiifFixture();
    server.injectFault('', (response, path) => setTimeout(server.defaultHandler, 10, response, path));
    await Promise.all([...'abcdefgh'].map((name) => fetchText(fetcher, server.addFile(`/${name}`, name))));
    expect(server.maxConcurrentRequests).toBe(2);
  });

  it('retries through a series of 429s', async () => {
    const { server, fetcher } = await createIiifFixture();
    server.injectFault('/a', respondWith(429), 6);
    expect(await fetchText(fetcher, server.addFile('/a', 'a'))).toBe('a');
  });

  it.each([429, 503])('holds every request to a host that sends %i with Retry-After, and no other', async (status) => {
    const { server, fetcher } = await createIiifFixture();
    const other = await startMockIiifServer();
    server.injectFault('/a', respondWith(status, '', { 'retry-after': '600' }));
    await expect(fetchText(fetcher, server.getUrl('/a'), { kind: 'manifest' })).rejects.toThrow('Retry in 10 min');
    const controller = new AbortController();
    const waiting = ['/b', '/c'].map((path) =>
      fetchText(fetcher, server.addFile(path, 'b'), { signal: controller.signal }),
    );
    expect(await fetchText(fetcher, other.addFile('/d', 'd'))).toBe('d');
    controller.abort();
    await Promise.all(waiting.map((request) => expect(request).rejects.toMatchObject({ name: 'AbortError' })));
    expect(server.getRequestedPaths()).toEqual(['/a']);
  });

  it('resumes after a throttle with one request at a time, until several have succeeded', async () => {
    const host = new HostRateLimiter('server', { ...DEFAULT_TIMING, initialBackoffMs: 4 });
    let activeCount = 0;
    let maxActiveCount = 0;
    const request = async (): Promise<void> => {
      maxActiveCount = Math.max(maxActiveCount, ++activeCount);
      await new Promise((resolve) => setTimeout(resolve, 5));
      activeCount--;
    };
    const sendTwoRequests = () =>
      Promise.all([1, 2].map(() => host.schedule(request, 1000, new AbortController().signal)));
    host.recordThrottle(5);
    await sendTwoRequests();
    expect(maxActiveCount).toBe(1);
    for (let i = 0; i < 20; i++) host.recordSuccess();
    await sendTwoRequests();
    expect(maxActiveCount).toBe(2);
  });

  it('goes through the proxy in the environment, except for NO_PROXY', async () => {
    const proxy = await startMockIiifServer();
    const server = await startMockIiifServer();
    proxy.injectFault('', respondWith(200, 'proxied'));
    vi.stubEnv('http_proxy', proxy.getUrl(''));
    const url = server.addFile('/a', 'direct');
    const setNoProxy = (hosts: string) => vi.stubEnv('no_proxy', hosts);
    setNoProxy('other.example');
    expect(await fetchText(createTestFetcher(), url)).toBe('proxied');
    expect(proxy.getRequestedPaths()).toEqual([url]);
    await expect(fetchText(createTestFetcher(), url, { source: 'https://untrusted.example/' })).rejects.toThrow(
      /private address/,
    );
    setNoProxy('127.0.0.1');
    expect(await fetchText(createTestFetcher(), url)).toBe('direct');
  });
});

describe('failures', () => {
  it.each([
    ['504', respondWith(504)],
    ['503 in HTML', respondWithBotChallenge(503)],
    ['a dropped connection', resetConnection],
    ['a response that never ends', stallResponse],
  ])('retries after %s', async (_, handler) => {
    const { server, fetcher } = await createIiifFixture({ timing: { responseTimeoutMs: 300 } });
    server.injectFault('/a', handler, 1);
    expect(await fetchText(fetcher, server.addFile('/a', 'a'))).toBe('a');
  });

  it('waits out an outage only for a job, at a host that has answered, and not indefinitely', async () => {
    const { server, fetcher } = await createIiifFixture({ timing: { maxOutageMs: 1000 } });
    const first = server.addFile('/a', 'a');
    const second = server.addFile('/b', 'b');
    const onOutage = vi.fn();
    await fetchText(fetcher, first);
    const restart = await server.stopListening();
    await expect(fetchText(fetcher, second)).rejects.toThrow('ECONNREFUSED');
    await expect(fetchText(createTestFetcher(), second, { onOutage })).rejects.toThrow('ECONNREFUSED');
    expect(onOutage).not.toHaveBeenCalled();

    const waiting = [first, second].map((url) => fetchText(fetcher, url, { onOutage, maxAttempts: 1 }));
    await vi.waitFor(() => expect(onOutage).toHaveBeenCalled());
    await restart();
    expect(await Promise.all(waiting)).toEqual(['a', 'b']);
    expect(onOutage).toHaveBeenCalledOnce();

    const restartAgain = await server.stopListening();
    await expect(fetchText(fetcher, second, { onOutage })).rejects.toThrow('ECONNREFUSED');
    await restartAgain();
  });

  it('times out an idle body', async () => {
    const { server, fetcher } = await createIiifFixture({ timing: { idleTimeoutMs: 200 } });
    server.injectFault('/a', stallResponse);
    await expect(fetchText(fetcher, server.getUrl('/a'), { maxAttempts: 1 })).rejects.toThrow(/timed out/);
  });

  it('gives up on 500 after four attempts, and on 404 and 401 at once', async () => {
    const { server, fetcher } = await createIiifFixture();
    server.injectFault('/a', respondWith(500));
    server.injectFault('/c', respondWith(401));
    await expect(fetchText(fetcher, server.getUrl('/a'))).rejects.toThrow('answered 500');
    await expect(fetchText(fetcher, server.getUrl('/b'))).rejects.toThrow('answered 404');
    await expect(fetchText(fetcher, server.getUrl('/c'))).rejects.toThrow('restricted');
    expect(server.getRequestedPaths()).toEqual(['/a', '/a', '/a', '/a', '/b', '/c']);
  });

  it('suspends requests after three bot challenges in a row, and caches none', async () => {
    const cacheDirectory = await createDirectoryWithFiles();
    const { server, fetcher } = await createIiifFixture({ cacheDirectory });
    const challenges = [respondWithBotChallenge(200), respondWithBotChallenge(403), respondWith(202)];
    for (const [i, challenge] of challenges.entries()) {
      server.injectFault(`/${i}`, challenge);
      await expect(fetchText(fetcher, server.getUrl(`/${i}`))).rejects.toThrow(/bot check/);
    }
    await expect(fetchText(fetcher, server.addFile('/fine', 'a'))).rejects.toThrow(/suspended/);
    expect(server.requests).toHaveLength(3);
    expect(await readdir(cacheDirectory)).toEqual([]);
  });

  it('does not count challenges that a good page separates, or several for one page', async () => {
    const { server, fetcher } = await createIiifFixture();
    server.injectFault('/challenge', respondWithBotChallenge());
    server.addFile('/fine', 'a');
    for (const path of ['/challenge1', '/challenge2', '/fine', '/challenge3', '/challenge3', '/challenge4']) {
      await fetchText(fetcher, server.getUrl(path)).catch(() => {});
    }
    expect(await fetchText(fetcher, server.getUrl('/fine'))).toBe('a');
  });

  it('follows redirects, but not indefinitely', async () => {
    const { server, fetcher } = await createIiifFixture();
    server.addFile('/new/a', 'a');
    server.injectFault('/old', respondWithRedirect('new/a'));
    server.injectFault('/loop', respondWithRedirect('/loop'));
    expect(await fetchText(fetcher, server.getUrl('/old'))).toBe('a');
    await expect(fetchText(fetcher, server.getUrl('/loop'))).rejects.toThrow(/redirects more than 10 times/);
    expect(server.getRequestedPaths('/loop')).toHaveLength(11);
  });

  it('caps bytes after decompression', async () => {
    const { server, fetcher } = await createIiifFixture();
    const gzip = { 'content-encoding': 'gzip' };
    expect(await fetchText(fetcher, server.addFile('/small', gzipSync('{}'), gzip), { kind: 'info' })).toBe('{}');
    const bomb = server.addFile('/bomb', gzipSync(Buffer.alloc(2 ** 21, ' ')), gzip);
    await expect(fetchText(fetcher, bomb, { kind: 'info' })).rejects.toMatchObject({ kind: 'limit' });
  });

  it('reports a TLS failure and does not fall back on plain http', async () => {
    const { server, fetcher } = await createIiifFixture();
    await expect(fetchText(fetcher, `https://${server.host}/a`)).rejects.toThrow(/TLS connection/);
    expect(server.requests).toEqual([]);
    const cause = Object.assign(new Error('certificate has expired'), { code: 'CERT_HAS_EXPIRED' });
    const failure = createNetworkError(new URL('https://library.example'), new TypeError('fetch failed', { cause }));
    expect(failure.message).toMatch(/TLS.*certificate has expired/);
  });

  it('ends a request in flight when it is closed', async () => {
    const { server, fetcher } = await createIiifFixture();
    server.injectFault('/a', () => fetcher.close());
    await expect(fetchText(fetcher, server.getUrl('/a'))).rejects.toMatchObject({ name: 'AbortError' });
  });
});

describe('the cache', () => {
  it('serves another fetcher on the same directory, unless that one has a token', async () => {
    const cacheDirectory = await createDirectoryWithFiles();
    const server = await startMockIiifServer();
    const url = server.addFile('/a', 'old');
    await fetchText(createTestFetcher({ cacheDirectory }), url);
    server.addFile('/a', 'new');
    expect(await fetchText(createTestFetcher({ cacheDirectory }), url)).toBe('old');
    const headers = [{ host: server.host, name: 'cookie', value: 'a=b' }];
    expect(await fetchText(createTestFetcher({ cacheDirectory, headers }), url)).toBe('new');
  });

  it('fetches again when an entry is damaged or old', async () => {
    const cacheDirectory = await createDirectoryWithFiles();
    const { server, fetcher } = await createIiifFixture({ cacheDirectory });
    const url = server.addFile('/a', '1');
    const parse = () => fetcher.get(url, { kind: 'info', source: url }, ({ bytes }) => JSON.parse(String(bytes)));
    await parse();
    const entry = join(cacheDirectory, (await readdir(cacheDirectory))[0]);
    await writeFile(entry, '{');
    expect(await parse()).toBe(1);
    server.addFile('/a', '2');
    await utimes(entry, 0, 0);
    expect(await parse()).toBe(2);
  });

  it('fails no request when it cannot write', async () => {
    const { server, fetcher } = await createIiifFixture({
      cacheDirectory: join(await createDirectoryWithFiles({ file: '' }), 'file'),
    });
    expect(await fetchText(fetcher, server.addFile('/a', 'a'))).toBe('a');
  });

  it('stays within its size, and removes only its own files', async () => {
    const directory = await createDirectoryWithFiles({ 'notes.txt': 'mine' });
    const cache = new DiskCache(directory, 1000);
    for (let i = 0; i < 30; i++) await cache.write(`key ${i}`, 'source', Buffer.alloc(90));
    const names = await readdir(directory);
    expect(names).toContain('notes.txt');
    expect(names.length - 1).toBeOneOf([10, 11]);
    expect(await cache.read('key 0', 'source')).toBeUndefined();
    expect(await cache.read('key 29', 'source')).toHaveLength(90);
  });
});
