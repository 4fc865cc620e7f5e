"""Counts text into the character n-gram trie that src/recognition/language/ngram-model.ts reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# An n-gram counts as (its occurrences in a document) ** DAMPING, so that shared usage outweighs one scribe's habits.
DAMPING = 0.6
# Witten-Bell reserves one count for each distinct next character. Unseen documents need more.
BACK_OFF_COUNT_PER_TYPE = 3.0
MAX_DOCUMENT_COUNT = 1 << 16

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
# An n-gram with one byte for each character, which limits the order to 8.
Keys = NDArray[np.uint64]


@dataclass(frozen=True)
class Document:
    """Lines in NFD. `weight` scales their counts: it is at least 1 for a diplomatic transcription."""

    lines: list[str]
    weight: float = 1.0

    @property
    def character_count(self) -> int:
        return sum(map(len, self.lines))


def encode_documents(documents: list[Document], alphabet: list[str]) -> tuple[Keys, Integers]:
    """Returns the labels of all distinct lines, with 0 between lines, and the document index of each label."""
    labels = str.maketrans({character: chr(index + 1) for index, character in enumerate(alphabet)})
    characters = set(alphabet)
    seen: set[str] = set()
    parts = [b"\0"]
    for document in documents:
        lines = [
            line for line in dict.fromkeys(document.lines) if line and line not in seen and set(line) <= characters
        ]
        seen.update(lines)
        parts.append("".join(line.translate(labels) + "\0" for line in lines).encode("latin-1"))
    document_indices = np.repeat([0, *range(len(documents))], [len(part) for part in parts])
    return np.frombuffer(b"".join(parts), np.uint8).astype(np.uint64), document_indices


def count_ngrams(keys: Keys, document_indices: Integers, weights: Floats) -> tuple[Keys, Floats, Floats, Floats]:
    """Returns each distinct key, with its support for pruning, its damped count and its largest document weight."""
    ngrams, ngram_indices = np.unique(keys, return_inverse=True)
    pairs, occurrences = np.unique(ngram_indices * MAX_DOCUMENT_COUNT + document_indices, return_counts=True)
    starts = np.flatnonzero(np.diff(pairs // MAX_DOCUMENT_COUNT, prepend=-1))
    pair_weights = weights[pairs % MAX_DOCUMENT_COUNT]
    return (
        ngrams,
        np.add.reduceat(occurrences * np.sqrt(np.minimum(pair_weights, 1)), starts),
        np.add.reduceat(occurrences**DAMPING * pair_weights, starts),
        np.maximum.reduceat(pair_weights, starts),
    )


def build_trie(documents: list[Document], alphabet: list[str], min_supports: list[float]) -> bytes:
    """Keeps the n-grams whose support reaches `min_supports[n - 1]`.

    The thresholds must not decrease, because the reader expects the suffix of each n-gram to be present.
    """
    text, document_indices = encode_documents(documents, alphabet)
    weights = np.array([document.weight for document in documents])
    keys = np.zeros(len(text), np.uint64)
    is_usable = np.ones(len(text), bool)
    parents = np.zeros(1, np.uint64)
    labels: list[Floats] = [np.zeros(1)]
    counts: list[Floats] = [np.zeros(1)]
    child_counts: list[Floats] = []
    back_off_counts: list[Floats] = []
    for order, min_support in enumerate(min_supports, 1):
        keys = keys[: len(text) - order + 1] << np.uint64(8) | text[order - 1 :]
        # A line boundary may begin or end an n-gram, but not lie inside it.
        is_usable = is_usable[: len(keys)] & (text[order - 2 : -1] != 0 if order > 2 else True)
        ngrams, supports, damped, type_weights = count_ngrams(
            keys[is_usable], document_indices[order - 1 :][is_usable], weights
        )
        prefixes = ngrams >> np.uint64(8)
        parent_indices = np.minimum(np.searchsorted(parents, prefixes), len(parents) - 1)
        has_parent = parents[parent_indices] == prefixes
        is_kept = has_parent & (supports >= min_support)
        reserved = has_parent * (BACK_OFF_COUNT_PER_TYPE * type_weights + damped * ~is_kept)
        child_counts.append(np.bincount(parent_indices, is_kept, len(parents)).astype(np.float64))
        back_off_counts.append(
            np.bincount(parent_indices, reserved, len(parents)) * (child_counts[-1] > 0).astype(float)
        )
        parents = ngrams[is_kept]
        labels.append((parents & np.uint64(255)).astype(np.float64))
        counts.append(damped[is_kept])
    leaves = [np.zeros(len(parents))]
    columns = [np.concatenate(column) for column in (labels, child_counts + leaves, counts, back_off_counts + leaves)]
    columns[2:] = [np.round(8 * np.log2(1 + column)) for column in columns[2:]]
    return np.concatenate(columns).astype(np.uint8).tobytes()
