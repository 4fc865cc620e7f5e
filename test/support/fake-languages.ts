// Adds a small language set to the fake model, counted from a few lines of each language.
import { brotliCompressSync } from 'node:zlib';
import { LANGUAGE_CODES } from '../../src/domain/languages.ts';
import { addNgramCounts } from '../../src/finetuning/ngram-counts.ts';
import { getLanguageFiles, LANGUAGE_DETECTOR_FILE } from '../../src/models/language-files.ts';
import { Alphabet } from '../../src/recognition/ctc/alphabet.ts';
import { FAKE_ALPHABET } from './fake-model.ts';

/** Danish is detected, but has no model. */
export const LANGUAGE_SAMPLES: Record<string, string[]> = {
  la: ['in principio erat uerbum et uerbum', 'erat apud deum et deus erat uerbum', 'omnia per ipsum facta sunt'],
  de: ['im anfang war das wort und das wort', 'war bei gott und gott war das wort', 'durch dasselbe gemacht und ohne'],
  da: ['i begyndelsen var ordet og ordet', 'var hos gud og ordet var gud', 'alt blev til ved ham og uden ham'],
};

const DETECTOR_ALPHABET = [...' abcdefghiklmnopqrstuwxyz'];
const UNIFORM_TRIE = new Uint8Array(4);

function buildTrie(lines: string[], characters: string[]): Uint8Array {
  const alphabet = new Alphabet(characters);
  const lineLabels = lines.map((line) => alphabet.encode(line));
  return lines.length > 0 ? addNgramCounts(UNIFORM_TRIE, lineLabels) : UNIFORM_TRIE;
}

export function buildFakeDetector(): Uint8Array {
  const samples = Object.entries({ und: [], ...LANGUAGE_SAMPLES });
  const tries = samples.map(([, lines]) =>
    buildTrie(
      lines.map((line) => line.replaceAll('v', 'u')),
      DETECTOR_ALPHABET,
    ),
  );
  const byteLengths = Object.fromEntries(samples.map(([code], i) => [code, tries[i].length]));
  return Buffer.concat([Buffer.from(`${JSON.stringify({ alphabet: DETECTOR_ALPHABET, byteLengths })}\n`), ...tries]);
}

export function buildFakeLanguageFiles(): Record<string, Uint8Array> {
  const files: Record<string, Uint8Array> = { [LANGUAGE_DETECTOR_FILE]: brotliCompressSync(buildFakeDetector()) };
  for (const code of LANGUAGE_CODES) {
    const lines = LANGUAGE_SAMPLES[code] ?? [];
    const [languageFile, lexiconFile] = getLanguageFiles(code);
    files[languageFile] = brotliCompressSync(buildTrie(lines, FAKE_ALPHABET));
    files[lexiconFile] = brotliCompressSync(lines.join(' '));
  }
  return files;
}
