"""Loads the detector's training pages from the archives that pack.py wrote."""

import json
import zipfile
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from PIL import Image

from cut_pages import LayoutLine, Zone
from paths import WORKSPACE
from shards import Pixels


@dataclass
class Page:
    document: str
    group: str
    # The relative sampling weight of each of its lines.
    weight: float
    lines: list[LayoutLine]
    zones: list[Zone]
    pixels: Pixels


def load_pages(max_count: int | None = None) -> list[Page]:
    pages: list[Page] = []
    for path in sorted(WORKSPACE.glob("archives/pages-*.zip")):
        with zipfile.ZipFile(path) as archive:
            for number, description in enumerate(json.loads(archive.read("index.json"))):
                if description["lines"] and len(pages) != max_count:
                    image = Image.open(BytesIO(archive.read(f"{number}.webp")))
                    pages.append(Page(**description, pixels=np.asarray(image.convert("L"))))
    if not pages:
        raise SystemExit(f"{WORKSPACE / 'archives'} has no pages. Run `npm run corpus` first.")
    return pages
