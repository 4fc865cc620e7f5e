// Fetches each repository of the corpus at its pinned commit, without history. It skips those that are present.
import { mkdirSync } from 'node:fs';
import { getGitDirectory, runGit, SOURCES, TEXT_SOURCES } from './corpus.ts';

const sources = [...SOURCES, ...TEXT_SOURCES];
for (const [index, { repo, commit }] of sources.entries()) {
  console.error(`${index + 1} of ${sources.length}: ${repo}`);
  try {
    runGit(repo, 'cat-file', '-e', commit);
  } catch {
    mkdirSync(getGitDirectory(repo), { recursive: true });
    runGit(repo, 'init', '--bare');
    runGit(repo, 'fetch', '--depth', '1', `https://github.com/${repo}.git`, `${commit}:refs/heads/corpus`);
  }
}
