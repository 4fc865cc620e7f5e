"""Renders running text in the languages and scripts that the corpus lacks, from archives/rendering.zip, as a shard."""

import argparse
import json
import os
import random
import unicodedata
import zipfile
from dataclasses import dataclass
from io import BytesIO
from multiprocessing import Pool

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from alphabet import KNOWN_CHARACTERS
from line_geometry import BASELINE_ROW, LINE_IMAGE_HEIGHT, MARGIN_COLUMNS
from paths import RECIPE, WORKSPACE
from shards import LineRecord, Pixels, write_shard

ARCHIVE_PATH = WORKSPACE / "archives" / "rendering.zip"
INDEX = json.loads(zipfile.ZipFile(ARCHIVE_PATH).read("index.json"))
# Insular letter forms, which are transcribed as the ordinary letters.
INSULAR_FORMS = str.maketrans("dfgrst", "ꝺꝼᵹꞃſꞇ")
LINES_PER_JOB = 500


@dataclass(frozen=True)
class Style:
    line_count: int
    # The style's total sampling weight, where one real line has about 1.
    total_weight: int
    # Each line's language is drawn evenly from this list.
    languages: list[str]


# The keys are those of corpus/fonts.json.
STYLES = {
    "insular": Style(10_000, 2200, ["ang"] * 4 + ["enm", "lat"]),
    "bookhand": Style(8000, 1300, ["enm", "enm", "lat", "deu"]),
    "secretary": Style(6000, 1200, ["eng", "eng", "enm"]),
    "cursive": Style(45_000, 7000, ["eng"] * 5 + ["ita", "nld"] * 2 + ["names", "deu", "spa", "enm", "ang"]),
    "fraktur": Style(4000, 700, ["deu", "deu", "eng", "enm", "ang"]),
    "capitals": Style(5000, 1100, ["lat", "lat", "eng", "ang"]),
    "type": Style(12_000, 2000, ["eng"] * 3 + ["names", "deu", "nld", "ita", "spa"]),
}


def abbreviate_old_english(word: str, characters: set[str]) -> str:
    if word in ("ond", "and") and "⁊" in characters and random.random() < 0.7:
        return "⁊"
    if word == "þæt" and "ꝥ" in characters and random.random() < 0.5:
        return "ꝥ"
    return word.strip(",;:!?\"'") if random.random() < 0.8 else word


def sample_text(style: str, language: str, characters: set[str]) -> tuple[str, str]:
    """Returns one line as it is transcribed, and as it is drawn with a font that has `characters`."""
    start = random.randrange(len(INDEX["words"][language]) - 9)
    words = INDEX["words"][language][start : start + random.randint(2, 9)]
    if language == "ang":
        words = [abbreviate_old_english(word, characters) for word in words]
    if style == "capitals" or (style == "type" and random.random() < 0.08):
        words = [word.upper() for word in words]
    words = [word.capitalize() if random.random() < 0.05 else word for word in words]
    text = " ".join(
        word
        for word in words
        if word and set(word) <= characters and set(unicodedata.normalize("NFD", word)) <= KNOWN_CHARACTERS
    )
    if language == "ang" and style == "insular":
        text = text.replace("w", "ƿ") if "ƿ" in characters and random.random() < 0.8 else text
        return text, text.translate(INSULAR_FORMS) if "ꝺ" in characters and random.random() < 0.75 else text
    if "ſ" in characters and style in ("bookhand", "secretary", "fraktur") and random.random() < 0.7:
        return text, " ".join(word[:-1].replace("s", "ſ") + word[-1] for word in text.split())
    return text, text


