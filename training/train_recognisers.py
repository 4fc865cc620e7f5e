"""Trains both recognisers in one loop, from their newest checkpoints. Shards may be added while it runs.

The large network has a CTC loss on each of two views, and a consistency loss between them (CR-CTC). The small network
has a CTC loss, and is distilled from the large one. A CPU trains the small network alone, unless --with-large is given.
"""

import argparse
import time

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from alphabet import ALPHABET
from augmentation import ROW_WIDTH, build_members
from batching import LINES_PER_ROW, ROW_COUNT, Batch, build_batches, generator, sample_views
from checkpoint import find_checkpoint, restore_checkpoint, save_checkpoint
from device import DEVICE, ON_GPU, use_half_precision
from line_dataset import LineDataset
from optimizer import Optimizer
from recogniser import ARCHITECTURES, PIXELS_PER_FRAME, Recogniser
from schedule import Schedule, build_parser
from validation import print_error_rates

SMALL, LARGE = ARCHITECTURES
STEPS_PER_SAMPLE = 100 if ON_GPU else 10
REPORT_MINUTES = 3 if ON_GPU else 10
FRAMES_PER_VIEW = ROW_COUNT * ROW_WIDTH // PIXELS_PER_FRAME
MEAN_LINES_PER_ROW = 3.7
MAX_GRADIENT_NORM = 60


@torch.compile(dynamic=False, disable=not ON_GPU)
def compute_divergences(small: Tensor, large: Tensor, members: Tensor) -> Tensor:
    """Returns the consistency loss, the distillation loss, and its reverse, which starts a new large network."""
    first, second = large.chunk(2)

    def compute_cross_entropy(target: Tensor, prediction: Tensor) -> Tensor:
        return -((target.detach() * prediction).sum(2) * members.sum(2)).sum()

    consistency = (compute_cross_entropy(first.exp(), second) + compute_cross_entropy(second.exp(), first)) / 2
    distillation = compute_cross_entropy((first.exp() + second.exp()) / 2, small)
    return torch.stack([consistency, distillation, compute_cross_entropy(small.exp(), (first + second) / 2)])


def compute_ctc_losses(dataset: LineDataset, batch: Batch, log_probabilities: Tensor) -> Tensor:
    """`log_probabilities` is [views * rows, frames, classes]. Returns [views, lines]."""
    view_count = len(log_probabilities) // ROW_COUNT
    frames = (torch.arange(max(batch.frame_counts), device=DEVICE)[:, None] + batch.first_frames) % FRAMES_PER_VIEW
    frames = torch.cat([frames + view * FRAMES_PER_VIEW for view in range(view_count)], 1)
    by_line = log_probabilities.flatten(0, 1).index_select(0, frames.flatten()).unflatten(0, frames.shape)
    targets = dataset.labels[batch.line_ids, : max(batch.host_lengths)].long().repeat(view_count, 1)
    frame_counts, lengths = tuple(batch.frame_counts * view_count), tuple(batch.host_lengths * view_count)
    losses = F.ctc_loss(by_line, targets, frame_counts, lengths, reduction="none", zero_infinity=True)  # type: ignore[arg-type]
    return losses.view(view_count, -1)


