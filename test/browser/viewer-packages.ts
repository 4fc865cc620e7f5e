// Third-party viewers for the browser tests. They are fetched from npm on first use and cached, instead of being
// devDependencies, because their dependencies would add some 500 MB to every `npm ci`.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'vite';

const runCommand = promisify(execFile);
const CACHE_DIRECTORY = resolve('node_modules/.cache/viewers');

type Installer = (specifier: string, directory: string) => Promise<unknown>;

/** For a package that contains a self-contained bundle. */
const unpackTarball: Installer = async (specifier, cwd) => {
  const { stdout: tarball } = await runCommand('npm', ['pack', '--silent', specifier], { cwd });
  await runCommand('tar', ['-xzf', tarball.trim(), '--strip-components', '1'], { cwd });
};

/** Bundles Clover's React component. Its own web component bundle throws on any annotation. */
const bundleClover: Installer = async (specifier, directory) => {
  const flags = ['--prefix', directory, '--ignore-scripts', '--no-audit', '--prefer-offline'];
  await runCommand('npm', ['install', ...flags, specifier, 'react@19', 'react-dom@19']);
  const entry = join(directory, 'entry.js');
  await writeFile(
    entry,
    `import Viewer from '@samvera/clover-iiif/viewer';
    import { createElement } from 'react';
    import { createRoot } from 'react-dom/client';
    export const renderClover = (element, props) => createRoot(element).render(createElement(Viewer, props));`,
  );
  await build({
    root: directory,
    configFile: false,
    logLevel: 'error',
    oxc: false,
    define: { 'process.env.NODE_ENV': '"production"' },
    build: { minify: false, lib: { entry, formats: ['es'], fileName: () => 'clover.js' } },
  });
};

const PACKAGES: Record<string, [specifier: string, install: Installer]> = {
  clover: ['@samvera/clover-iiif@3.3.8', bundleClover],
  universalviewer: ['universalviewer@4.4.0', unpackTarball],
  textoverlay: ['mirador-textoverlay@0.3.8', unpackTarball],
  // The host of that plugin.
  mirador3: ['mirador@3.4.3', unpackTarball],
};

async function installOnce(specifier: string, install: Installer): Promise<string> {
  const directory = join(CACHE_DIRECTORY, specifier.replace('/', '+'));
  if (existsSync(directory)) return directory;
  await mkdir(CACHE_DIRECTORY, { recursive: true });
  const temporaryDirectory = await mkdtemp(join(CACHE_DIRECTORY, 'download-'));
  await install(specifier, temporaryDirectory);
  await rename(temporaryDirectory, directory);
  return directory;
}

/** Maps each viewer's name to its directory, installing those that are not cached. */
export async function getViewerDirectories(): Promise<Record<string, string>> {
  const installed = await Promise.all(
    Object.entries(PACKAGES).map(async ([name, [specifier, install]]) => [name, await installOnce(specifier, install)]),
  );
  return { mirador: 'node_modules/mirador', tify: 'node_modules/tify', ...Object.fromEntries(installed) };
}
