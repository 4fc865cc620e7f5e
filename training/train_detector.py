"""Trains the line detector on random crops, from its newest checkpoint."""

import os
import random
from collections.abc import Callable, Iterator
from itertools import accumulate, cycle

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset

from checkpoint import restore_checkpoint, save_checkpoint
from detector import ASIDE, CORE, ENDS, GLOSS, INITIAL, LOG_HEIGHT, RUBRIC, SIDEWAYS, Detector
from detector_crops import Points, find_hard_points, find_rubric_ends, sample_crop, sample_point
from device import DEVICE, ON_GPU, use_half_precision
from optimizer import Optimizer
from page_augmentation import add_synthetic_rubric
from page_dataset import Page, load_pages
from schedule import Schedule, build_parser

# Ordinary crops for each crop of a rare kind.
ORDINARY_CROP_COUNT = 6
BATCH_SIZE = 64 if ON_GPU else 8
# A GPU would otherwise wait for its crops.
LOADER_COUNT = 2 * (os.cpu_count() or 2) // 3 if ON_GPU else 0
REPORT_MINUTES = 2

PageSampler = Iterator[tuple[Page, Points]]


def compute_loss(maps: Tensor, targets: Tensor, has_zones: Tensor, has_rubrics: Tensor) -> Tensor:
    def compute_cross_entropy(kind: int) -> Tensor:
        return F.binary_cross_entropy_with_logits(maps[:, kind], targets[:, kind], reduction="none")

    def compute_mask_loss(kind: int, weight: Tensor | float = 1) -> Tensor:
        probability, target = maps[:, kind].sigmoid() * weight, targets[:, kind]
        dice = 1 - (2 * (probability * target).sum() + 100) / (probability.sum() + target.sum() + 100)
        return dice + 2 * (compute_cross_entropy(kind) * weight).mean()

    is_on_line = (targets[:, CORE] == 1).float()
    height_loss = F.smooth_l1_loss(maps[:, LOG_HEIGHT], targets[:, LOG_HEIGHT], reduction="none", beta=0.1)
    zone_loss = (0.3 * compute_cross_entropy(ASIDE) + 0.5 * compute_cross_entropy(GLOSS)) * has_zones
    rubric_loss = 0.8 * compute_cross_entropy(RUBRIC) * has_rubrics
    attribute_loss = ((height_loss + zone_loss + rubric_loss) * is_on_line).sum() / (is_on_line.sum() + 1)
    rare_mask_loss = compute_mask_loss(INITIAL, has_zones) + compute_mask_loss(SIDEWAYS)
    return compute_mask_loss(CORE) + 0.5 * compute_mask_loss(ENDS) + 0.2 * rare_mask_loss + attribute_loss


def sample_ordinary_points(pages: list[Page]) -> PageSampler:
    cumulative_weights = list(accumulate(page.weight * min(len(page.lines), 60) ** 0.5 for page in pages))
    while True:
        [page] = random.choices(pages, cum_weights=cumulative_weights)
        yield page, sample_point(page)


def sample_rare_points(pages: list[Page], find_points: Callable[[Page], Iterator[list[float]]]) -> PageSampler:
    candidates = [(page, list(find_points(page))) for page in pages]
    cumulative_weights = list(accumulate(page.weight * min(len(points), 9) ** 0.5 for page, points in candidates))
    while True:
        [(page, points)] = random.choices(candidates, cum_weights=cumulative_weights)
        yield page, np.array(random.choice(points))


def sample_synthetic_rubrics(pages: list[Page]) -> PageSampler:
    for page, _ in sample_ordinary_points([page for page in pages if page.group == "medieval"]):
        if result := add_synthetic_rubric(page):
            yield result[0], np.array(result[1])


def has_rubric(page: Page) -> bool:
    return any("Heading" in line["type"] for line in page.lines)


class CropDataset(IterableDataset[tuple[Tensor, Tensor, Tensor]]):
    """Yields a crop, its target maps, and whether its page labels zones and rubrics."""

    def __init__(self, pages: list[Page]) -> None:
        self.pages = pages

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        # Many sources label no zones or rubrics, although their pages have them. Those losses are masked there.
        rubricated_documents = {page.document for page in self.pages if has_rubric(page)}
        samplers = [
            *[sample_ordinary_points(self.pages)] * ORDINARY_CROP_COUNT,
            sample_rare_points(self.pages, find_hard_points),
            sample_rare_points(self.pages, find_rubric_ends),
            sample_synthetic_rubrics(self.pages),
        ]
        for sampler in cycle(samplers):
            page, center = next(sampler)
            image, targets = sample_crop(page, center)
            has_zones = any("Zone" in zone["type"] for zone in page.zones)
            has_rubrics = page.document in rubricated_documents or has_rubric(page)
            yield image.half(), targets.half(), torch.tensor([has_zones, has_rubrics])


def main() -> None:
    arguments = build_parser(__doc__, minutes=10, rate=0.0015).parse_args()
    torch.set_num_threads(1)
    schedule = Schedule("detector", arguments.minutes)
    # Forked loaders share the pages, and need no copy of them.
    context = "fork" if LOADER_COUNT else None
    dataset = CropDataset(load_pages())
    batches = iter(DataLoader(dataset, BATCH_SIZE, num_workers=LOADER_COUNT, multiprocessing_context=context))
    model = Detector()
    earlier_minutes = {} if arguments.fresh else restore_checkpoint(model, "detector")
    optimizer = Optimizer(model, arguments.rate, max_gradient_norm=2)
    compiled_model = torch.compile(model, dynamic=False, disable=not ON_GPU)
    compiled_loss = torch.compile(compute_loss, dynamic=False, disable=not ON_GPU)
    losses: list[Tensor] = []
    reported_minutes = 0.0
    while schedule.progress < 1:
        images, targets, labelled = (tensor.to(DEVICE).float() for tensor in next(batches))
        with use_half_precision():
            maps = compiled_model(images).float()
        loss = compiled_loss(maps, targets, *labelled.T[..., None, None].contiguous())
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step(schedule.advance())
        losses.append(loss.detach())
        if schedule.progress >= 1 or schedule.elapsed_minutes - reported_minutes > REPORT_MINUTES:
            reported_minutes = schedule.elapsed_minutes
            save_checkpoint(optimizer.average, "detector", earlier_minutes, reported_minutes)
            mean_loss = torch.stack(losses).mean()
            print(f"{reported_minutes:.1f} min, step {schedule.step_count}, loss {mean_loss:.3f}", flush=True)
            losses = []


if __name__ == "__main__":
    main()
