"""Modifies whole pages before the detector's crops are sampled from them."""

import random
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from cut_pages import LayoutLine
from page_dataset import Page

WHITE = 253


def remove_caption(page: Page) -> Page:
    """Erases a library's caption. It is never transcribed, so the detector would learn to ignore printed lines."""
    pixels = page.pixels
    lowest = max(max(y for _, y in line["baseline"]) + line["height"] for line in page.lines)
    top = max(int(lowest), int(0.9 * len(pixels)))
    if top >= len(pixels) or np.median(pixels[-4:]) < WHITE:
        return page
    pixels = pixels.copy()
    pixels[top:][np.quantile(pixels[top:, ::8], 0.8, axis=1) >= WHITE] = 255
    return replace(page, pixels=pixels)


def add_synthetic_rubric(page: Page) -> tuple[Page, list[float]] | None:
    """Lightens the ink at one end of a line, as red ink would be, and makes that part a separate line.

    Too few real rubrics share a line. Returns the page and the point where the two parts meet.
    """
    line = random.choice(page.lines)
    (xs, ys), height = np.array(line["baseline"]).T, line["height"]
    pixels = page.pixels
    if xs[-1] - xs[0] < 7 * height or line["type"] not in ("", "DefaultLine") or "Main" not in line["zone"]:
        return None
    left = int(random.uniform(xs[0] + 1.5 * height, xs[-1] - 4.5 * height))
    base = int(np.interp(left + 1.5 * height, xs, ys))
    nearby = pixels[max(0, base - int(0.4 * height)) : base, left : left + int(3 * height)]
    if min(nearby.shape) < 4:
        return None
    space = max(3, int(0.18 * height))
    ink = np.convolve(np.maximum(0, np.quantile(nearby, 0.8) - nearby).mean(0), np.ones(space), "valid")
    if ink.min() > 0.2 * ink.mean():
        return None
    x = left + space // 2 + int(ink.argmin())
    junction = [float(x), float(np.interp(x, xs, ys))]
    halves = [
        [*(p for p in line["baseline"] if p[0] < x), junction],
        [junction, *(p for p in line["baseline"] if p[0] > x)],
    ]
    red, black = halves[::-1] if random.random() < 0.75 else halves
    outline = np.concatenate([np.array(red) - [0, 0.65 * height], np.array(red)[::-1] + [0, 0.25 * height]])
    mask = Image.new("1", pixels.shape[::-1])
    ImageDraw.Draw(mask).polygon(outline.ravel().tolist(), fill=1)
    pixels, inside = pixels.copy(), np.asarray(mask)
    paper = np.quantile(pixels[inside], 0.7)
    pixels[inside] += (random.uniform(0.2, 0.5) * np.maximum(0, paper - pixels[inside])).astype(np.uint8)
    parts: list[LayoutLine] = [{**line, "baseline": red, "type": "HeadingLine"}, {**line, "baseline": black}]
    return replace(page, pixels=pixels, lines=[other for other in page.lines if other is not line] + parts), junction
