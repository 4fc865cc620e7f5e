import { createTempDirectory, createTestServer } from './server.ts';
import { RECORDED_URL, RELEASE_1_0_0, readRecording, unpackDataDirectory } from './stored-data.ts';

/** Serves a copy of the data directory that release 1.0.0 wrote. `prepare` may change it before it is opened. */
export function openRecordedDirectory(prepare?: (dataDirectory: string) => void) {
  const dataDirectory = createTempDirectory();
  unpackDataDirectory(RELEASE_1_0_0, dataDirectory);
  prepare?.(dataDirectory);
  const server = createTestServer({ publicUrl: RECORDED_URL, tokens: [{ secret: 'test-token' }] }, dataDirectory);
  const send = (method: string, url: string, body?: unknown) =>
    server.send(method, new URL(url, RECORDED_URL).href, body, { authorization: 'Bearer test-token' });
  const get = async (url: string) => (await send('GET', url)).json;
  return { ...readRecording(RELEASE_1_0_0), services: server.services, dataDirectory, send, get };
}
