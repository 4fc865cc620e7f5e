"""Maps the sources' transcription conventions to one spelling, which the model card describes."""

import json
import re
import sys
import unicodedata
from enum import IntEnum

EQUIVALENT_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("’‘‛ʼ", "'"),
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("¬–—_⸗‗‐‑\u00ad", "-"),
        **dict(zip("ſꝛɼıȷꝺꞇꝼᵹɑ", "srrijdtfga", strict=True)),
        **dict.fromkeys("\u035b\u0315", "\u033e"),
        "\u00a0": " ",
        "ﬅ": "st",
        "ꝫ": "\uf1ac",
        "⁹": "ꝰ",
        "‧": "·",
        "˜": "\u0303",
        "¹": "^1",
        "²": "^2",
        "\u0336": "\u0335",
        # MUFI private-use characters.
        "\ue8bf": "q\uf1ac",
        "\ue42c": "a\u0364",
        "\ue644": "o\u0364",
        "\ue72b": "u\u0364",
    }
)
MACRON_TO_TILDE = {"\u0304": "\u0303", "\u0305": "\u0303"}
# Most medieval sources follow CATMuS: one tilde for every abbreviation bar, and no distinction of u/v or i/j.
TO_CATMUS = MACRON_TO_TILDE | {"v": "u", "V": "U", "j": "i", "J": "I"}
SOURCE_MAPPINGS = {
    "parisbible/ground_truth": TO_CATMUS,
    "Lithos-Elaia/Oneirocriticon-Latinum": TO_CATMUS,
    "Jean-Baptiste-Camps/FROC-MSS": TO_CATMUS | {"δ": "d", "\u0301": ""},
    "pippaJeanne/HTR-Jean-Calvin": MACRON_TO_TILDE,
    "HTR-School-Vienna/2025--medieval-czech": MACRON_TO_TILDE,
}
DELETION = re.compile(r"\[\[(.*?)\]\]|>([^<>]*)<|<([^<>]*)>")
SUPERSCRIPT = re.compile("[ʰ-ʸˡ-ˣᴬ-ᵛᶜᶠᶻⁱⁿ]+")
# Editorial brackets, an unbalanced deletion, Greek, or a private-use character other than MUFI's semicolon.
UNUSABLE = re.compile("[][{}|<>\u0370-\u03ff\ue000-\uf1ab\uf1ad-\uf8ff]")


class Convention(IntEnum):
    """How a source transcribes abbreviations. Character mapping cannot convert between these."""

    DIPLOMATIC = 0
    EXPANDED = 1
    MARKS_OMITTED = 2


SOURCE_CONVENTIONS = {
    "HTR-School-Vienna/2025--late-medieval-latin": Convention.EXPANDED,
    "aaeb-porrentruy/corpus_prevot_farine_fr": Convention.EXPANDED,
    "Arch-W/iForal-Dataset": Convention.MARKS_OMITTED,
}


def normalize_text(text: str, repo: str = "") -> str:
    """Returns a line from `repo` in Dubia's spelling, in NFD, or an empty string if the line is unusable."""
    text = unicodedata.normalize("NFD", text).translate(EQUIVALENT_CHARACTERS)
    text = DELETION.sub(lambda match: f"⟦{''.join(match.groups('')).strip()}⟧", text)
    text = SUPERSCRIPT.sub(lambda match: "^" + unicodedata.normalize("NFKD", match[0]), text)
    text = text.translate(str.maketrans(SOURCE_MAPPINGS.get(repo, {})))
    return "" if UNUSABLE.search(text) else " ".join(text.split())


if __name__ == "__main__":
    # Filters a JSON list of lines. The argument names their repository.
    json.dump([normalize_text(line, sys.argv[1]) for line in json.load(sys.stdin)], sys.stdout)
