"""A shard is a set of decoded line images: a .npy file of columns, and a .json index that is written last."""

import json
from pathlib import Path
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from paths import WORKSPACE

SHARD_DIRECTORY = WORKSPACE / "shards"

Pixels = NDArray[np.uint8]


class LineRecord(TypedDict):
    # The first column and the column count of the line's image.
    start: int
    width: int
    text: str
    # The relative sampling weight. Validation lines have 0.
    weight: float
    # The zoom that corrects this source's line heights to the detector's.
    zoom: float
    document: str
    group: str
    convention: int


def write_shard(name: str, parts: list[tuple[Pixels, list[LineRecord]]]) -> None:
    """Each part is pixels as [columns, rows], and lines whose `start` is relative to those pixels."""
    records: list[LineRecord] = []
    offset = 0
    for pixels, lines in parts:
        records += [{**line, "start": line["start"] + offset} for line in lines]
        offset += len(pixels)
    SHARD_DIRECTORY.mkdir(parents=True, exist_ok=True)
    np.save(SHARD_DIRECTORY / f"{name}.npy", np.concatenate([pixels for pixels, _ in parts]))
    partial_path = SHARD_DIRECTORY / f"{name}.part"
    partial_path.write_text(json.dumps(records))
    partial_path.rename(SHARD_DIRECTORY / f"{name}.json")


def read_shard(index_path: Path) -> tuple[Pixels, list[LineRecord]]:
    return np.load(index_path.with_suffix(".npy"), mmap_mode="c"), json.loads(index_path.read_text())
