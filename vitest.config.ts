import { defineConfig } from 'vitest/config';

/** Each has a directory in test/, and takes longer or needs more than `npm test` may. */
const SEPARATE_SUITES = ['accuracy', 'browser', 'corpus', 'redis', 'upgrade', 'package'];
/** These read with the trained weights in models/. All other suites read with test/support/fake-model.ts. */
const TRAINED_MODEL_SUITES = ['accuracy', 'corpus', 'package'];
/** Most tests in these files start the CLI or worker processes, and each start takes about a second. */
const PROCESS_TESTS = [
  'calibration/calibrate',
  'cli/cli',
  'finetuning/learn',
  'finetuning/transcript-labels',
  'library/library',
  'models/external-models',
  'recognition/chat-reader',
  'recognition/language',
  'services/canvas-identity',
  'services/trash',
  'workers/queue',
].map((name) => `test/${name}.test.ts`);

const defineSuite = (name: string, include: string[], exclude: string[] = []) => ({
  test: {
    name,
    include,
    exclude,
    // Importing the server's modules for each file would take longer than the tests of `main` do.
    isolate: name !== 'main',
    unstubEnvs: name === 'main',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    setupFiles: ['test/support/setup.ts'],
    globalSetup: TRAINED_MODEL_SUITES.includes(name) ? [] : ['test/support/global-setup.ts'],
  },
});

export default defineConfig({
  test: {
    projects: [
      defineSuite(
        'main',
        ['test/**/*.test.ts'],
        [...PROCESS_TESTS, ...SEPARATE_SUITES.map((name) => `test/${name}/**`)],
      ),
      defineSuite('process', PROCESS_TESTS),
      ...SEPARATE_SUITES.map((name) => defineSuite(name, [`test/${name}/*.test.ts`])),
    ],
  },
});
