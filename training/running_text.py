"""Reads the public-domain running text that corpus/texts.json and corpus/language-texts.json list."""

import html
import json
import re
import subprocess
from collections.abc import Iterator

from paths import RECIPE, WORKSPACE

NON_TEXT = re.compile(
    r"<(teiHeader|standOff|speaker|head|note|a)\b.*?</\1>|\A.*?\*\*\* ?START OF.*?\n|\*\*\* ?END OF.*\Z",
    re.DOTALL,
)


def run_git(repo: str, *arguments: str) -> str:
    git_directory = WORKSPACE / "repositories" / repo.replace("/", "+")
    return subprocess.check_output(["git", "--git-dir", git_directory, *arguments], errors="replace")


def collect_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for child in value.values():
            yield from collect_strings(child)


def extract_text(path: str, content: str) -> str:
    """Handles CLTK JSON, CoNLL-U, TEI, XHTML and Project Gutenberg text."""
    if path.endswith(".json"):
        content = " ".join(collect_strings(json.loads(content)["text"]))
    elif path.endswith(".conllu"):
        content = " ".join(re.findall(r"^# text = (.*)", content, re.MULTILINE))
    return html.unescape(re.sub(r"<[^>]*>", "", NON_TEXT.sub("", content)))


def read_texts(language: str, source_list: str = "texts.json") -> Iterator[str]:
    """Yields the text of each file of the sources in `source_list` whose ISO 639-3 code is `language`."""
    for source in json.loads((RECIPE / "corpus" / source_list).read_text()):
        if source["language"] == language:
            for path in run_git(source["repo"], "ls-tree", "-rz", "--name-only", source["commit"]).split("\0"):
                if re.fullmatch(source["paths"], path) and path not in source.get("excluded", []):
                    yield extract_text(path, run_git(source["repo"], "show", f"{source['commit']}:{path}"))
