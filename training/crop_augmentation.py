"""Adds show-through, stains, rulers and colour charts to a crop."""

import random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps


def add_show_through(image: Image.Image, other_side: Image.Image) -> Image.Image:
    reverse = np.asarray(ImageOps.mirror(other_side).filter(ImageFilter.BoxBlur(random.uniform(0.3, 1.2))))
    ink = np.clip(1 - reverse / (np.median(reverse[::8, ::8]) + 1), 0, 1)
    return Image.fromarray((np.asarray(image) * (1 - random.uniform(0.1, 0.4) * ink)).astype(np.uint8))


def add_stain(image: Image.Image) -> Image.Image:
    """Fades the ink in patches that ignore the lines, so that the detector does not take a stain for a rubric."""
    side = random.randint(3, 6)
    noise = Image.fromarray(np.random.normal(-0.2, 1, (side, side)).astype(np.float32))
    patches = np.clip(random.uniform(2, 12) * np.asarray(noise.resize(image.size, Image.Resampling.BICUBIC)), 0, 1)
    pixels = np.asarray(image, np.float32)
    background = np.quantile(pixels[::8, ::8], 0.7) * random.uniform(0.75, 1.05)
    return Image.fromarray(
        (pixels + random.uniform(0.35, 0.88) * patches * (background - pixels)).clip(0, 255).astype(np.uint8)
    )


def add_ruler_or_chart(image: Image.Image) -> tuple[int, int, int, int]:
    """Pastes a ruler or a colour chart on `image`, and returns its box."""
    scale = random.choice([draw_ruler, draw_chart])((random.randint(200, 500), random.randint(30, 110)))
    scale = scale.rotate(random.choice([0, 0, 90, 180, 270]), expand=True)
    left, top = (
        random.randint(0, max(0, available - side)) for available, side in zip(image.size, scale.size, strict=True)
    )
    image.paste(scale.filter(ImageFilter.BoxBlur(random.uniform(0, 0.7))), (left, top))
    return left, top, left + scale.width, top + scale.height


def create_card(size: tuple[int, int]) -> tuple[Image.Image, ImageDraw.ImageDraw, int]:
    background, ink = random.sample([random.randint(0, 60), random.randint(150, 255)], 2)
    card = Image.new("L", size, background)
    return card, ImageDraw.Draw(card), ink


def draw_ruler(size: tuple[int, int]) -> Image.Image:
    card, drawing, ink = create_card(size)
    spacing, ticks_per_unit, first = random.uniform(2.2, 9), random.choice([4, 8, 10, 10]), random.randint(0, 20)
    font, max_length = ImageFont.load_default(random.randint(8, 18)), size[1] * random.uniform(0.2, 0.45)
    edges = random.choice([[0], [0, size[1]]])
    for i in range(int(size[0] / spacing)):
        length = max_length * (1 if i % ticks_per_unit == 0 else 0.75 if i % (ticks_per_unit // 2) == 0 else 0.5)
        for edge in edges:
            drawing.line([(i * spacing, edge), (i * spacing, abs(edge - length))], ink)
        if i % ticks_per_unit == 0:
            drawing.text(
                (i * spacing, max_length + 1), str(first + i // ticks_per_unit) if i else "cm", ink, font, "ma"
            )
    return card


def draw_chart(size: tuple[int, int]) -> Image.Image:
    card, drawing, ink = create_card(size)
    side, font = random.randint(12, 60), ImageFont.load_default(random.randint(7, 13))
    names = "Blue Cyan Green Yellow Red Magenta White Black".split()
    for i, x in enumerate(range(4, size[0], side)):
        drawing.text((x, 2), names[i % len(names)] if side > 42 else str(i + 1), ink, font)
        for y in range(18, size[1], side):
            drawing.rectangle((x, y, x + side - 3, y + side - 3), random.randint(0, 255))
    return card
