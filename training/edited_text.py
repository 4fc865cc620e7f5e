"""Turns edited running text into lines that resemble diplomatic transcriptions."""

import random
import re
import unicodedata

from ngram_trie import Document
from running_text import read_texts
from spelling import normalize_text

# The weight of edited text beside a diplomatic transcription.
EDITED_WEIGHT = 0.3
MAX_DOCUMENT_CHARACTERS = 40_000
LINE_LENGTH_RANGE = (25, 75)
WORD_BREAK_PROBABILITY = 0.15
# Scribes of these languages broke words without a hyphen, and used little of their editors' punctuation.
MEDIEVAL_LANGUAGES = ("ang", "enm")


def restore_scribal_spelling(word: str, language: str, generator: random.Random) -> str:
    """Removes most editorial punctuation, and abbreviates as the scribes did."""
    if generator.random() < 0.9:
        word = word.strip(",;:!?\"'()")
    if language != "ang":
        return word
    if word in ("ond", "and") and generator.random() < 0.7:
        return "⁊"
    if word == "þæt" and generator.random() < 0.4:
        return "ꝥ"
    return re.sub("um$", "u\u0303", word) if generator.random() < 0.2 else word


def wrap_lines(words: list[str], hyphen: str, generator: random.Random) -> list[str]:
    lines = []
    line = ""
    max_length = generator.randint(*LINE_LENGTH_RANGE)
    for word in words:
        if len(line) + len(word) > max_length:
            # Only a plain word is broken, so that no combining mark leaves its base.
            is_broken = len(word) > 5 and word.isalpha() and generator.random() < 2 * WORD_BREAK_PROBABILITY
            split = generator.randint(2, len(word) - 2) if is_broken else 0
            lines.append((f"{line} {word[:split]}{hyphen}" if is_broken else line).strip())
            line, word = "", word[split:]
            max_length = generator.randint(*LINE_LENGTH_RANGE)
        line += f" {word}"
    return [*lines, line.strip()]


def split_words(text: str, language: str, generator: random.Random) -> list[str]:
    words = [normalize_text(word) for word in text.split()]
    if language in MEDIEVAL_LANGUAGES:
        words = [restore_scribal_spelling(word, language, generator) for word in words]
    return [word for word in words if word]


def allocate_characters(lengths: list[int], total: int) -> int:
    """Returns the largest length limit for each text that keeps their sum within `total`."""
    for index, length in enumerate(sorted(lengths)):
        limit = total // (len(lengths) - index)
        if length > limit:
            return limit
        total -= length
    return max(lengths, default=0)


def load_edited_documents(language: str, character_count: int) -> list[Document]:
    """Takes about `character_count` characters, evenly from the middle of each text in `language` (ISO 639-3)."""
    generator = random.Random(language)
    texts = [" ".join(text.split()) for text in read_texts(language, "language-texts.json")]
    limit = allocate_characters([len(text) for text in texts], character_count)
    documents = []
    for text in texts:
        margin = max(0, len(text) - limit) // 2
        excerpt = unicodedata.normalize("NFC", text[margin : margin + limit])
        part_count = -(-len(excerpt) // MAX_DOCUMENT_CHARACTERS)
        words = split_words(excerpt, language, generator)
        lines = wrap_lines(words, "" if language in MEDIEVAL_LANGUAGES else "-", generator)
        documents += [
            Document(lines[part * len(lines) // part_count : (part + 1) * len(lines) // part_count], EDITED_WEIGHT)
            for part in range(part_count)
        ]
    if language == "ang":
        # Transcribers write either wynn or w, so the model has the text in both spellings.
        wynn_documents = [[line.replace("w", "ƿ") for line in document.lines] for document in documents]
        documents += [Document(lines, EDITED_WEIGHT) for lines in wynn_documents]
    return documents
