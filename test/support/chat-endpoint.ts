import type { IncomingHttpHeaders } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import { startHttpServer } from './listen.ts';

/** The completion text, or a fault to inject. */
export type ScriptedReply =
  | string
  | {
      text?: string;
      finish?: string;
      loop?: string;
      status?: number;
      headers?: object;
      hang?: boolean;
      drop?: boolean;
    };

export interface ChatRequestBody {
  seed: number;
  logprobs?: boolean;
  messages: { content: { type: string; text?: string; image_url?: { url: string } }[] }[];
}

/** An OpenAI-compatible endpoint that answers as `script` says. */
export async function startChatEndpoint(
  script: (call: number, body: ChatRequestBody) => ScriptedReply | Promise<ScriptedReply>,
) {
  const calls: { body: ChatRequestBody; headers: IncomingHttpHeaders; at: number }[] = [];
  const origin = await startHttpServer(async (request, raw, response) => {
    if (request.url !== '/v1/chat/completions') return response.writeHead(404).end('Not here');
    const body = JSON.parse(raw);
    calls.push({ body, headers: request.headers, at: Date.now() });
    const reply = await script(calls.length - 1, body);
    const {
      text = '',
      finish = 'stop',
      loop,
      status,
      headers,
      hang,
      drop,
    } = typeof reply === 'string' ? { text: reply } : reply;
    if (status) return response.writeHead(status, headers).end(JSON.stringify({ error: { message: text } }));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (choice: object) => response.write(`data: ${JSON.stringify({ choices: [choice] })}\r\n\r\n`);
    send({ delta: { role: 'assistant', content: null }, finish_reason: null });
    for (const content of text.match(/.{1,3}/gsu) ?? []) {
      send({
        delta: { content },
        ...(body.logprobs && { logprobs: { content: [{ token: content, logprob: -0.1 }] } }),
      });
    }
    for (; loop && !response.destroyed; await setImmediate()) send({ delta: { content: loop } });
    if (hang) return;
    if (drop) return response.end();
    send({ delta: {}, finish_reason: finish });
    response.end('data: [DONE]\n\n');
  });
  return { url: `${origin}/v1`, calls };
}
