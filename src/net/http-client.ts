import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { getProxyForUrl } from 'proxy-from-env';
import { Agent, type Dispatcher, fetch, ProxyAgent, type RequestInit, type Response } from 'undici';
import { VERSION } from '../util/assets.ts';
import { type AddressScope, assertAddressAllowed } from './address-policy.ts';

const USER_AGENT = `Dubia/${VERSION} (automatic transcription of IIIF manuscripts)`;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

export type DnsResolver = (hostname: string) => Promise<LookupAddress[]>;

export interface HttpClientOptions {
  headersTimeoutMs: number;
  /** The maximum interval between two chunks of a response body. */
  bodyTimeoutMs: number;
  resolve?: DnsResolver;
}

export interface HttpRequest extends Pick<RequestInit, 'method' | 'body' | 'signal'> {
  headers?: Record<string, string>;
}

/**
 * Sends every outgoing request. It enforces the address policy and the proxy variables, and never follows a redirect,
 * so that each hop is checked. undici's EnvHttpProxyAgent is not used because it does not tell whether a URL is
 * proxied, which determines where the address must be checked.
 */
export class HttpClient implements AsyncDisposable {
  private readonly dispatchers = new Map<string, Dispatcher>();
  private readonly timeouts: Pick<Agent.Options, 'headersTimeout' | 'bodyTimeout'>;
  private readonly resolve: DnsResolver;

  constructor({ headersTimeoutMs, bodyTimeoutMs, resolve }: HttpClientOptions) {
    this.timeouts = { headersTimeout: headersTimeoutMs, bodyTimeout: bodyTimeoutMs };
    this.resolve = resolve ?? ((hostname) => lookup(hostname, { all: true }));
  }

  async send(url: URL, scope: AddressScope, request: HttpRequest): Promise<Response> {
    const proxyUrl = getProxyForUrl(url.href);
    // Direct connections are checked by their DNS lookup, which a literal address or a proxy bypasses.
    if (proxyUrl || getLiteralAddress(url)) await this.assertHostAllowed(url, scope);
    // Each scope has its own pool, so that a socket opened for a trusted source is never reused for another.
    const dispatcher = this.dispatchers.getOrInsertComputed(proxyUrl || scope, () =>
      proxyUrl
        ? new ProxyAgent({ ...this.timeouts, uri: proxyUrl })
        : new Agent({ ...this.timeouts, connect: { lookup: this.createGuardedLookup(scope) } }),
    );
    const headers = { 'user-agent': USER_AGENT, ...request.headers };
    return fetch(url, { ...request, headers, dispatcher, redirect: 'manual' });
  }

  /** Checks the host's current addresses. A name that does not resolve here passes, since a proxy may resolve it. */
  async assertHostAllowed(url: URL, scope: AddressScope): Promise<void> {
    const literal = getLiteralAddress(url);
    const addresses = literal ? [{ address: literal }] : await this.resolve(url.hostname).catch(() => []);
    for (const { address } of addresses) assertAddressAllowed(url.host, address, scope);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.dispatchers.values().map((dispatcher) => dispatcher.destroy()));
  }

  private createGuardedLookup(scope: AddressScope): LookupFunction {
    return (hostname, options, callback) => {
      this.resolve(hostname)
        .then((addresses) => {
          for (const { address } of addresses) assertAddressAllowed(hostname, address, scope);
          return addresses;
        })
        .then(
          (addresses) => callback(null, options.all ? addresses : addresses[0].address, addresses[0].family),
          (error) => callback(error, []),
        );
    };
  }
}

/** Returns the Location header of a redirect. */
export const getRedirectLocation = ({ status, headers }: Response): string | undefined =>
  (REDIRECT_STATUSES.includes(status) && headers.get('location')) || undefined;

function getLiteralAddress(url: URL): string | undefined {
  const hostname = url.hostname.replace(/^\[|\]$/g, '');
  return isIP(hostname) ? hostname : undefined;
}
