import { expect, it, onTestFinished, vi } from 'vitest';
import { createChatClient } from '../../src/models/chat-client.ts';
import type { ChatDescriptor } from '../../src/models/descriptor.ts';
import { startChatEndpoint } from '../support/chat-endpoint.ts';

const LOADING = { status: 503, text: 'Loading model', headers: { 'retry-after': '0' } };

/** Starts an endpoint that is loading for `loadingCount` requests, each of which advances the clock by a minute. */
async function startLoadingEndpoint(loadingCount: number) {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const { url, calls } = await startChatEndpoint((call) => {
    vi.setSystemTime(Date.now() + 60_000);
    return call < loadingCount ? LOADING : 'text';
  });
  const descriptor = { model: 'model', seconds: 300, pixels: 100 } as ChatDescriptor;
  const client = createChatClient({ url, headers: {}, prompt: '', descriptor });
  const image = { width: 1, height: 1, pixels: new Uint8Array(1) };
  return { calls, sendRequest: () => client({ image, seed: 0, temperature: 0, maxCharacters: 100 }) };
}

it('waits for a server that answers 503 while it loads its model', async () => {
  const { sendRequest } = await startLoadingEndpoint(8);
  expect(await sendRequest()).toMatchObject({ text: 'text' });
});

it('gives up after ten minutes, and does not wait as long for the next page', async () => {
  const { sendRequest, calls } = await startLoadingEndpoint(Infinity);
  await expect(sendRequest()).rejects.toThrow(/503.*Loading model/);
  expect(calls).toHaveLength(11);
  await expect(sendRequest()).rejects.toThrow(/503/);
  expect(calls).toHaveLength(15);
});
