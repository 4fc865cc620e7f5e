"""Decodes archives of line images into shards. A running train_recognisers.py loads each one as it appears."""

import argparse
import json
import os
import zipfile
from io import BytesIO
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from PIL import Image

from line_geometry import INPUT_SCALE, LINE_IMAGE_HEIGHT
from paths import WORKSPACE
from shards import LineRecord, Pixels, write_shard


def decode_sheet(webp: bytes, lines: list[LineRecord]) -> tuple[Pixels, list[LineRecord]]:
    """A sheet holds a page's line images end to end, wrapped into rows, at the recogniser's resolution."""
    image = Image.open(BytesIO(webp)).convert("L")
    size = round(image.width * INPUT_SCALE), round(image.height * INPUT_SCALE)
    sheet = np.asarray(image.resize(size, Image.Resampling.LANCZOS))
    columns = sheet.reshape(-1, LINE_IMAGE_HEIGHT, size[0]).transpose(0, 2, 1).reshape(-1, LINE_IMAGE_HEIGHT)
    return columns[: lines[-1]["start"] + lines[-1]["width"] + 2], lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="*", type=Path, default=sorted(WORKSPACE.glob("archives/lines-*.zip")))
    with Pool(min(4, os.cpu_count() or 1)) as pool:
        for path in parser.parse_args().archives:
            with zipfile.ZipFile(path) as archive:
                index = json.loads(archive.read("index.json"))
                sheets = [(archive.read(f"{number}.webp"), lines) for number, lines in enumerate(index)]
            write_shard(path.stem, pool.starmap(decode_sheet, sheets, 4))


if __name__ == "__main__":
    main()
