"""The characters that the recipe trains on. Character i is class i + 1."""

import json

from paths import RECIPE

ALPHABET: list[str] = json.loads((RECIPE / "corpus" / "alphabet.json").read_text())
KNOWN_CHARACTERS = frozenset(ALPHABET)