class RecogniserTraining:
    def __init__(self, schedule: Schedule, names: list[str], peak_rate: float, is_fresh: bool) -> None:
        self.schedule = schedule
        self.dataset = LineDataset()
        self.optimizers: dict[str, Optimizer] = {}
        self.earlier_minutes: dict[str, dict[str, float]] = {}
        for name in names:
            model = Recogniser(len(ALPHABET) + 1, ARCHITECTURES[name])
            if not is_fresh and find_checkpoint(name).exists():
                # A character that the checkpoint lacks starts improbable.
                model.head.bias.data.fill_(-8)
                self.earlier_minutes[name] = restore_checkpoint(model, name)
            self.optimizers[name] = Optimizer(model, peak_rate, MAX_GRADIENT_NORM)
        self.models = {
            name: torch.compile(optimizer.model, dynamic=False) for name, optimizer in self.optimizers.items()
        }
        self.line_count = 0

    def get_divergence_weights(self) -> list[float]:
        progress = self.schedule.progress
        if LARGE not in self.models:
            return [0, 0, 0]
        if LARGE in self.earlier_minutes:
            return [0.2, 0.6, 0]
        reverse_weight = 0.5 if SMALL in self.earlier_minutes else 0
        ramps = ([0.03, 0.1], [0, 0.2]), ([0.12, 0.25], [0, 0.6]), ([0.005, 0.03], [reverse_weight, 0])
        return [float(np.interp(progress, *ramp)) for ramp in ramps]

    def run_step(self, batch: Batch, strength: Tensor, divergence_weights: Tensor) -> Tensor:
        """Returns the mean CTC loss for one character: of the small network, then of the large one's two views."""
        has_large = LARGE in self.models
        views, members = sample_views(self.dataset, batch, strength, 1 + has_large), build_members(batch.slots)
        with use_half_precision():
            outputs = [self.models[SMALL](views[0], members, batch.conventions)]
            if has_large:
                conventions = batch.conventions.repeat(2, 1, 1)
                outputs.append(self.models[LARGE](torch.cat(views), members.repeat(2, 1, 1), conventions))
        losses = compute_ctc_losses(self.dataset, batch, torch.cat(outputs))
        character_losses = losses.detach() / (batch.lengths + 4)
        is_accepted = self.dataset.record_losses(batch.line_ids, character_losses[-2:].amin(0))
        totals = (losses * is_accepted).sum(1)
        loss = (1 - divergence_weights[1]) * totals[0]
        if has_large:
            loss = loss + totals[1:].mean() + compute_divergences(outputs[0], outputs[1], members) @ divergence_weights
        (loss / (ROW_COUNT * MEAN_LINES_PER_ROW)).backward()
        rate_multiplier = self.schedule.advance()
        for optimizer in self.optimizers.values():
            optimizer.step(rate_multiplier)
        self.line_count += len(batch.host_line_ids)
        return character_losses.mean(1)

    def run_sample(self) -> Tensor:
        """Samples lines for STEPS_PER_SAMPLE steps and trains on them. Returns the mean of the steps' losses."""
        self.dataset.load_new_shards()
        progress = self.schedule.progress
        probabilities = self.dataset.update_sampling(reject_outliers=progress > 0.12)
        line_ids = generator.choice(len(probabilities), STEPS_PER_SAMPLE * ROW_COUNT * LINES_PER_ROW, p=probabilities)
        # A CPU sees each line too few times to overfit, so it needs less augmentation.
        full_strength = 1 + 0.5 * self.schedule.decay if ON_GPU else 0.7
        strength = torch.tensor(full_strength if progress > 0.03 else 0.7, device=DEVICE)
        weights = torch.tensor(self.get_divergence_weights(), dtype=torch.float32, device=DEVICE)
        batches = build_batches(self.dataset, line_ids, STEPS_PER_SAMPLE, is_augmented=True)
        losses = [self.run_step(batch, strength, weights) for batch in batches]
        return torch.stack(losses).mean(0)

    def run(self) -> None:
        while not any(line["weight"] for line in self.dataset.lines):
            time.sleep(0.2)
            self.dataset.load_new_shards()
        reported_minutes = 0.0
        while self.schedule.progress < 1:
            losses = ", ".join(f"{loss:.3f}" for loss in self.run_sample().tolist())
            minutes, is_finished = self.schedule.elapsed_minutes, self.schedule.progress >= 1
            if self.schedule.step_count % 500 == 100:
                print(f"{minutes:.1f} min, step {self.schedule.step_count}, losses {losses}", flush=True)
            if is_finished or minutes - reported_minutes > REPORT_MINUTES:
                print(f"{minutes:.1f} min, {self.line_count} lines", flush=True)
                averages = {name: optimizer.average for name, optimizer in self.optimizers.items()}
                for name, model in averages.items():
                    save_checkpoint(model, name, self.earlier_minutes.get(name, {}), minutes)
                print_error_rates(self.dataset, averages, line_stride=(1 if is_finished else 3) if ON_GPU else 8)
                reported_minutes = minutes


def main() -> None:
    parser = build_parser(__doc__, minutes=20 if ON_GPU else 120, rate=0.002 if ON_GPU else 0.0004)
    parser.add_argument(
        "--with-large", action=argparse.BooleanOptionalAction, default=ON_GPU, help="also train the large network"
    )
    arguments = parser.parse_args()
    torch.manual_seed(0)
    names = [SMALL, LARGE] if arguments.with_large else [SMALL]
    RecogniserTraining(Schedule("recognisers", arguments.minutes), names, arguments.rate, arguments.fresh).run()


if __name__ == "__main__":
    main()
