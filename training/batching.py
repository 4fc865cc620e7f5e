"""Packs lines into batches of one fixed shape, so that each kernel is compiled once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import augmentation
from augmentation import ROW_WIDTH
from device import DEVICE, ON_GPU
from line_dataset import LineDataset
from line_geometry import INPUT_SCALE, TRIMMED_COLUMNS
from recogniser import PIXELS_PER_FRAME

ROW_COUNT = 96 if ON_GPU else 8
LINES_PER_ROW = 12
GAP_PIXELS = 24
PACKING_WINDOW = 48
MIN_PIXELS_PER_CHARACTER = 8.5
# Most lines are rescaled to this character width, so that the product can narrow wide writing to save time.
TARGET_PIXELS_PER_CHARACTER = 12
RESCALED_FRACTION = 0.65

Integers = NDArray[np.int64]
generator = np.random.default_rng(0)


@dataclass
class Batch:
    # [4, rows, lines], as augmentation.py describes.
    slots: Tensor
    # [rows, lines] and [rows, lines, 2].
    start_columns: Tensor
    conventions: Tensor
    # One value for each line. Frames are numbered through all rows.
    first_frames: Tensor
    line_ids: Tensor
    lengths: Tensor
    # Host copies, which avoid waiting for the device.
    host_line_ids: list[int]
    host_lengths: list[int]
    frame_counts: list[int]


def pack_rows(widths: list[int], row_count: int) -> tuple[Integers, Integers]:
    """First-fit packing. Returns each slot's index into `widths` (or -1), and its left edge."""
    indexes = np.full((row_count, LINES_PER_ROW), -1)
    lefts = np.full((row_count, LINES_PER_ROW), ROW_WIDTH)
    lefts[:, 0] = 0
    window: list[int] = []
    next_index = 0
    for row in range(row_count):
        added = range(next_index, min(len(widths), next_index + PACKING_WINDOW - len(window)))
        next_index += len(added)
        candidates, window = [*window, *added], []
        left = slot = 0
        for index in candidates:
            if left + widths[index] <= ROW_WIDTH and slot < LINES_PER_ROW:
                indexes[row, slot] = index
                lefts[row, slot] = left
                left += widths[index] + GAP_PIXELS
                slot += 1
            else:
                window.append(index)
    return indexes, lefts


def to_device(array: NDArray[np.generic]) -> Tensor:
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return tensor.pin_memory().to(DEVICE, non_blocking=True) if ON_GPU else tensor


def build_batches(dataset: LineDataset, line_ids: Integers, batch_count: int, is_augmented: bool) -> Iterator[Batch]:
    """Yields at most `batch_count` batches, and stops early if `line_ids` run out."""
    lengths, image_widths, starts, conventions = (
        dataset.fields[name][line_ids].astype(np.int64) for name in ("length", "width", "start", "convention")
    )

    def sample_factor(log_range: float) -> NDArray[np.float64]:
        return np.exp(generator.uniform(-log_range, log_range, len(line_ids)) * is_augmented)

    zoom = dataset.fields["zoom"][line_ids].astype(np.float64) * sample_factor(0.19)
    natural = (image_widths - 2 * TRIMMED_COLUMNS) / INPUT_SCALE * zoom * sample_factor(0.2)
    rescaled = np.clip(TARGET_PIXELS_PER_CHARACTER * (lengths + 1) * sample_factor(0.15), 0.65 * natural, 1.4 * natural)
    is_rescaled = (generator.random(len(line_ids)) < RESCALED_FRACTION) | (not is_augmented)
    widths = np.maximum(np.where(is_rescaled, rescaled, natural), MIN_PIXELS_PER_CHARACTER * lengths)
    widths = np.clip(8 * np.round(widths / 8), 16, ROW_WIDTH).astype(np.int64)
    all_indexes, all_lefts = pack_rows(widths.tolist(), batch_count * ROW_COUNT)
    for indexes, lefts in zip(np.split(all_indexes, batch_count), np.split(all_lefts, batch_count), strict=True):
        is_filled = indexes >= 0
        if not is_filled.any():
            return
        filled = indexes[is_filled]
        slots = np.stack([lefts, np.where(is_filled, widths[indexes], 1e-3), zoom[indexes], image_widths[indexes]])
        yield Batch(
            slots=to_device(slots.astype(np.float32)),
            start_columns=to_device(starts[indexes]),
            conventions=to_device(np.eye(3, dtype=np.float32)[conventions[indexes]][..., 1:]),
            first_frames=to_device((np.arange(ROW_COUNT)[:, None] * ROW_WIDTH + lefts)[is_filled] // PIXELS_PER_FRAME),
            line_ids=to_device(line_ids[filled]),
            lengths=to_device(lengths[filled]),
            host_line_ids=line_ids[filled].tolist(),
            host_lengths=lengths[filled].tolist(),
            frame_counts=(widths[filled] // PIXELS_PER_FRAME).tolist(),
        )


sample_columns = torch.compile(augmentation.sample_columns, dynamic=False, disable=not ON_GPU)
sample_coordinates = torch.compile(augmentation.sample_coordinates, dynamic=False, disable=not ON_GPU)
interpolate_pixels = torch.compile(augmentation.interpolate_pixels, dynamic=False, disable=not ON_GPU)
augment_ink = torch.compile(augmentation.augment_ink, dynamic=False, disable=not ON_GPU)


@torch.no_grad()
def sample_views(dataset: LineDataset, batch: Batch, strength: Tensor, view_count: int) -> list[Tensor]:
    """Returns `view_count` inputs of [rows, 1, 48, ROW_WIDTH] whose frames correspond."""
    columns = sample_columns(batch.slots, strength)
    coordinates = [sample_coordinates(batch.slots, columns, strength) for _ in range(view_count)]
    images = [interpolate_pixels(dataset.pixels, batch.start_columns, batch.slots, x, y) for x, y in coordinates]
    return [augment_ink(image, batch.slots, strength) for image in images]
