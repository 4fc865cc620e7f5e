"""Holds the line images on the training device, and decides how often each line is sampled."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from alphabet import ALPHABET
from device import DEVICE, ON_GPU
from line_geometry import LINE_IMAGE_HEIGHT
from shards import SHARD_DIRECTORY, LineRecord, read_shard

CLASS_BY_CHARACTER = {character: index + 1 for index, character in enumerate(ALPHABET)}
MAX_LINE_COUNT = 400_000
MAX_LABEL_COUNT = 200
MAX_COLUMN_COUNT = 280_000_000 if ON_GPU else 200_000_000


class LineDataset:
    """The tensors have a fixed capacity, so that shards can be added without recompiling any kernel."""

    def __init__(self) -> None:
        self.pixels = torch.empty(MAX_COLUMN_COUNT * LINE_IMAGE_HEIGHT, dtype=torch.uint8, device=DEVICE)
        self.labels = torch.zeros(MAX_LINE_COUNT, MAX_LABEL_COUNT, dtype=torch.uint8, device=DEVICE)
        self.losses = torch.full((MAX_LINE_COUNT,), torch.nan, device=DEVICE)
        self.loss_limits = torch.full((MAX_LINE_COUNT,), torch.inf, device=DEVICE)
        # How many times in a row a line's loss was above its limit, which suggests a wrong transcription.
        self.outlier_counts = torch.zeros(MAX_LINE_COUNT, device=DEVICE)
        self.lines: list[LineRecord] = []
        self.fields: dict[str, NDArray[np.generic]] = {}
        self.column_count = 0
        self.loaded_shards: set[str] = set()

    def load_new_shards(self) -> None:
        paths = [path for path in sorted(SHARD_DIRECTORY.glob("*.json")) if path.stem not in self.loaded_shards]
        for path in paths:
            pixels, lines = read_shard(path)
            offset = self.column_count * LINE_IMAGE_HEIGHT
            self.pixels[offset : offset + pixels.size] = torch.from_numpy(pixels.ravel()).to(DEVICE)
            labels = np.zeros((len(lines), MAX_LABEL_COUNT), np.uint8)
            for row, line in enumerate(lines):
                line["start"] += self.column_count
                labels[row, : len(line["text"])] = [CLASS_BY_CHARACTER.get(character, 1) for character in line["text"]]
            self.labels[len(self.lines) : len(self.lines) + len(lines)] = torch.from_numpy(labels).to(DEVICE)
            self.lines += lines
            self.column_count += len(pixels)
            self.loaded_shards.add(path.stem)
            print(f"Loaded {path.stem}: {len(self.lines)} lines in all", flush=True)
        if paths:
            names = "start", "width", "weight", "zoom", "convention", "document"
            self.fields = {name: np.array([line[name] for line in self.lines]) for name in names}  # type: ignore[literal-required]
            self.fields["document"] = np.unique(self.fields["document"], return_inverse=True)[1]
            self.fields["length"] = np.array([len(line["text"]) for line in self.lines])

    def record_losses(self, line_ids: Tensor, losses: Tensor) -> Tensor:
        """Stores each line's loss for one character, and returns whether it is within the line's limit."""
        is_accepted = losses < self.loss_limits[line_ids]
        self.losses[line_ids] = losses
        self.outlier_counts[line_ids] = torch.where(is_accepted, 0, self.outlier_counts[line_ids] + 1)
        return is_accepted

    def update_sampling(self, reject_outliers: bool) -> NDArray[np.float64]:
        """Returns each line's sampling probability: higher in hard documents, and lower for repeated outliers."""
        count, document = len(self.lines), self.fields["document"].astype(np.int64)
        losses = self.losses[:count].cpu().numpy()
        outlier_counts = self.outlier_counts[:count].cpu().numpy()
        is_measured = ~np.isnan(losses) & (outlier_counts == 0)
        loss_sums = np.bincount(document, np.where(is_measured, losses, 0))
        document_loss = ((loss_sums + 0.5) / (np.bincount(document, is_measured) + 1))[document]
        if reject_outliers:
            self.loss_limits[:count] = torch.from_numpy(np.maximum(1.6, 5 * document_loss)).float().to(DEVICE)
        weights = self.fields["weight"].astype(np.float64) * np.sqrt(np.minimum(0.5, document_loss) + 0.05)
        weights *= np.where(outlier_counts >= 2, 0.1, 1)
        return np.asarray(weights / weights.sum(), np.float64)
