// The IIIF Image API 3 service of the pages whose images Dubia serves itself.
import type { Context } from 'hono';
import type { SourceCanvas } from '../../domain/source.ts';
import { buildImageInfo } from '../../iiif/image-server/image-info.ts';
import { type AppEnv, createRouter, getDocumentContext } from '../context.ts';
import { sendLinkedData } from '../etag.ts';
import { sendImage } from '../image-response.ts';
import { PAGE_PARAMETER } from './presentation.ts';

const SERVICE_PATH = `/iiif/:doc/${PAGE_PARAMETER}/image`;

function getImageService(c: Context<AppEnv>): { canvas: SourceCanvas; serviceUrl: string } {
  const { document, links } = getDocumentContext(c);
  const page = Number(c.req.param('page'));
  return { canvas: c.var.services.images.getServedCanvas(document, page), serviceUrl: links.image(page) };
}

export const imageApiRoutes = createRouter();

imageApiRoutes.get(SERVICE_PATH, (c) => c.redirect(`${getImageService(c).serviceUrl}/info.json`, 303));

imageApiRoutes.get(`${SERVICE_PATH}/info.json`, (c) => {
  const { canvas, serviceUrl } = getImageService(c);
  return sendLinkedData(c, buildImageInfo(canvas, serviceUrl, 2), 'http://iiif.io/api/image/3/context.json');
});

imageApiRoutes.get(`${SERVICE_PATH}/:region/:size/:rotation/:file`, async (c) => {
  const { document } = getDocumentContext(c);
  const { page, region, size, rotation, file } = c.req.param();
  const request = { region, size, rotation, file };
  const { bytes, type } = await c.var.services.images.renderImage(document, Number(page), request, c.req.raw.signal);
  return sendImage(c, bytes, { 'content-type': type, 'cache-control': 'max-age=600' });
});
