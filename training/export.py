"""Exports a network's newest checkpoint to models/ as ONNX, and copies that checkpoint to checkpoints/."""

import argparse
import json
import random
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from alphabet import ALPHABET
from checkpoint import RELEASED_DIRECTORY, find_checkpoint, restore_checkpoint
from detector import LOG_HEIGHT, Detector
from detector_crops import sample_crop, sample_point
from learner import compute_frozen_features, compute_tunable_logits, export_learner, name_tunable_weights
from line_geometry import INPUT_SCALE, TRIMMED_COLUMNS
from page_dataset import load_pages
from paths import MODELS, WORKSPACE
from quantize import quantize_model
from recogniser import ARCHITECTURES, CONVOLUTIONAL_MODULES, INPUT_HEIGHT, Recogniser
from unpack import decode_sheet

# Heights share one int8 scale with the logits, so they are scaled to a similar range. The product divides by it.
HEIGHT_GAIN = 8
QUANTIZATION_EXAMPLE_COUNT = 100
NETWORK_NAMES = ["detector", *ARCHITECTURES]


class SoftmaxRecogniser(nn.Module):
    """Outputs probabilities, which saves the product an exponential for every class of every frame."""

    def __init__(self, model: Recogniser) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> Tensor:
        return compute_tunable_logits(self.model, compute_frozen_features(self.model, images), None).softmax(2)


class SpaceToDepthConvolution(nn.Module):
    """A first convolution, on blocks of 2 by 2 pixels as four channels. ONNX Runtime is slow with one channel."""

    def __init__(self, original: nn.Module) -> None:
        super().__init__()
        weight = original.state_dict()["weight"]
        self.conv = nn.Conv2d(4, len(weight), 2, bias=False)
        self.conv.load_state_dict({"weight": F.pixel_unshuffle(weight, 2)})

    def forward(self, image: Tensor) -> Tensor:
        blocks = F.pad(image, (1, 1, 1, 1)).reshape(image.shape[0], image.shape[2] // 2 + 1, 2, -1, 2)
        channels_last = blocks.transpose(2, 3).reshape(image.shape[0], blocks.shape[1], -1, 4)
        return self.conv(channels_last.permute(0, 3, 1, 2))  # type: ignore[no-any-return]


def write_onnx(model: nn.Module, example: Tensor, dynamic_axes: dict[int, str], path: Path) -> None:
    names = {"input_names": ["image"], "output_names": ["output"]}
    torch.onnx.export(model.eval(), (example,), path, dynamic_axes={"image": dynamic_axes}, dynamo=False, **names)  # type: ignore[arg-type]


def sample_line_inputs() -> Iterator[Tensor]:
    """Yields the first line of each of some pages, without augmentation."""
    with zipfile.ZipFile(max(WORKSPACE.glob("archives/lines-*.zip"), key=lambda path: path.stat().st_size)) as archive:
        index = json.loads(archive.read("index.json"))
        for number in random.sample(range(len(index)), min(len(index), QUANTIZATION_EXAMPLE_COUNT)):
            line = random.choice(index[number])
            columns, _ = decode_sheet(archive.read(f"{number}.webp"), [line])
            trimmed = columns[line["start"] :].T[10:70, round(TRIMMED_COLUMNS) : -round(TRIMMED_COLUMNS)]
            width = 8 * max(2, round(trimmed.shape[1] / INPUT_SCALE / 8))
            image = torch.from_numpy(trimmed / np.float32(255))[None, None]
            yield F.interpolate(image, (INPUT_HEIGHT, width), mode="bilinear")


def export_detector(path: Path, is_float: bool) -> None:
    model = Detector()
    restore_checkpoint(model, "detector")
    model.half_size[0] = SpaceToDepthConvolution(model.half_size[0])
    for values in model.head.state_dict().values():
        values[4 * LOG_HEIGHT : 4 * LOG_HEIGHT + 4] *= HEIGHT_GAIN
    write_onnx(model, torch.zeros(1, 1, 64, 64), {2: "height", 3: "width"}, path)
    if not is_float:
        crops = (sample_crop(page, sample_point(page))[0][None] for page in load_pages(QUANTIZATION_EXAMPLE_COUNT))
        quantize_model(path, crops, lambda name: True)


def export_recogniser(path: Path, is_float: bool) -> None:
    model = Recogniser(len(ALPHABET) + 1, ARCHITECTURES[path.stem])
    restore_checkpoint(model, path.stem)
    model.stem.set_submodule("0.0", SpaceToDepthConvolution(model.stem.get_submodule("0.0")))
    write_onnx(SoftmaxRecogniser(model), torch.zeros(2, 1, INPUT_HEIGHT, 64), {0: "strips", 3: "width"}, path)
    name_tunable_weights(model, path)
    if not is_float:
        prefixes = tuple(f"/{module}" for module in CONVOLUTIONAL_MODULES)
        quantize_model(path, sample_line_inputs(), lambda name: name.startswith(prefixes) or name == "/Add")
    export_learner(path)
    path.with_name("alphabet.json").write_text(json.dumps(ALPHABET, ensure_ascii=False) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", choices=NETWORK_NAMES, help="by default, all that have a checkpoint")
    parser.add_argument("--float", action="store_true", help="keep float32 weights, for comparison")
    parser.add_argument("--out", type=Path, default=MODELS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for name in arguments.networks or [name for name in NETWORK_NAMES if find_checkpoint(name).exists()]:
        random.seed(0)
        export = export_detector if name == "detector" else export_recogniser
        export(arguments.out / f"{name}.onnx", arguments.float)
        checkpoint = find_checkpoint(name)
        if arguments.out == MODELS and checkpoint.parent != RELEASED_DIRECTORY:
            shutil.copy(checkpoint, RELEASED_DIRECTORY)


if __name__ == "__main__":
    main()
