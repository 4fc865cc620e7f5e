#!/usr/bin/env node
import { enableCompileCache } from 'node:module';
import { inspect } from 'node:util';
import { Command, CommanderError, Option } from 'commander';
import { Fault, getErrorMessage } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { EXPORT_FORMATS } from '../domain/settings.ts';
import { translateStorageError } from '../domain/storage-errors.ts';
import { VERSION } from '../util/assets.ts';
// Declares the commands. Each one's module is imported only when it runs, so that help and usage errors are instant.
import { DEFAULT_HOST, DEFAULT_PORT } from './base-url.ts';
import {
  addOptions,
  createBaseUrlOption,
  createDataOption,
  createEnvOption,
  createHeaderOption,
  createIntegerParser,
  createListParser,
  createLogOptions,
  createModelOption,
  createNetworkOptions,
  createPagesOption,
  createQueueOption,
  createReaderOptions,
  createReadingOptions,
  createSnapshotsOption,
  createWorkersOption,
  DEFAULT_DIRECTORIES,
  parseBaseUrlArgument,
} from './options.ts';
import { printStatus } from './terminal.ts';

const SOURCE_HELP = 'a manifest or collection (URL or file), an image, a PDF or a directory of images';
const LABELS_HELP = "a stored document's id, or a directory of images with their ALTO or PAGE";
const DOCUMENT_HELP = "a document's id, as `dubia list` shows it";

const program = new Command('dubia')
  .description('Reads manuscripts, and says which words to doubt.')
  .version(VERSION)
  .exitOverride()
  .configureOutput({ outputError: (message) => printStatus(message.trimEnd()) })
  .hook('preAction', () => void enableCompileCache(DEFAULT_DIRECTORIES.cache))
  .hook('preAction', (_, command) => {
    // Each worker takes gigabytes of a CUDA card's memory, so one worker per core would not fit.
    if (command.opts().device === 'cuda' && command.getOptionValueSource('workers') === 'default')
      command.setOptionValue('workers', 1);
  })
  .showHelpAfterError('Add --help for the commands and flags.');

const addCommand = (name: string, description: string, options: Option[], parent = program): Command =>
  addOptions(parent.command(name).description(description), options);

const createTruthOption = (fileTypes: string): Option =>
  new Option('--truth <path>', `${fileTypes}, or a directory with one for each page (default: beside the images)`);

/** Lets a worker load the default model while this process loads its modules. */
async function spawnWorkerEarly(command: Command): Promise<void> {
  const { model, device, queue } = command.opts();
  if (command.args.length > 0 && !model && !queue && device === 'cpu')
    (await import('../workers/spawn-worker.ts')).prespawnWorker();
}

addCommand('serve', 'serve the web app, the annotations and the API, and read in the background', [
  ...createReadingOptions(),
  ...createLogOptions(),
  createEnvOption('--port <n>', 'the port to listen on; 0 for any')
    .argParser(createIntegerParser(0, 65_535))
    .default(DEFAULT_PORT),
  createEnvOption('--host <address>', 'the address to listen on').default(DEFAULT_HOST),
  createEnvOption('--public-url <url>', 'the URL at which others reach this server').argParser(parseBaseUrlArgument),
  createEnvOption('--token <[name:]token>', "an editor's token (repeatable)").argParser(createListParser(String)),
])
  .argument('[source...]', SOURCE_HELP)
  .hook('preAction', spawnWorkerEarly)
  .action(async (sources, flags) => (await import('./commands/serve.ts')).runServe(sources, flags));

addCommand('read', 'read sources to the end', [
  ...createReadingOptions(),
  createEnvOption('--out <dir>', 'write the manifests and annotations here as a static site'),
  createBaseUrlOption(),
  createSnapshotsOption(),
])
  .argument('<source...>', SOURCE_HELP)
  .hook('preAction', spawnWorkerEarly)
  .action(async (sources, flags) => (await import('./commands/read.ts')).runRead(sources, flags));

addCommand('worker', 'read pages for a server on another machine', [
  createQueueOption('the Redis or Valkey that the server uses').makeOptionMandatory(),
  ...createReaderOptions(),
  createHeaderOption(),
  createWorkersOption(),
  createDataOption(),
  ...createLogOptions(),
]).action(async (flags) => (await import('./commands/worker.ts')).runWorker(flags));

addCommand('inspect', 'show what would be read', createNetworkOptions())
  .argument('<source>', SOURCE_HELP)
  .option('--json', 'print JSON')
  .action(async (source, flags) => (await import('./commands/inspect.ts')).runInspect(source, flags));

addCommand('eval', 'score a reading against ground truth', [
  ...createReadingOptions(),
  createTruthOption('an ALTO, PAGE or text file'),
  createSnapshotsOption(),
])
  .argument(
    '<input>',
    "a source, a stored document's id, a directory of line images with .gt.txt files, or a CSV of images and texts",
  )
  .option('--out <dir>', 'write report.json and report.html here', 'dubia-eval')
  .option('--json', 'print the JSON too')
  .action(async (input, flags) => (await import('./commands/eval.ts')).runEval(input, flags));

