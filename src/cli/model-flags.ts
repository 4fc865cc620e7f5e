import { DEFAULT_READERS, type ReaderConfig } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import type { RuntimeOptions } from '../models/load-ensemble.ts';
import { ModelRegistry } from '../models/registry.ts';
import { getHostAndPort, type HostHeader } from '../net/address-policy.ts';
import type { ModelFlags } from './options.ts';
import { ProgressBar } from './progress-bar.ts';
import { printStatus } from './terminal.ts';

export interface ResolvedModels {
  readers: ReaderConfig[];
  /** Its headers are those of --header, and the endpoint's API key. */
  runtime: RuntimeOptions;
}

/** Finds or downloads the models that the flags name, and checks that they load. */
export async function resolveModelFlags(flags: ModelFlags): Promise<ResolvedModels> {
  const { header = [], model, prompt, scope, device: requestedDevice = 'cpu' } = flags;
  const device =
    requestedDevice === 'cpu' ? 'cpu' : await (await import('../models/devices.ts')).selectDevice(requestedDevice);
  if (requestedDevice === 'auto') printStatus(`Reading on the device ${device}.`);
  if (!(model || prompt || scope)) return { readers: DEFAULT_READERS, runtime: { headers: header, device } };
  const readers = await resolveReadersWithProgress(flags);
  const headers = [...buildApiKeyHeaders(readers), ...header];
  // A broken model would otherwise fail each page in turn.
  await (await import('../models/load-ensemble.ts')).loadEnsemble({ readers });
  return { readers, runtime: { headers, device } };
}

async function resolveReadersWithProgress(flags: ModelFlags): Promise<ReaderConfig[]> {
  const { resolveReaders } = await import('../models/resolve-readers.ts');
  using progressBar = new ProgressBar();
  const formatMegabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
  return await resolveReaders(new ModelRegistry(flags.data), flags, (name, bytes, totalBytes) => {
    const text = `Downloading ${name}: ${formatMegabytes(bytes)} of ${formatMegabytes(totalBytes)} MB`;
    progressBar.update(bytes / totalBytes, text);
  });
}

/** The key comes from the environment, because every user of a machine can see a command's arguments. */
function buildApiKeyHeaders(readers: ReaderConfig[]): HostHeader[] {
  const key = process.env.DUBIA_API_KEY?.trim();
  if (!key) return [];
  if (!/^[!-~]+$/.test(key))
    throw new Fault('usage', 'DUBIA_API_KEY has a space or a character outside ASCII. Copy the key again.');
  const hosts = [...new Set(readers.flatMap(({ endpoint }) => (endpoint ? getHostAndPort(new URL(endpoint)) : [])))];
  if (hosts.length > 1) {
    const advice = 'Give each its own with --header "HOST=Authorization: Bearer KEY"';
    throw new Fault('usage', `DUBIA_API_KEY would go to several servers (${hosts.join(', ')}). ${advice}.`);
  }
  return hosts.map((host) => ({ host, name: 'authorization', value: `Bearer ${key}` }));
}
