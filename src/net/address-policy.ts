// Decides which IP addresses a request may reach, and which host receives a configured header.
import ipaddr from 'ipaddr.js';
import { Fault } from '../domain/errors.ts';

/** `private` includes public addresses. No scope includes link-local ones, which host cloud metadata services. */
export type AddressScope = 'public' | 'private';

const GLOBAL_UNICAST_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

export function getAddressScope(address: string): AddressScope | 'link-local' {
  let ip = ipaddr.process(address);
  // A NAT64 address embeds an IPv4 address in its last four bytes.
  if (ip.range() === 'rfc6052') ip = ipaddr.fromByteArray(ip.toByteArray().slice(12));
  if (ip.range() === 'linkLocal') return 'link-local';
  const isGlobal = ip instanceof ipaddr.IPv4 || ip.match(GLOBAL_UNICAST_IPV6);
  return ip.range() === 'unicast' && isGlobal ? 'public' : 'private';
}

/** Throws unless `address`, to which `host` resolves, is within `allowedScope`. */
export function assertAddressAllowed(host: string, address: string, allowedScope: AddressScope): void {
  const scope = getAddressScope(address);
  if (scope === 'link-local') {
    throw new Fault('forbidden', `${host} is at a link-local address (${address}), which Dubia never requests.`);
  }
  if (scope === 'private' && allowedScope === 'public') {
    throw new Fault(
      'forbidden',
      `${host} is at a private address (${address}) and is named by a document or a redirect, not by you. ` +
        `If you trust it, pass --allow-host ${host}.`,
    );
  }
}

export const getHostAndPort = (url: URL): string =>
  `${url.hostname}:${url.port || (url.protocol === 'https:' ? '443' : '80')}`;

/** `pattern` is `host`, `host:port` or an origin. Without a port it matches every port. */
function matchesHost(pattern: string, url: URL): boolean {
  const host = pattern
    .trim()
    .toLowerCase()
    .replace(/^https?:\/\/|\/$/g, '');
  return host === url.hostname || host === getHostAndPort(url);
}

/** A request header, such as a token, that is sent to one host only. */
export interface HostHeader {
  host: string;
  name: string;
  value: string;
}

export function getHeadersForHost(url: URL, headers: HostHeader[] = []): Record<string, string> {
  const matching = headers.filter(({ host }) => matchesHost(host, url));
  return Object.fromEntries(matching.map(({ name, value }) => [name.toLowerCase(), value]));
}

export const isHttpUrl = (location: string): boolean => /^https?:\/\//i.test(location);

/** A URL may be private only if it has the host and port of the user's `source`, or matches `allowHosts`. */
export function getAllowedScope(url: URL, source: string, allowHosts: readonly string[]): AddressScope {
  const isSourceHost =
    isHttpUrl(source) && URL.canParse(source) && getHostAndPort(new URL(source)) === getHostAndPort(url);
  return isSourceHost || allowHosts.some((pattern) => matchesHost(pattern, url)) ? 'private' : 'public';
}
