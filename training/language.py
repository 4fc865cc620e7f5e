"""Builds the language files in models/: a character n-gram model and a lexicon for each language, and the detector."""

import json
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

import brotli

from alphabet import ALPHABET
from edited_text import EDITED_WEIGHT, load_edited_documents
from ngram_trie import Document, build_trie
from paths import MODELS
from transcribed_text import load_transcribed_documents


@dataclass(frozen=True)
class Language:
    # BCP 47.
    code: str
    edited_character_count: int
    # Without a model, the language is only detected, so that it is not mistaken for one that has a model.
    has_model: bool = True


# By ISO 639-3 code. Those with a model are LANGUAGE_CODES in src/domain/languages.ts.
LANGUAGES = {
    "lat": Language("la", 900_000),
    "fra": Language("fr", 0),
    "eng": Language("en", 3_000_000),
    "enm": Language("enm", 1_800_000),
    "ang": Language("ang", 1_200_000),
    "deu": Language("de", 3_000_000),
    "ita": Language("it", 1_800_000),
    "spa": Language("es", 1_800_000),
    "nld": Language("nl", 1_800_000),
    "cat": Language("ca", 500_000),
    "ces": Language("cs", 200_000, has_model=False),
    "dan": Language("da", 200_000, has_model=False),
    "hun": Language("hu", 200_000, has_model=False),
    "pol": Language("pl", 200_000, has_model=False),
    "por": Language("pt", 200_000, has_model=False),
}
# Pruning thresholds by n-gram order.
MODEL_MIN_SUPPORTS = [0, 0, 0, 1, 2, 2, 3, 3.0]
GENERAL_MIN_SUPPORTS = [0, 0, 0, 2.0]
DETECTOR_MIN_SUPPORTS = [0, 0, 1, 2.0]
# For each language: the characters of transcribed text, and as many of edited text, in the general model and detector.
SAMPLE_CHARACTER_COUNT = 200_000
# Transcribed text in any language that each model also gets, for abbreviation signs, numbers and names.
BACKGROUND_CHARACTER_COUNT = 60_000
# Scarce transcriptions are boosted, up to the limit, until their total weight is this multiple of the edited text's.
TRANSCRIPTION_RATIO = 1.5
MAX_TRANSCRIPTION_BOOST = 5
MAX_LEXICON_DOCUMENT_COUNT = 50
DETECTOR_ALPHABET = list(
    " abcdefghiklmnopqrstuwxyzæðþƿȝßøœłđħꝑꝓꝗꝙꝯꝰꝵꝥẜ⁊&'\u0300\u0301\u0302\u0303\u0307\u0308\u030a\u030c\u0327\u0328\u033e"
)


def sample_lines(documents: list[Document], character_count: int) -> list[Document]:
    """Keeps about `character_count` characters, as evenly spaced lines."""
    step = max(1, round(sum(document.character_count for document in documents) / character_count))
    offsets = accumulate((len(document.lines) for document in documents), initial=0)
    return [
        Document(document.lines[-offset % step :: step], document.weight)
        for document, offset in zip(documents, offsets, strict=False)
    ]


def boost_transcriptions(transcribed: list[Document], edited: list[Document]) -> list[Document]:
    transcribed_total, edited_total = (
        sum(document.weight * document.character_count for document in documents) for documents in (transcribed, edited)
    )
    boost = min(MAX_TRANSCRIPTION_BOOST, max(1, TRANSCRIPTION_RATIO * edited_total / max(1, transcribed_total)))
    return [Document(document.lines, boost * document.weight) for document in transcribed]


def to_detector_text(line: str) -> str:
    """Must agree with `encodeText` in src/recognition/language/language-detector.ts."""
    letters = line.lower().replace("v", "u").replace("j", "i")
    kept = (
        character if character in DETECTOR_ALPHABET else "" if unicodedata.category(character)[0] in "LM" else " "
        for character in letters
    )
    return " ".join("".join(kept).split())


def build_detector(samples: dict[str, list[Document]]) -> bytes:
    """Returns one line of JSON, then a trie for all of the languages together ("und"), and one for each language."""
    folded = {
        code: [Document([to_detector_text(line) for line in document.lines]) for document in documents]
        for code, documents in samples.items()
    }
    texts = {"und": [document for documents in folded.values() for document in documents], **folded}
    tries = {code: build_trie(documents, DETECTOR_ALPHABET, DETECTOR_MIN_SUPPORTS) for code, documents in texts.items()}
    header = {"alphabet": DETECTOR_ALPHABET, "byteLengths": {code: len(trie) for code, trie in tries.items()}}
    return json.dumps(header).encode() + b"\n" + b"".join(tries.values())


def to_lexicon_key(word: str) -> str:
    """Must agree with `toLexiconKey` in src/text/normalise.ts."""
    word = unicodedata.normalize("NFC", word).lower()
    return word.strip("".join(character for character in word if unicodedata.category(character)[0] == "P"))


def build_lexicon(documents: list[Document]) -> bytes:
    """Row n lists the words that occur in n documents."""
    document_counts: Counter[str] = Counter()
    for document in documents:
        words = {word for line in document.lines for word in line.split()}
        document_counts.update({to_lexicon_key(word) for word in words})
    rows: list[list[str]] = [[] for _ in range(MAX_LEXICON_DOCUMENT_COUNT)]
    for word, count in sorted(document_counts.items()):
        rows[min(count, MAX_LEXICON_DOCUMENT_COUNT) - 1].append(word)
    return "\n".join(" ".join(row) for row in rows).encode()


def write_model_file(name: str, content: bytes) -> None:
    byte_count = (MODELS / name).write_bytes(brotli.compress(content, quality=10, lgwin=24))
    print(f"{name}: {byte_count} bytes, {len(content)} uncompressed", flush=True)


def write_language_files(transcribed: dict[str, list[Document]], edited: dict[str, list[Document]]) -> None:
    samples = {
        language.code: sample_lines(transcribed[name], SAMPLE_CHARACTER_COUNT)
        + sample_lines(edited[name], SAMPLE_CHARACTER_COUNT)
        for name, language in LANGUAGES.items()
    }
    write_model_file("language-detector.br", build_detector(samples))
    all_samples = [document for documents in samples.values() for document in documents]
    write_model_file("language.br", build_trie(all_samples, ALPHABET, GENERAL_MIN_SUPPORTS))
    # The general model has no words until fine-tuning adds a document's.
    write_model_file("lexicon.br", b"")
    background_sample = sample_lines(
        [document for document in all_samples if document.weight == 1], BACKGROUND_CHARACTER_COUNT
    )
    background = Document([line for document in background_sample for line in document.lines], EDITED_WEIGHT)
    for name, language in LANGUAGES.items():
        if language.has_model:
            documents = boost_transcriptions(transcribed[name], edited[name]) + edited[name]
            write_model_file(
                f"language-{language.code}.br", build_trie([*documents, background], ALPHABET, MODEL_MIN_SUPPORTS)
            )
            write_model_file(f"lexicon-{language.code}.br", build_lexicon(documents))


def main() -> None:
    edited = {
        name: load_edited_documents(name, language.edited_character_count) for name, language in LANGUAGES.items()
    }
    write_language_files(load_transcribed_documents(edited), edited)


if __name__ == "__main__":
    main()
