"""Saves and restores half-precision checkpoints."""

from pathlib import Path

import torch
from torch import nn

from device import DEVICE
from paths import RECIPE, WORKSPACE

RELEASED_DIRECTORY = RECIPE / "checkpoints"


def find_checkpoint(name: str) -> Path:
    """Returns the running checkpoint if there is one, else the released one."""
    running = WORKSPACE / f"{name}.pt"
    return running if running.exists() else RELEASED_DIRECTORY / f"{name}.pt"


def restore_checkpoint(model: nn.Module, name: str) -> dict[str, float]:
    """Loads the weights, and returns the minutes of training by device type."""
    saved = torch.load(find_checkpoint(name))
    current = model.state_dict()
    for key, value in saved["weights"].items():
        # The head has more rows than were saved if characters or maps have been added.
        (current[key][: len(value)] if value.ndim else current[key]).copy_(value)
    return dict(saved["minutes"])


def save_checkpoint(model: nn.Module, name: str, earlier_minutes: dict[str, float], added_minutes: float) -> None:
    weights = {
        key: (value.half() if value.is_floating_point() else value).cpu().contiguous()
        for key, value in model.state_dict().items()
    }
    minutes = earlier_minutes | {DEVICE.type: earlier_minutes.get(DEVICE.type, 0) + added_minutes}
    partial_path = WORKSPACE / f"{name}.part"
    torch.save({"weights": weights, "minutes": minutes}, partial_path)
    partial_path.replace(WORKSPACE / f"{name}.pt")
