// The W3C Web Annotation Protocol: one container for each document.
import type { Context, MiddlewareHandler } from 'hono';
import { accepts } from 'hono/accepts';
import { HTTPException } from 'hono/http-exception';
import { Fault, getErrorMessage } from '../../domain/errors.ts';
import { ANNOTATION_CONTEXT } from '../../iiif/parse/contexts.ts';
import { type JsonObject, parseJsonObject } from '../../iiif/parse/json.ts';
import { listCreatorNames } from '../../iiif/parse/note-content.ts';
import {
  type ContainerOptions,
  getContainerPageSize,
  serializeContainer,
  serializeContainerPage,
} from '../../iiif/serialize/annotation-container.ts';
import type { ContainerMember, MemberWriteRequest } from '../../services/notes.ts';
import { type AppEnv, createRouter, getDocumentContext, resolveAuthor } from '../context.ts';
import { etagMiddleware } from '../etag.ts';
import { sendProblem } from '../problem-details.ts';

const LDP = 'http://www.w3.org/ns/ldp#';
const ANNOTATION_CONTENT_TYPE = `application/ld+json; profile="${ANNOTATION_CONTEXT}"`;
const JSON_MEDIA_TYPES = ['application/ld+json', 'application/json'];

const CONTAINER_HEADERS = {
  allow: 'GET, HEAD, OPTIONS, POST',
  link: `<${LDP}BasicContainer>; rel="type", <http://www.w3.org/TR/annotation-protocol/>; rel="${LDP}constrainedBy"`,
  'accept-post': `${ANNOTATION_CONTENT_TYPE}, application/json`,
  vary: 'Accept, Prefer',
};
const MEMBER_HEADERS = {
  allow: 'GET, HEAD, OPTIONS, PUT, DELETE',
  link: `<${LDP}Resource>; rel="type"`,
  vary: 'Accept',
};

/** Sets the headers of every response for a resource, and rejects unsupported methods and media types. */
function createResourceMiddleware(headers: { allow: string }): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    for (const [name, value] of Object.entries(headers)) c.header(name, value);
    const { method } = c.req;
    if (method === 'OPTIONS') return c.body(null, 200);
    if (!headers.allow.split(', ').includes(method)) {
      return sendProblem(c, 405, `Method ${method} is not allowed here; use ${headers.allow}.`);
    }
    const supports = [...JSON_MEDIA_TYPES, 'application/*', '*/*'];
    if (method !== 'DELETE' && c.req.header('accept') && !accepts(c, { header: 'Accept', supports, default: '' })) {
      return sendProblem(c, 406, 'Accept: annotations are served as application/ld+json only.');
    }
    return next();
  };
}

const sendAnnotationJson = (c: Context, body: object, status: 200 | 201, headers: Record<string, string>): Response =>
  c.json(body, status, { 'content-type': ANNOTATION_CONTENT_TYPE, 'cache-control': 'no-cache', ...headers });

const sendMember = (c: Context, { json, revision }: ContainerMember, status: 200 | 201 = 200): Response =>
  sendAnnotationJson(c, json, status, { etag: `"${revision}"` });

async function readAnnotationBody(c: Context): Promise<JsonObject> {
  const mediaType = c.req.header('content-type')?.split(';')[0].trim().toLowerCase() ?? '';
  if (!JSON_MEDIA_TYPES.includes(mediaType)) {
    throw new HTTPException(415, {
      message: `Content-Type must be ${JSON_MEDIA_TYPES.join(' or ')}, not "${mediaType}"`,
    });
  }
  const bytes = new Uint8Array(await c.req.arrayBuffer());
  try {
    return parseJsonObject(bytes, 'The body', 'one Web Annotation').json;
  } catch (error) {
    throw new Fault('usage', getErrorMessage(error));
  }
}

/** The revisions that `If-Match` names, or undefined if any revision matches. A weak tag matches none. */
function parseIfMatch(c: Context): string[] | undefined {
  const header = c.req.header('if-match')?.trim();
  if (header === undefined || header === '*') return undefined;
  return header.split(',').map((tag) => tag.trim().replace(/^"(.*)"$/, '$1'));
}

const buildWriteRequest = (c: Context<AppEnv>, claimedName?: string): MemberWriteRequest => ({
  id: c.req.param('id') ?? '',
  revisions: parseIfMatch(c),
  author: resolveAuthor(c, claimedName),
  editor: c.var.editor,
});

export const protocolRoutes = createRouter();

protocolRoutes.all('/annotations/:doc', (c) => c.redirect(getDocumentContext(c).links.container, 308));

protocolRoutes
  .use('/annotations/:doc/', createResourceMiddleware(CONTAINER_HEADERS))
  .get(etagMiddleware, (c) => {
    const { scope, links } = getDocumentContext(c);
    const { iris, page } = c.req.query();
    const advice = 'Follow the container\'s "first" and "next" links.';
    if (iris && !/^[01]$/.test(iris))
      throw new Fault('usage', `iris must be 0 or 1, but is "${iris.slice(0, 100)}". ${advice}`);
    if (page && !/^\d{1,9}$/.test(page))
      throw new Fault('usage', `page must be a number of at most 9 digits, but is "${page.slice(0, 100)}". ${advice}`);
    const prefer = c.req.header('prefer') ?? '';
    const prefersIris = prefer.includes('#PreferContainedIRIs') && !prefer.includes('#PreferContainedDescriptions');
    const options: ContainerOptions = { links, label: scope.document.label, iris: iris ? iris === '1' : prefersIris };
    const isMinimal = !page && prefer.includes(`${LDP}PreferMinimalContainer`);
    const pageSize = getContainerPageSize(options);
    const slice = c.var.services.annotations.getContainerSlice(
      scope,
      Number(page ?? 0) * pageSize,
      isMinimal ? 0 : pageSize,
    );
    const body = page
      ? serializeContainerPage(options, slice, Number(page))
      : serializeContainer(options, slice, isMinimal);
    if (page) c.header('allow', 'GET, HEAD, OPTIONS');
    return sendAnnotationJson(c, body, 200, { 'content-location': body.id });
  })
  .post(async (c) => {
    const { scope, links } = getDocumentContext(c);
    const member = c.var.services.notes.createNote(scope, await readAnnotationBody(c), c.var.editor);
    c.header('location', links.annotation(member.id));
    c.header('content-location', links.annotation(member.id));
    c.header('link', MEMBER_HEADERS.link, { append: true });
    return sendMember(c, member, 201);
  });

protocolRoutes
  .use('/annotations/:doc/:id', createResourceMiddleware(MEMBER_HEADERS))
  .get(etagMiddleware, (c) => {
    const { scope, links } = getDocumentContext(c);
    const member = c.var.services.notes.findMember(scope, c.req.param('id') ?? '');
    return member.id === c.req.param('id') ? sendMember(c, member) : c.redirect(links.annotation(member.id), 307);
  })
  .put(async (c) => {
    const { scope } = getDocumentContext(c);
    const annotation = await readAnnotationBody(c);
    const request = buildWriteRequest(c, listCreatorNames(annotation)[0]);
    return sendMember(c, c.var.services.notes.replaceMember(scope, request, annotation));
  })
  .delete((c) => {
    c.var.services.notes.deleteMember(getDocumentContext(c).scope, buildWriteRequest(c));
    return c.body(null, 204);
  });
