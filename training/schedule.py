"""A learning-rate schedule over time: a warm-up, a plateau and a linear decay."""

import argparse

from device import read_clock
from paths import WORKSPACE

WARM_UP_STEPS = 200
DECAY_FRACTION = 0.75


def build_parser(description: str | None, minutes: float, rate: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--minutes", type=float, default=minutes, help="wall time on a GPU, or process time on a CPU")
    parser.add_argument("--rate", type=float, default=rate, help="peak learning rate")
    parser.add_argument("--fresh", action="store_true", help="start from random weights")
    return parser


class Schedule:
    """The duration counts from construction. A number in WORKSPACE/NAME.minutes changes it during the run."""

    def __init__(self, name: str, minutes: float) -> None:
        self.override_path = WORKSPACE / f"{name}.minutes"
        self.minutes = minutes
        self.created_at = read_clock()
        self.first_step_at: float | None = None
        self.step_count = 0
        self.progress = 0.0

    @property
    def elapsed_minutes(self) -> float:
        """Since the first step, so compilation is not counted."""
        return 0 if self.first_step_at is None else (read_clock() - self.first_step_at) / 60

    @property
    def decay(self) -> float:
        """1 on the plateau, and nearly 0 at the end."""
        return min(1, max(0.01, (1 - self.progress) / DECAY_FRACTION))

    def advance(self) -> float:
        """Counts one step, and returns its learning-rate multiplier."""
        if self.step_count % 100 == 0 and self.override_path.exists():
            self.minutes = float(self.override_path.read_text())
        self.step_count += 1
        if self.first_step_at is None:
            self.first_step_at = read_clock()
        training_minutes = self.minutes - (self.first_step_at - self.created_at) / 60
        self.progress = self.elapsed_minutes / training_minutes if training_minutes > 0 else 1
        return min(1, self.step_count / WARM_UP_STEPS) * self.decay
