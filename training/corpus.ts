// The lists in corpus/, and access to the repositories that they name.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';

/** Holds the repositories, the archives and running checkpoints: about 35 GB, outside the project. */
export const WORKSPACE = process.env.DUBIA_TRAINING ?? join(homedir(), '.cache', 'dubia-training');

export interface Source {
  repo: string;
  commit: string;
}

export interface CorpusDocument {
  repo: string;
  document: string;
  group: string;
}

export interface CorpusPage extends CorpusDocument {
  xml: string;
  image: string;
}

export interface CorpusLine extends CorpusDocument {
  image: string;
  text: string;
}

/** No network or language model is trained on these. `fit` is for fitting the confidence, `test` for measuring it. */
export interface HeldOutDocument {
  repo: string;
  document: string;
  use: 'fit' | 'test';
}

const getListPath = (name: string): string => join(import.meta.dirname, 'corpus', name);
const readTable = <Row>(path: string): Row[] =>
  parse(readFileSync(path), { columns: true, delimiter: '\t', quote: false }) as Row[];

export const SOURCES: Source[] = JSON.parse(readFileSync(getListPath('sources.json'), 'utf8'));
/** The running text for rendering and for the language models. */
export const TEXT_SOURCES: Source[] = ['texts.json', 'language-texts.json'].flatMap((name) =>
  JSON.parse(readFileSync(getListPath(name), 'utf8')),
);
export const PAGES = readTable<CorpusPage>(getListPath('pages.tsv'));
export const HELD_OUT_DOCUMENTS = readTable<HeldOutDocument>(getListPath('held-out.tsv'));

/** The list of line images holds other people's transcriptions, so it is part of the shared data. */
export function readCorpusLines(): CorpusLine[] {
  const path = join(process.env.DUBIA_SHARED ?? join(import.meta.dirname, '../../shared'), 'corpus', 'lines.tsv');
  if (existsSync(path)) return readTable<CorpusLine>(path);
  console.error(`${path} does not exist, so the sources of line images are left out.`);
  return [];
}

export const getGitDirectory = (repo: string): string => join(WORKSPACE, 'repositories', repo.replace('/', '+'));

export function runGit(repo: string, ...args: string[]): Buffer {
  return execFileSync('git', ['--git-dir', getGitDirectory(repo), ...args], { maxBuffer: 2 ** 28, stdio: 'pipe' });
}

export function readCorpusFile(repo: string, path: string): Buffer {
  const { commit } = SOURCES.find((source) => source.repo === repo) as Source;
  return runGit(repo, 'cat-file', 'blob', `${commit}:${path}`);
}
