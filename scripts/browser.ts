import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

/** Starts the Chromium that DUBIA_CHROMIUM names, or the one on the PATH. */
export function launchBrowser(): Promise<Browser> {
  const candidatePaths = (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, 'chromium'));
  const executablePath = process.env.DUBIA_CHROMIUM ?? candidatePaths.find(existsSync);
  if (!executablePath) throw new Error('Install chromium, or set DUBIA_CHROMIUM to the path of Chrome or Chromium.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-3d-apis', '--disable-quic'] });
}
