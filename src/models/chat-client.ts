// Queries a vision-language model through the OpenAI chat completions API, as llama.cpp, vLLM and Ollama implement it.
import { createParser } from 'eventsource-parser';
import type { Response } from 'undici';
import { z } from 'zod';
import { encodeGreyJpeg } from '../image/encode.ts';
import type { HttpRequest } from '../net/http-client.ts';
import { isTransientStatus, RequestError } from '../net/request-error.ts';
import { fetchWithRetry, type TrustedFetchOptions } from '../net/trusted-fetch.ts';
import type { ChatClient, ChatResponse } from '../recognition/networks/model.ts';
import { sum } from '../util/numbers.ts';
import type { ChatDescriptor } from './descriptor.ts';

export interface ChatEndpoint {
  /** The base URL, including `/v1`. */
  url: string;
  headers: Record<string, string>;
  prompt: string;
  descriptor: ChatDescriptor;
}

/** Servers support different subsets of these. A field that a server rejects by name is omitted from then on. */
const OPTIONAL_FIELDS = {
  logprobs: true,
  max_tokens: 4096,
  chat_template_kwargs: { enable_thinking: false },
  reasoning_effort: 'none',
};

/** Event framing, log probabilities and reasoning tokens take far more bytes than the text. */
const MAX_RESPONSE_BYTES = 64 * 2 ** 20;
const MAX_QUOTED_CHARACTERS = 300;

const ChunkSchema = z.object({
  error: z.unknown().optional(),
  choices: z
    .array(
      z.object({
        delta: z.object({ content: z.string().nullish() }).nullish(),
        logprobs: z.object({ content: z.array(z.object({ logprob: z.number().nullable() })).nullish() }).nullish(),
        finish_reason: z.string().nullish(),
      }),
    )
    .nullish(),
});

type ErrorFactory = (problem: string, serverMessage: string, status?: number) => RequestError;

export function createChatClient({ url, headers, prompt, descriptor }: ChatEndpoint): ChatClient {
  const completionsUrl = new URL(`${url}/chat/completions`);
  const optionalFields = new Map(Object.entries({ ...OPTIONAL_FIELDS, ...descriptor.request }));
  const timeoutMs = 1000 * descriptor.seconds;
  // A server answers 503 while it loads its model. All requests share one deadline for that, so that the pages after
  // the first do not each wait again for a server that stays unavailable.
  let unavailableSinceMs: number | undefined;
  const fetchOptions: TrustedFetchOptions = {
    idleTimeoutMs: timeoutMs,
    initialBackoffMs: Math.min(1000, timeoutMs / 10),
    getMaxAttempts({ details }) {
      if (details.status !== 503) return undefined;
      unavailableSinceMs ??= Date.now();
      return Date.now() - unavailableSinceMs < 2 * timeoutMs ? Infinity : undefined;
    },
  };
  // A server may quote the key that it rejects, and the message is stored with the page.
  const secrets = Object.values(headers).map((value) => value.replace(/^\w+ /, ''));
  const createError: ErrorFactory = (problem, serverMessage, status = 500) => {
    const quote = secrets
      .reduce((text, secret) => text.replaceAll(secret, '[key]'), serverMessage)
      .replace(/\s+/g, ' ')
      .slice(0, MAX_QUOTED_CHARACTERS);
    const message = `${completionsUrl} ${problem}${quote && ` (${quote})`}. ${getAdvice(status)}`;
    return new RequestError('remote', message, { status, isTransient: isTransientStatus(status) });
  };

  return async ({ image, seed, temperature, maxCharacters }) => {
    const jpeg = await encodeGreyJpeg(image, descriptor.pixels);
    const content = [
      { type: 'image_url', image_url: { url: `data:image/jpeg;base64,${jpeg.toString('base64')}` } },
      { type: 'text', text: prompt },
    ];
    const requiredFields = {
      model: descriptor.model,
      messages: [{ role: 'user', content }],
      stream: true,
      seed,
      temperature,
    };
    const buildRequest = (): HttpRequest => ({
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify({ ...Object.fromEntries(optionalFields), ...requiredFields }),
    });
    for (;;) {
      const completion = await fetchWithRetry(completionsUrl, buildRequest, fetchOptions, async (response) => {
        if (response.ok) {
          unavailableSinceMs = undefined;
          return readEventStream(response, maxCharacters, createError);
        }
        const serverMessage = await response.text();
        const rejectedField =
          [400, 422].includes(response.status) && optionalFields.keys().find((field) => serverMessage.includes(field));
        if (!rejectedField) throw createError(`answered ${response.status}`, serverMessage, response.status);
        optionalFields.delete(rejectedField);
        return undefined;
      });
      if (completion) return completion;
    }
  };
}

function getAdvice(status: number): string {
  if (status === 401 || status === 403) return 'Put its key in DUBIA_API_KEY.';
  return isTransientStatus(status)
    ? 'Retry later.'
    : "Check the URL, which usually ends in /v1, the model's name and its context size.";
}

/** Collects a streamed completion. It closes the connection once the text exceeds `maxCharacters`. */
async function readEventStream(
  response: Response,
  maxCharacters: number,
  createError: ErrorFactory,
): Promise<ChatResponse> {
  const contentType = response.headers.get('content-type') ?? 'nothing';
  if (!response.body || !contentType.includes('event-stream'))
    throw createError('sent no event stream', contentType, 200);
  let text = '';
  let hasLogProbabilities = true;
  let finishReason: string | undefined;
  // One value for each UTF-16 code unit of `text`.
  const logProbabilities: number[] = [];
  const appendChunk = ({ error, choices }: z.infer<typeof ChunkSchema>): void => {
    if (error) throw createError('reported an error in its response', JSON.stringify(error));
    const { delta, logprobs, finish_reason } = choices?.[0] ?? {};
    const fragment = delta?.content ?? '';
    const logProbability = sum(logprobs?.content?.map(({ logprob }) => logprob ?? 0) ?? []);
    for (let index = 0; index < fragment.length; index++) logProbabilities.push(logProbability / fragment.length);
    hasLogProbabilities &&= fragment === '' || Boolean(logprobs?.content);
    text += fragment;
    finishReason ??= finish_reason ?? undefined;
  };
  const parser = createParser({
    onEvent({ data }) {
      if (data === '[DONE]') finishReason ??= 'stop';
      else appendChunk(ChunkSchema.parse(JSON.parse(data)));
    },
  });
  const decoder = new TextDecoder();
  let byteCount = 0;
  for await (const bytes of response.body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    byteCount += bytes.length;
    if (text.length > maxCharacters || byteCount > MAX_RESPONSE_BYTES) finishReason ??= 'length';
    if (finishReason) break;
  }
  if (!finishReason) throw createError('closed the stream before the response was complete', '');
  return {
    text,
    logProbabilities: hasLogProbabilities ? logProbabilities : undefined,
    isComplete: finishReason === 'stop',
  };
}
