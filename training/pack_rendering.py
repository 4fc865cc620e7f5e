"""Packs the fonts and the running text that render.py needs into archives/rendering.zip."""

import json
import random
import re
import subprocess
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

from fontTools.ttLib import TTFont

from paths import RECIPE, WORKSPACE
from running_text import read_texts

MAX_WORDS_PER_FILE = 20_000
PLAIN_PUNCTUATION = str.maketrans("’‘“”„—Ȝ", '\'\'""" ȝ')
WORD = re.compile(r"&|(?:[^\W_]|[£'\"(),.;:?!-]){1,18}")


def open_font(name: str) -> TTFont:
    """A name after @ is a Fontsource package. Any other is the PostScript name of an installed font."""
    if not name.startswith("@"):
        pattern = ":postscriptname=" + name.replace("-", "\\-")
        paths = subprocess.check_output(["fc-list", "--format=%{file}\n", pattern], text=True).splitlines()
        if not paths:
            raise SystemExit(f"The font {name} is not installed. README.md lists the packages.")
        return TTFont(paths[0], recalcBBoxes=False)
    directory, pattern = WORKSPACE / "fonts", f"fontsource-{name[1:]}-5*.tgz"
    directory.mkdir(parents=True, exist_ok=True)
    if not any(directory.glob(pattern)):
        subprocess.run(["npm", "pack", "--silent", f"@fontsource/{name[1:]}@5"], cwd=directory, check=True)
    with tarfile.open(next(directory.glob(pattern))) as package:
        path = min(path for path in package.getnames() if re.search(r"-latin-[47]00-normal\.woff$", path))
        return TTFont(BytesIO(package.extractfile(path).read()), recalcBBoxes=False)  # type: ignore[union-attr]


def split_words(text: str) -> list[str]:
    """Skips the front matter, and returns a run of words from the body."""
    words = text[2000:200_000].translate(PLAIN_PUNCTUATION).split()
    return [word for word in words if WORD.fullmatch(word)][:MAX_WORDS_PER_FILE]


def read_corpus_words(is_selected: Callable[[str], bool]) -> list[str]:
    pages = map(json.loads, (WORKSPACE / "text.jsonl").read_text().split("\n")[:-1])
    text = " ".join(line for page in pages if is_selected(page["repo"]) for line in page["lines"])
    return [word for word in unicodedata.normalize("NFC", text).split() if WORD.fullmatch(word)]


def sample_dictionary(name: str) -> list[str]:
    words = [word for word in Path("/usr/share/dict", name).read_text().split() if len(word) < 11 and word.isalpha()]
    return random.Random(0).sample(words, min(20_000, len(words)))


def collect_words() -> dict[str, list[str]]:
    words = {
        language: [word for text in read_texts(language) for word in split_words(text)]
        for language in ("ang", "eng", "deu", "ita", "spa", "nld")
    }
    # Editions that modernise thorn are of no use here.
    words["enm"] = [word for text in read_texts("enm") if text.count("þ") > 1000 for word in split_words(text)[:3000]]
    words["lat"] = [word for word in read_corpus_words(lambda repo: "lat" in repo.lower()) if word.isascii()]
    words["nld"] += read_corpus_words(lambda repo: "laypa" in repo) * 3 + sample_dictionary("dutch")
    words["names"] = sample_dictionary("scowl/english-upper.50")
    return words


def main() -> None:
    (WORKSPACE / "archives").mkdir(exist_ok=True)
    characters: dict[str, str] = {}
    with zipfile.ZipFile(WORKSPACE / "archives" / "rendering.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for names in json.loads((RECIPE / "corpus" / "fonts.json").read_text()).values():
            for name in sorted(set(names) - characters.keys()):
                font, file = open_font(name), BytesIO()
                font.flavor = None
                font.save(file)
                archive.writestr(name, file.getvalue())
                characters[name] = "".join(map(chr, font.getBestCmap()))
        words = collect_words()
        archive.writestr("index.json", json.dumps({"characters": characters, "words": words}))
    print({language: len(values) for language, values in words.items()})


if __name__ == "__main__":
    main()
