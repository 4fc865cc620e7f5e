"""Samples augmented crops of pages, with the target maps for the detector."""

import math
import random
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter
from torch import Tensor

from crop_augmentation import add_ruler_or_chart, add_show_through, add_stain
from detector import ASIDE, CORE, ENDS, GLOSS, INITIAL, LOG_HEIGHT, MAPS, REFERENCE_HEIGHT, RUBRIC, SIDEWAYS
from page_augmentation import remove_caption
from page_dataset import Page

CROP_SIZE = 384
# Line heights above the baseline. src/recognition/layout/detector-maps.ts assumes the same.
CORE_HEIGHT = 0.38
ASIDE_ZONE = re.compile("Margin|Numbering|RunningTitle|QuireMarks|Stamp")
NON_TEXT_ZONE = re.compile("Graphic|Music|DropCapital")

Points = NDArray[np.float64]


def build_core_polygon(baseline: Points, height: float) -> Points:
    direction = baseline[-1] - baseline[0]
    up = np.array([direction[1], -direction[0]]) / (np.hypot(*direction) + 1e-6)
    return np.concatenate([baseline, baseline[::-1] + CORE_HEIGHT * height * up])


def draw_targets(page: Page, matrix: Points, origin: Points, zoom: float) -> Tensor:
    """Rasterises the maps at the crop's resolution. Downsampling by 2 then gives soft edges."""
    maps = [Image.new("F", (CROP_SIZE, CROP_SIZE)) for _ in MAPS]
    drawings = [ImageDraw.Draw(image) for image in maps]

    def fill_polygon(kind: int, polygon: Points, value: float = 1) -> None:
        drawings[kind].polygon(polygon.ravel().tolist(), fill=value)  # type: ignore[arg-type]

    for line in page.lines:
        baseline, height = (np.array(line["baseline"]) - origin) @ matrix.T, line["height"] * zoom
        outside = (baseline.max(0) < -height).any() or (baseline.min(0) > CROP_SIZE + height).any()
        if outside or "DropCapital" in line["type"] + line["zone"] or "MusicLine" in line["type"]:
            continue
        polygon, direction = build_core_polygon(baseline, height), baseline[-1] - baseline[0]
        if abs(direction[1]) > abs(direction[0]):
            fill_polygon(SIDEWAYS, polygon)
            continue
        fill_polygon(CORE, polygon)
        fill_polygon(LOG_HEIGHT, polygon, math.log(height / REFERENCE_HEIGHT))
        for kind, marked in (
            (ASIDE, ASIDE_ZONE.search(line["zone"])),
            (GLOSS, "Interlinear" in line["type"]),
            (RUBRIC, "Heading" in line["type"]),
        ):
            if marked:
                fill_polygon(kind, polygon)
        step = max(2, 0.18 * height) * direction / (np.hypot(*direction) + 1e-6)
        for end in (baseline[0], baseline[-1]):
            fill_polygon(ENDS, build_core_polygon(np.array([end - step, end + step]), height))
    for zone in page.zones:
        if "DropCapital" in zone["type"] and len(zone["outline"]) > 2:
            fill_polygon(INITIAL, (np.array(zone["outline"]) - origin) @ matrix.T)
    return F.avg_pool2d(torch.from_numpy(np.stack([np.asarray(image) for image in maps])), 2)


def find_hard_points(page: Page) -> Iterator[list[float]]:
    """Yields the points where one line ends beside the start of the next, and the centres of non-text zones."""
    for line, following in pairwise(page.lines):
        end, start = line["baseline"][-1], following["baseline"][0]
        if math.dist(end, start) < line["height"] and "Drop" not in line["type"] + following["type"]:
            yield end
    for zone in page.zones:
        if NON_TEXT_ZONE.search(zone["type"]) and zone["outline"]:
            yield np.mean(zone["outline"], 0).tolist()


def find_rubric_ends(page: Page) -> Iterator[list[float]]:
    for line in page.lines:
        if page.group == "medieval" and "Heading" in line["type"]:
            yield from (line["baseline"][0], line["baseline"][-1])


def sample_point(page: Page) -> Points:
    # Many crops fall anywhere, so that bindings, rulers and blank paper are seen too.
    if random.random() < 0.35:
        return np.random.uniform(0.06, 0.94, 2) * page.pixels.shape[::-1]
    return np.array(random.choice(random.choice(page.lines)["baseline"]), float)


def sample_zoom(page: Page) -> float:
    height = float(np.median([line["height"] for line in page.lines]))
    # The first detection pass must estimate the height of very small or very large writing.
    if random.random() < 0.08:
        return random.choice([random.uniform(9, 15), random.uniform(50, 100)]) / height
    return math.exp(random.gauss(0, 0.25)) * max(1, 17 / height) * min(1, 55 / height)


def sample_view(page: Page, center: Points, angle: float) -> tuple[Image.Image, Tensor]:
    zoom = sample_zoom(page)
    angle += random.gauss(0, 0.025) if random.random() < 0.85 else random.gauss(0, 0.15)
    matrix = zoom * np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    matrix[:, 0] *= math.exp(random.gauss(0.03, 0.15))
    inverse = np.linalg.inv(matrix)
    origin = center - inverse @ np.random.normal(CROP_SIZE / 2, 60, 2)
    image = Image.fromarray(page.pixels).transform(
        (CROP_SIZE, CROP_SIZE),
        Image.Transform.AFFINE,
        np.column_stack([inverse, origin]).ravel().tolist(),
        Image.Resampling.BILINEAR,
        fillcolor=random.choice([0, 128, 255]),
    )
    return image, draw_targets(page, matrix, origin, zoom)


def sample_crop(page: Page, center: Points) -> tuple[Tensor, Tensor]:
    page = remove_caption(page)
    image, targets = sample_view(page, center, 0)
    choice = random.random()
    if choice < 0.1:
        # A rotated page, or a vertical note in the margin.
        rotated, rotated_targets = sample_view(page, sample_point(page), random.choice([-1, 1]) * math.pi / 2)
        width = CROP_SIZE if choice < 0.04 else 2 * random.randint(20, 100)
        left = random.choice([0, CROP_SIZE - width])
        image.paste(rotated.crop((left, 0, left + width, CROP_SIZE)), (left, 0))
        targets[..., left // 2 : (left + width) // 2] = rotated_targets[..., left // 2 : (left + width) // 2]
    elif choice < 0.14:
        left, top, right, bottom = add_ruler_or_chart(image)
        targets[:, top // 2 : bottom // 2, left // 2 : right // 2] = 0
    elif choice < 0.3:
        image = add_show_through(image, sample_view(page, sample_point(page), 0)[0])
    elif choice < 0.55:
        image = add_stain(image)
    if random.random() < 0.1:
        image = image.filter(ImageFilter.BoxBlur(random.uniform(0.3, 1)))
    grey = torch.from_numpy(np.asarray(image) / np.float32(255)) ** math.exp(random.gauss(0, 0.25))
    grey = (grey - grey.mean()) * math.exp(random.gauss(0, 0.3)) + grey.mean() + random.gauss(0, 0.08)
    return 2 * grey.clamp(0, 1)[None] - 1, targets
