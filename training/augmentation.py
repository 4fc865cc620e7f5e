"""Samples augmented views of line images. A line's views share one horizontal warp, so their CTC frames correspond.

Several lines share one row of a batch. `slots` is [4, rows, lines], and gives each line's left edge and width in the
row, its zoom, and the width of its stored image. `strength` is a scalar, and 0 disables augmentation.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from line_geometry import BASELINE_ROW, INPUT_SCALE, LINE_IMAGE_HEIGHT, TRIMMED_COLUMNS, X_HEIGHT
from recogniser import INPUT_HEIGHT, PIXELS_PER_FRAME

ROW_WIDTH = 2048


class LineRandom:
    """Random values that are sampled once for each line and broadcast over its columns, as [rows, 1, 1, width]."""

    def __init__(self, lefts: Tensor) -> None:
        self.lefts = lefts
        self.columns = torch.arange(ROW_WIDTH, device=lefts.device)
        self.slot_index = (self.columns[:, None] >= lefts[:, None]).sum(2) - 1

    def broadcast(self, values: Tensor) -> Tensor:
        return values.gather(1, self.slot_index)[:, None, None]

    def sample_uniform(self, low: float = 0, high: float = 1) -> Tensor:
        return low + (high - low) * self.broadcast(torch.rand_like(self.lefts))

    def sample_normal(self, deviation: float) -> Tensor:
        return deviation * self.broadcast(torch.randn_like(self.lefts))

    def sample_noise(self, row_knots: int, column_spacing: int) -> Tensor:
        """Gaussian noise that is interpolated between the knots of a coarse grid."""
        knots = torch.randn(len(self.lefts), 1, row_knots, ROW_WIDTH // column_spacing, device=self.lefts.device)
        size = (INPUT_HEIGHT if row_knots > 1 else 1, ROW_WIDTH)
        return F.interpolate(knots, size, mode="bilinear", align_corners=True)


def sample_columns(slots: Tensor, strength: Tensor) -> Tensor:
    """Returns the line image column under each column of the row."""
    random = LineRandom(slots[0])
    left, width, _, image_width = map(random.broadcast, slots)
    enabled = (strength > 0).float()
    fraction = ((random.columns - left + 0.5) / width).clamp(max=1)
    start = TRIMMED_COLUMNS + enabled * random.sample_uniform(-9, 7)
    end = image_width - TRIMMED_COLUMNS + enabled * random.sample_uniform(-7, 9)
    warp = 3 * random.sample_noise(1, 56) * (8 * fraction * (1 - fraction)).clamp(max=1)
    return start + fraction * (end - start) + strength * random.sample_uniform() * warp


def sample_coordinates(slots: Tensor, columns: Tensor, strength: Tensor) -> tuple[Tensor, Tensor]:
    """Returns each input pixel's x and y in its line image, after slant, zoom, tilt and elastic distortion."""
    random = LineRandom(slots[0])
    left, width, zoom, image_width = map(random.broadcast, slots)
    enabled = (strength > 0).float()
    amount = strength * random.sample_uniform()
    fraction = ((random.columns - left) / width).clamp(max=1)
    rows = torch.arange(INPUT_HEIGHT, device=slots.device) + 0.5
    below_baseline = (rows - INPUT_HEIGHT * 0.9 / 1.3)[:, None] * INPUT_SCALE
    slant = random.sample_normal(0.2) + 0.06 * random.sample_noise(1, 48)
    x = columns + amount * (slant * (below_baseline + X_HEIGHT / 2) + 1.8 * random.sample_noise(3, 16))
    ascender = (below_baseline + X_HEIGHT).clamp(max=0) * random.sample_uniform(-0.25, 0.2)
    descender = below_baseline.clamp(min=0) * random.sample_uniform(-0.2, 0.2)
    y = BASELINE_ROW + below_baseline / (zoom * (enabled * random.sample_uniform(-0.1, 0.1)).exp())
    y = y + enabled * (random.sample_normal(2) + (fraction - 0.5) * random.sample_normal(2.5))
    y = y + amount * (ascender + descender + 1.2 * random.sample_noise(1, 96) + 1.5 * random.sample_noise(3, 24))
    return (x - 0.5).clamp(min=0).minimum(image_width - 1.01), (y - 0.5).clamp(0, LINE_IMAGE_HEIGHT - 1.01)


def interpolate_pixels(pixels: Tensor, start_columns: Tensor, slots: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Bilinear lookup. `pixels` holds every line image, column by column, as one flat uint8 tensor."""
    left, top = x.floor(), y.floor()
    index = (LineRandom(slots[0]).broadcast(start_columns) + left.long()) * LINE_IMAGE_HEIGHT + top.long()
    next_index = index + LINE_IMAGE_HEIGHT
    left_value = pixels[index].float().lerp(pixels[index + 1].float(), y - top)
    right_value = pixels[next_index].float().lerp(pixels[next_index + 1].float(), y - top)
    return left_value.lerp(right_value, x - left) / 255


def dilate(ink: Tensor) -> Tensor:
    wider = ink.maximum(ink.roll(1, 3))
    return wider.maximum(wider.roll(1, 2))


def augment_ink(images: Tensor, slots: Tensor, strength: Tensor) -> Tensor:
    """Varies stroke weight and contrast, and adds fading, show-through, noise and masked columns."""
    random = LineRandom(slots[0])

    def sample_flag(probability: float) -> Tensor:
        return random.sample_uniform() < probability * strength

    filtered = torch.where(random.sample_uniform() < 0.5, dilate(images), -dilate(-images))
    filtered = torch.where(random.sample_uniform() < 0.3, F.avg_pool2d(images, 3, 1, 1), filtered)
    ink = images.lerp(filtered, sample_flag(0.4) * random.sample_uniform(0.3, 0.9))
    gamma = random.sample_normal(0.22).exp()
    ink = torch.where(sample_flag(1), (ink.clamp(min=0) + 1e-3) ** gamma * random.sample_uniform(0.8, 1.15), ink)
    ink = ink * (1 - 0.3 * sample_flag(0.3) * random.sample_noise(4, 20).clamp(0, 2))
    show_through = F.avg_pool2d(images.roll(1, 0).flip(3).roll(9, 2), 3, 1, 1)
    ink = ink + (1 - ink) * sample_flag(0.12) * random.sample_uniform(0.1, 0.4) * show_through
    ink = ink + sample_flag(0.2) * random.sample_uniform(0.03, 0.15) * random.sample_noise(12, 4).abs()
    ink = ink + sample_flag(0.45) * random.sample_uniform(0.01, 0.06) * random.sample_noise(32, 2)
    is_masked = sample_flag(0.4) & (random.sample_noise(1, 10) > 1.25)
    return ink.clamp(0, 1) * ((random.columns < random.broadcast(slots[0] + slots[1])) & ~is_masked)


def build_members(slots: Tensor) -> Tensor:
    """Returns the one-hot [rows, frames, lines] that assigns frames to lines."""
    columns = torch.arange(0, ROW_WIDTH, PIXELS_PER_FRAME, device=slots.device)[:, None] - slots[0, :, None]
    return ((columns >= 0) & (columns < slots[1, :, None])).float()
