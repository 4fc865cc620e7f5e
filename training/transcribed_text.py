"""Sorts the corpus's transcriptions by language."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable

from edited_text import EDITED_WEIGHT
from ngram_trie import Document
from paths import RECIPE, WORKSPACE
from spelling import SOURCE_CONVENTIONS

# Older stages and neighbouring dialects that share a model, by ISO 639-3 code.
MODEL_LANGUAGES = {"fro": "fra", "frm": "fra", "pro": "fra", "osp": "spa", "vec": "ita"}
# A line leaves the language of its page only for this gain in log-likelihood, in nats.
LINE_SWITCH_COST = 12
TRIGRAM_SMOOTHING = 1e-6
MAX_SEED_CHARACTERS = 300_000


def split_trigrams(line: str) -> list[str]:
    text = f" {line.lower().replace('v', 'u').replace('j', 'i')} "
    return [text[index : index + 3] for index in range(len(text) - 2)]


def create_line_scorer(documents: list[Document]) -> Callable[[str], float]:
    lines = [line for document in documents for line in document.lines]
    step = 1 + sum(map(len, lines)) // MAX_SEED_CHARACTERS
    counts = Counter(trigram for line in lines[::step] for trigram in split_trigrams(line))
    total = counts.total()
    return lambda line: sum(math.log(counts[trigram] / total + TRIGRAM_SMOOTHING) for trigram in split_trigrams(line))


def classify_lines(lines: list[str], scorers: dict[str, Callable[[str], float]]) -> list[str]:
    scores = [{language: score(line) for language, score in scorers.items()} for line in lines]
    page_language = max(scorers, key=lambda language: sum(row[language] for row in scores))
    return [
        max(row, key=lambda language: row[language] + LINE_SWITCH_COST * (language == page_language)) for row in scores
    ]


def load_transcribed_documents(edited: dict[str, list[Document]]) -> dict[str, list[Document]]:
    """Reads text.jsonl, whose rows are pages. Those of multilingual sources are classified line by line.

    The classifier is trained on the monolingual sources and on `edited`. Both dictionaries have ISO 639-3 keys.
    """
    source_languages = {
        source["repo"]: sorted({MODEL_LANGUAGES.get(code, code) for code in source["languages"]})
        for source in json.loads((RECIPE / "corpus" / "sources.json").read_text())
    }
    pages = [json.loads(row) for row in (WORKSPACE / "text.jsonl").read_text().splitlines()]
    seeds = defaultdict(list, {language: list(documents) for language, documents in edited.items()})
    for page in pages:
        if len(languages := source_languages[page["repo"]]) == 1:
            seeds[languages[0]].append(Document(page["lines"]))
    scorers = {language: create_line_scorer(documents) for language, documents in seeds.items()}

    grouped: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for page in pages:
        languages = source_languages[page["repo"]]
        line_languages = (
            classify_lines(page["lines"], {language: scorers[language] for language in languages})
            if len(languages) > 1
            else languages * len(page["lines"])
        )
        for language, line in zip(line_languages, page["lines"], strict=True):
            grouped[language, page["repo"], page["document"]].append(line)
    documents = defaultdict(list)
    for (language, repo, _), lines in sorted(grouped.items()):
        # A source that expands abbreviations or omits their marks counts as edited text.
        documents[language].append(Document(lines, EDITED_WEIGHT if repo in SOURCE_CONVENTIONS else 1))
    return documents
