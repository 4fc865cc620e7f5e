"""The directories that the recipe reads and writes."""

import os
from pathlib import Path

RECIPE = Path(__file__).resolve().parent
MODELS = RECIPE.parent / "models"
# Repositories, archives and running checkpoints. It is outside the repository.
WORKSPACE = Path(os.environ.get("DUBIA_TRAINING", Path.home() / ".cache" / "dubia-training"))
