"""Measures the recognisers' greedy character error rate on the validation lines."""

from collections import Counter
from itertools import groupby

import numpy as np
import torch
from torch import nn

from alphabet import ALPHABET
from augmentation import build_members
from batching import ROW_COUNT, build_batches, sample_views
from device import DEVICE, use_half_precision
from line_dataset import LineDataset


def compute_edit_distance(first: str, second: str) -> int:
    """Levenshtein distance, one row at a time. It needs only NumPy, which a GPU image has."""
    offsets = np.arange(len(second) + 1)
    codes = np.array([ord(character) for character in second])
    row = offsets
    for index, character in enumerate(first, 1):
        row = np.concatenate([[index], np.minimum(row[1:] + 1, row[:-1] + (codes != ord(character)))])
        row = np.minimum.accumulate(row - offsets) + offsets
    return int(row[-1])


@torch.no_grad()
def print_error_rates(dataset: LineDataset, models: dict[str, nn.Module], line_stride: int) -> None:
    """Prints each model's CER by group, on one in every `line_stride` validation lines."""
    line_ids = np.flatnonzero(dataset.fields["weight"] == 0)[::line_stride]
    error_counts = {name: Counter[str]() for name in models}
    character_counts = Counter[str]()
    for batch in build_batches(dataset, line_ids, len(line_ids) // ROW_COUNT + 1, is_augmented=False):
        (images,) = sample_views(dataset, batch, torch.zeros((), device=DEVICE), 1)
        lines = [dataset.lines[line_id] for line_id in batch.host_line_ids]
        for line in lines:
            character_counts[line["group"]] += len(line["text"])
        for name, model in models.items():
            with use_half_precision():
                labels = model(images, build_members(batch.slots)).argmax(2).flatten().tolist()
            for line, first, count in zip(lines, batch.first_frames.tolist(), batch.frame_counts, strict=True):
                text = "".join(ALPHABET[label - 1] for label, _ in groupby(labels[first : first + count]) if label)
                error_counts[name][line["group"]] += compute_edit_distance(text.strip(), line["text"])
    for name, errors in error_counts.items():
        rates = (f"{group} {100 * errors[group] / count:.1f}" for group, count in sorted(character_counts.items()))
        print(f"  {name} CER:", ", ".join(rates), flush=True)