def draw_line_image(rows: list[str], font: ImageFont.FreeTypeFont, letter_spacing: float) -> Pixels:
    """Draws the second of three rows, with the parts of its neighbours that a real line image would show."""
    space_width = font.getlength(" ") * random.uniform(0.6, 1.7) + 1.5 * letter_spacing
    line_spacing = random.uniform(42, 75)
    # Each piece is drawn in one call, and is followed by its gap.
    pieces = [
        [
            (piece, letter_spacing + (space_width if index == len(word) - 1 or not letter_spacing else 0))
            for word in row.split()
            for index, piece in enumerate(word if letter_spacing else [word])
        ]
        for row in rows
    ]
    advances = [[font.getlength(piece) + gap for piece, gap in row] for row in pieces]
    image = Image.new("L", (round(sum(advances[1]) - pieces[1][-1][1]) + 2 * MARGIN_COLUMNS, LINE_IMAGE_HEIGHT))
    drawing = ImageDraw.Draw(image)
    for index, row in enumerate(pieces):
        for (piece, _), left in zip(row, np.cumsum([MARGIN_COLUMNS, *advances[index]]).tolist(), strict=False):
            drawing.text(
                (left, BASELINE_ROW + (index - 1) * line_spacing + random.gauss(0, 0.8)), piece, 255, font, "ls"
            )
    ink = np.asarray(image, np.float32)
    pressure = Image.fromarray(np.random.uniform(0.6, 1.2, (8, image.width // 10)).astype(np.float32))
    ink = ink * np.asarray(pressure.resize(image.size, Image.Resampling.BILINEAR)) / max(60, np.percentile(ink, 98))
    noise = np.random.normal(0, random.uniform(0, 0.06), ink.shape)
    return np.asarray(255 * (ink + noise).clip(0, 1), np.uint8)


def load_font_sizes(name: str) -> list[ImageFont.FreeTypeFont]:
    """Returns the font at several sizes that fit a line image's x-height and ascenders."""
    file = zipfile.ZipFile(ARCHIVE_PATH).read(name)
    reference = ImageFont.truetype(BytesIO(file), 100)
    x_height, capital_height = (-reference.getbbox(character, anchor="ls")[1] for character in "xH")
    scales = [min(random.uniform(14, 26) / x_height, random.uniform(28, 42) / capital_height) for _ in range(8)]
    return [ImageFont.truetype(BytesIO(file), 100 * scale) for scale in scales]


def render_lines(
    seed: int, style: str, font_name: str, line_count: int, weight: float
) -> list[tuple[Pixels, list[LineRecord]]]:
    random.seed(seed)
    np.random.seed(seed)
    fonts, characters = load_font_sizes(font_name), set(INDEX["characters"][font_name])
    rendered: list[tuple[Pixels, list[LineRecord]]] = []
    while len(rendered) < line_count:
        language = random.choice(STYLES[style].languages)
        rows = [sample_text(style, language, characters) for _ in range(3)]
        if len(rows[1][0]) > 3:
            # Print marks emphasis and titles by letter spacing.
            is_spaced = style in ("fraktur", "capitals", "type") and random.random() < 0.15
            letter_spacing = random.uniform(4, 18) if is_spaced else 0
            pixels = draw_line_image([drawn for _, drawn in rows], random.choice(fonts), letter_spacing)
            record = LineRecord(
                start=0,
                width=pixels.shape[1],
                text=unicodedata.normalize("NFD", rows[1][0]),
                weight=weight,
                zoom=1,
                document=f"rendered\t{style} {font_name}",
                group="rendered",
                convention=0,
            )
            rendered.append((np.ascontiguousarray(pixels.T), [record]))
    return rendered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of lines")
    scale = parser.parse_args().scale
    jobs: list[tuple[int, str, str, int, float]] = []
    for style, font_names in json.loads((RECIPE / "corpus" / "fonts.json").read_text()).items():
        lines_per_font = max(1, int(STYLES[style].line_count * scale) // len(font_names))
        weight = STYLES[style].total_weight / lines_per_font / len(font_names)
        for name in font_names:
            for start in range(0, lines_per_font, LINES_PER_JOB):
                jobs.append((len(jobs), style, name, min(LINES_PER_JOB, lines_per_font - start), weight))
    with Pool(min(6, os.cpu_count() or 1)) as pool:
        write_shard("rendered", [line for lines in pool.starmap(render_lines, jobs, 1) for line in lines])


if __name__ == "__main__":
    main()
