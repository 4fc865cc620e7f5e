"""Reads the pages that cut.ts wrote, with their text in Dubia's spelling."""

import json
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypedDict

from paths import RECIPE, WORKSPACE
from spelling import normalize_text


class LayoutLine(TypedDict):
    baseline: list[list[float]]
    height: float
    type: str
    zone: str


class Zone(TypedDict):
    type: str
    outline: list[list[float]]


class Layout(TypedDict):
    # The byte range of the page's thumbnail. `size` is 0 if none was stored.
    offset: int
    size: int
    # The median of the detected line height over the transcribed one. It is absent if the detector was not run.
    heightRatio: float
    lines: list[LayoutLine]
    zones: list[Zone]


@dataclass
class CutPage:
    repo: str
    document: str
    group: str
    # The width of each line image in the sheet, and its text.
    lines: list[tuple[int, str]]
    # None for a source of line images.
    layout: Layout | None
    stem: Path
    sheet_range: tuple[int, int]

    def read_sheet(self) -> bytes:
        return read_range(self.stem.with_suffix(".bin"), *self.sheet_range)

    def read_thumbnail(self) -> bytes:
        assert self.layout is not None
        return read_range(self.stem.with_suffix(".pages"), self.layout["offset"], self.layout["size"])


def read_range(path: Path, offset: int, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)


def load_cut_pages(prefix: str) -> list[CutPage]:
    """Loads the `train` or the `validation` pages, without the documents that are held out for calibration."""
    held_out = {tuple(row.split("\t")[:2]) for row in (RECIPE / "corpus" / "held-out.tsv").read_text().splitlines()}
    pages = []
    for path in sorted((WORKSPACE / "cut").glob(f"{prefix}*.jsonl")):
        for page in map(json.loads, path.read_text().split("\n")[:-1]):
            repo, document = page["repo"], page["document"]
            if (repo, document) not in held_out:
                lines = [(width, normalize_text(text, repo)) for width, text in page["lines"]]
                sheet_range = page["offset"], page["size"]
                pages.append(CutPage(repo, document, page["group"], lines, page.get("layout"), path, sheet_range))
    return pages


def get_height_ratio(page: CutPage) -> float | None:
    return page.layout.get("heightRatio") if page.layout else None


def compute_height_ratios(pages: list[CutPage]) -> dict[str, float]:
    """Returns each repository's ratio of detected line height to polygon height. Sources draw polygons differently."""
    ratios: dict[str, list[float]] = {page.repo: [] for page in pages}
    for page in pages:
        if ratio := get_height_ratio(page):
            ratios[page.repo].append(ratio)
    return {repo: median(values) if len(values) >= 3 else 1 for repo, values in ratios.items()}