addCommand('learn', "learn a scribe's hand from corrected lines", [
  new Option('--name <name>', "the new model's name (default: from the document's label)").conflicts('out'),
  new Option('--out <dir>', 'write the model here, not in the data directory'),
  createModelOption('the model to begin from'),
  createTruthOption('an ALTO or PAGE file'),
  createPagesOption(),
  createDataOption(),
  createWorkersOption(),
  ...createNetworkOptions(),
])
  .argument('<input>', LABELS_HELP)
  .option('--json', 'print the report as JSON')
  .action(async (input, flags) => (await import('./commands/learn.ts')).runLearn(input, flags));

addCommand('calibrate', 'fit confidence and selection to your ground truth, for the readers that --model names', [
  ...createReadingOptions(['again', 'lines', 'rectangle', 'workers', 'queue']),
  createTruthOption('an ALTO or PAGE file'),
])
  .argument('[input...]', LABELS_HELP)
  .option('--forget', 'remove the calibration of these readers')
  .option('--json', 'print the report as JSON')
  .action(async (inputs, flags) => (await import('./commands/calibrate.ts')).runCalibrate(inputs, flags));

addCommand('list', 'list the stored documents', [createDataOption()]).action(async (flags) =>
  (await import('./commands/list.ts')).runList(flags),
);

addCommand('search', 'find a word or phrase in what has been read', [
  createDataOption(),
  new Option('--document <id>', 'search only this document'),
  new Option('--limit <n>', 'the maximum number of hits')
    .argParser(createIntegerParser(1, LIMITS.queryItems))
    .default(100),
])
  .argument('<words...>', 'case, accents, u and v, i and j make no difference')
  .action(async (words, flags) => (await import('./commands/search.ts')).runSearch(words.join(' '), flags));

addCommand('export', 'export a stored document', [
  createDataOption(),
  new Option('--format <name>', 'what to write').choices(EXPORT_FORMATS).default('text'),
  new Option('--out <path>', 'a file (default: standard output), or the directory for ALTO, PAGE or a site'),
  new Option('--images', 'write the images beside ALTO or PAGE'),
  createPagesOption(),
  createBaseUrlOption(),
  ...createNetworkOptions(),
])
  .argument('<document>', DOCUMENT_HELP)
  .action(async (key, flags) => (await import('./commands/export.ts')).runExport(key, flags));

addCommand('import', 'import corrections that were made in another program', [
  createDataOption(),
  createEnvOption('--author <name>', 'who made the corrections').default('editor'),
  new Option('--overwrite', 'where a file and a correction made here disagree, the file wins'),
  new Option('--confirm', 'count what the files leave unchanged as confirmed'),
  createPagesOption(),
])
  .argument('<document>', DOCUMENT_HELP)
  .argument('<path>', 'an ALTO or PAGE file, or a directory with one for each page')
  .action(async (key, path, flags) => (await import('./commands/import.ts')).runImport(key, path, flags));

const models = program.command('models').description('list, download and remove models');
models
  .command('list', { isDefault: true })
  .description('list the models, with licence, scripts and size')
  .addOption(createDataOption())
  .option('--json', 'print JSON')
  .action(async (flags) => (await import('./commands/models.ts')).runModelsList(flags));
addCommand('get <name>', 'download a model now, and check that it runs', [createDataOption()], models).action(
  async (name, flags) => (await import('./commands/models.ts')).runModelsGet(name, flags),
);
addCommand('remove <name>', 'remove a learned or downloaded model', [createDataOption()], models).action(
  async (name, flags) => (await import('./commands/models.ts')).runModelsRemove(name, flags),
);

addCommand('delete', 'delete a document; one with corrections or notes goes to the trash', [createDataOption()])
  .argument('<document>', DOCUMENT_HELP)
  .action(async (key, flags) => (await import('./commands/trash.ts')).runDelete(key, flags));

const trash = program.command('trash').description('list, restore and purge deleted documents');
trash
  .command('list', { isDefault: true })
  .description(`list the deleted documents, which are kept for ${LIMITS.trashDays} days`)
  .addOption(createDataOption())
  .action(async (flags) => (await import('./commands/trash.ts')).runTrashList(flags));
addCommand('restore <document>', 'restore a deleted document', [createDataOption()], trash).action(async (key, flags) =>
  (await import('./commands/trash.ts')).runTrashRestore(key, flags),
);
addCommand('purge <document>', 'remove a deleted document for good', [createDataOption()], trash).action(
  async (key, flags) => (await import('./commands/trash.ts')).runTrashPurge(key, flags),
);

addCommand('backup', 'copy the data directory, even while it is in use', [createDataOption()])
  .argument('<dir>', 'a new or empty directory')
  .action(async (destination, flags) => (await import('./commands/backup.ts')).runBackup(destination, flags));

// EPIPE, as when the output is piped to `head`.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    printStatus(`dubia: ${getErrorMessage(translateStorageError(error))}`);
    if (process.env.DUBIA_DEBUG) printStatus(inspect(error));
    process.exitCode = error instanceof Fault && error.kind === 'usage' ? 2 : 1;
  }
}
