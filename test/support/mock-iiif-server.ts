import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import sharp from 'sharp';
import type { Size } from '../../src/geometry/box.ts';
import { buildInfoJson, evaluateImageRequest, type ImageServiceConfig } from './mock-image-api.ts';

/** Answers a request. `path` is the request's target, with its query and not decoded. */
export type RequestHandler = (response: ServerResponse, path: string) => unknown;

type Body = Uint8Array | string | object;

export const respondWith =
  (status: number, body: Body = '', headers: Record<string, string> = {}): RequestHandler =>
  (response) =>
    response
      .writeHead(status, headers)
      .end(body instanceof Uint8Array || typeof body === 'string' ? body : JSON.stringify(body));

export const respondWithRedirect = (location: string): RequestHandler => respondWith(302, '', { location });

export const respondWithBotChallenge = (status = 200): RequestHandler =>
  respondWith(status, '<!DOCTYPE html><html><title>Just a moment…</title></html>', { 'content-type': 'image/jpeg' });

/** Sends the start of a response body and never completes it. */
export const stallResponse: RequestHandler = (response) => response.writeHead(200).write('{');

export const resetConnection: RequestHandler = (response) => response.destroy();

/** A mock IIIF server on loopback: files, Image API services that enforce their info.json, and faults on demand. */
export class MockIiifServer {
  /** Every request so far, in order. */
  readonly requests: { path: string; headers: IncomingHttpHeaders }[] = [];
  /** The maximum number of simultaneous requests. */
  maxConcurrentRequests = 0;
  private activeRequestCount = 0;
  private readonly files = new Map<string, RequestHandler>();
  private readonly services = new Map<string, RequestHandler>();
  private faults: { match: string | RegExp; handler: RequestHandler; remainingCount: number }[] = [];
  private readonly server = createServer((request, response) => {
    const path = request.url ?? '';
    this.requests.push({ path, headers: request.headers });
    this.maxConcurrentRequests = Math.max(this.maxConcurrentRequests, ++this.activeRequestCount);
    response.on('close', () => this.activeRequestCount--).setHeader('access-control-allow-origin', '*');
    const fault = this.faults.find(({ match, remainingCount }) => remainingCount > 0 && matchesPath(path, match));
    if (fault) fault.remainingCount--;
    (fault?.handler ?? this.defaultHandler)(response, path);
  });

  static async start(): Promise<MockIiifServer> {
    const server = new MockIiifServer();
    await once(server.server.listen(0, '127.0.0.1'), 'listening');
    return server;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  get host(): string {
    return `127.0.0.1:${this.port}`;
  }

  getUrl(path: string): string {
    return `http://${this.host}${path}`;
  }

  /** The paths requested so far that hold this text or match this pattern. */
  getRequestedPaths(match: string | RegExp = ''): string[] {
    return this.requests.map(({ path }) => path).filter((path) => matchesPath(path, match));
  }

  /** Serves bytes, text or JSON, and returns the URL. */
  addFile(path: string, body: Body, headers?: Record<string, string>): string {
    this.files.set(path, respondWith(200, body, headers));
    return this.getUrl(path);
  }

  /** Serves an image through the Image API, and returns the body of a painting annotation that names the service. */
  async addImageService(path: string, image: Buffer, options: Partial<ImageServiceConfig> = {}) {
    const { data, info } = await sharp(image).raw().toBuffer({ resolveWithObject: true });
    const config: ImageServiceConfig = { version: 3, level: 2, width: info.width, height: info.height, ...options };
    this.addFile(`${path}/info.json`, buildInfoJson(this.getUrl(path), config));
    this.services.set(`${path}/`, async (response, target) => {
      const outcome = evaluateImageRequest(config, target.slice(path.length + 1));
      if (typeof outcome === 'number') return respondWith(outcome)(response, target);
      const { box, size } = outcome;
      const jpeg = await sharp(data, { raw: { width: info.width, height: info.height, channels: info.channels } })
        .extract({ left: box.x, top: box.y, width: box.width, height: box.height })
        .resize({ ...size, fit: 'fill' })
        .jpeg({ quality: 92 })
        .toBuffer();
      return respondWith(200, jpeg, { 'content-type': 'image/jpeg' })(response, target);
    });
    const { version, level, width, height } = config;
    return {
      id: this.getUrl(`${path}/full/${version === 3 ? 'max' : 'full'}/0/${version === 1 ? 'native' : 'default'}.jpg`),
      type: 'Image',
      width,
      height,
      service: [{ id: this.getUrl(path), type: `ImageService${version}`, profile: `level${level}` }],
    };
  }

  /** Serves each image as `/{name}/{n}.jpg` and a Presentation 3 manifest of them all, and returns its URL. */
  async addManifest(name: string, images: Buffer[]): Promise<string> {
    const canvases = images.map(async (image, index) => {
      const { width, height } = await sharp(image).metadata();
      const body = { id: this.addFile(`/${name}/${index + 1}.jpg`, image), type: 'Image', width, height };
      return buildCanvas3(this.getUrl(`/${name}/canvas/${index + 1}`), { width, height }, body);
    });
    return this.addFile(
      `/${name}/manifest.json`,
      buildManifest3(await Promise.all(canvases), { label: { none: [name] } }),
    );
  }

  /** Lets `handler` answer the next `times` requests that match. */
  injectFault(match: string | RegExp, handler: RequestHandler, times = Infinity): void {
    this.faults.push({ match, handler, remainingCount: times });
  }

  clearFaults(): void {
    this.faults = [];
  }

  /** The response without a fault. A fault may call it, for instance after a delay. */
  readonly defaultHandler: RequestHandler = (response, path) => {
    const service = [...this.services].find(([prefix]) => path.startsWith(prefix))?.[1];
    return (this.files.get(path) ?? service ?? respondWith(404))(response, path);
  };

  /** Refuses connections until the function that it returns is called. */
  async stopListening(): Promise<() => Promise<unknown>> {
    const { port } = this;
    await this.close();
    return () => once(this.server.listen(port, '127.0.0.1'), 'listening');
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }
}

const matchesPath = (path: string, match: string | RegExp): boolean =>
  typeof match === 'string' ? path.includes(match) : match.test(path);

export function buildManifest3(items: object[], properties: object = {}): object {
  const context = 'http://iiif.io/api/presentation/3/context.json';
  return { '@context': context, type: 'Manifest', label: { en: ['A book'] }, items, ...properties };
}

/** Each painting is a body, or an annotation's properties if it has a `body` of its own. */
export function buildCanvas3(id: string, size: Partial<Size>, ...paintings: object[]): object {
  const items = paintings.map((painting) => ({
    type: 'Annotation',
    motivation: 'painting',
    target: id,
    ...('body' in painting ? painting : { body: painting }),
  }));
  return { id, type: 'Canvas', width: size.width, height: size.height, items: [{ type: 'AnnotationPage', items }] };
}

export function buildManifest2(canvases: object[], properties: object = {}): object {
  const context = 'http://iiif.io/api/presentation/2/context.json';
  return { '@context': context, '@type': 'sc:Manifest', label: 'A book', sequences: [{ canvases }], ...properties };
}

export function buildCanvas2(id: string, size: Partial<Size>, resource: object, properties: object = {}): object {
  const images = [{ '@type': 'oa:Annotation', motivation: 'sc:painting', on: id, resource }];
  return { '@id': id, '@type': 'sc:Canvas', width: size.width, height: size.height, images, ...properties };
}
