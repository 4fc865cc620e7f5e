"""Exports the graphs with which `dubia learn` fine-tunes a recogniser in Node.

The front graph computes features with the frozen layers. The forward and backward graphs take every other weight as an
input, with the name and the layout that it has in the recogniser's ONNX file.
"""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch._decomp import get_decompositions
from torch.fx.experimental.proxy_tensor import make_fx

from augmentation import ROW_WIDTH
from batching import LINES_PER_ROW
from recogniser import ARCHITECTURES, CONVOLUTIONAL_MODULES, PIXELS_PER_FRAME, Recogniser

# Leaves room for new characters. The language model stores a class in one byte.
MAX_CLASS_COUNT = 256
FEATURES = "features"

aten = torch.ops.aten


def compute_frozen_features(model: Recogniser, images: Tensor) -> Tensor:
    """Returns [rows, frames, features]. Each frame carries half of its pair's coarse activations, if there are any."""
    features = model.compute_features(images)
    if model.frozen_depth == 0:
        return features
    fine, coarse = model.run_lower_layers(features, None)
    return torch.cat([fine, coarse.reshape(fine.shape[0], -1, model.down.out_features // 2)], 2)


def compute_tunable_logits(model: Recogniser, features: Tensor, members: Tensor | None) -> Tensor:
    if model.frozen_depth == 0:
        return model.compute_logits(features, members)
    fine, halves = features[..., : model.head.in_features], features[..., model.head.in_features :]
    return model.run_upper_layers(fine, halves.reshape(fine.shape[0], -1, model.down.out_features), members)


def get_tunable_weights(model: Recogniser) -> dict[str, Tensor]:
    """ONNX stores each matrix transposed."""
    frozen = [*CONVOLUTIONAL_MODULES, "conventions"]
    if model.frozen_depth > 0:
        frozen += ["project", "first", "down", *(f"middle.{index}." for index in range(model.frozen_depth))]
    return {
        name: weight.detach().t() for name, weight in model.named_parameters() if not name.startswith(tuple(frozen))
    }


def name_tunable_weights(model: Recogniser, path: Path) -> None:
    """The exporter numbers the weights that it has transposed. This restores their names, and names the features."""
    exported = onnx.load(path)
    consumer_name = "/project/MatMul" if model.frozen_depth == 0 else "/Slice"
    names = {next(node for node in exported.graph.node if node.name == consumer_name).input[0]: FEATURES}
    initializers = [(tensor, numpy_helper.to_array(tensor).ravel()) for tensor in exported.graph.initializer]
    for name, weight in get_tunable_weights(model).items():
        expected = weight.flatten().numpy()
        (tensor,) = [tensor for tensor, values in initializers if np.array_equal(values, expected)]
        names[tensor.name] = name
        tensor.name = name
    for node in exported.graph.node:
        for edges in node.input, node.output:
            edges[:] = [names.get(edge, edge) for edge in edges]
    onnx.save(exported, path)


class TunableLayers(nn.Module):
    def __init__(self, model: Recogniser) -> None:
        super().__init__()
        self.model = model

    def forward(self, features: Tensor, members: Tensor) -> Tensor:
        return compute_tunable_logits(self.model, features, members)


def pad_slice_gradient(gradient: Tensor, sizes: list[int], axis: int, start: int, end: int, step: int) -> Tensor:
    """The backward pass of a slice as padding, which ONNX Runtime runs much faster than a scatter."""
    assert step == 1
    padding = [0, 0] * (len(sizes) - 1 - axis) + [start, sizes[axis] - min(end, sizes[axis])]
    return nn.functional.pad(gradient, padding)


def pad_select_gradient(gradient: Tensor, sizes: list[int], axis: int, index: int) -> Tensor:
    return pad_slice_gradient(gradient.unsqueeze(axis), sizes, axis, index, index + 1, 1)


def get_learner_path(recogniser_path: Path, graph_name: str) -> Path:
    return recogniser_path.with_stem(recogniser_path.stem.replace("recogniser", f"learner-{graph_name}"))


def export_learner(recogniser_path: Path) -> None:
    layers = TunableLayers(Recogniser(MAX_CLASS_COUNT, ARCHITECTURES[recogniser_path.stem]).eval())
    weights = get_tunable_weights(layers.model)

    def run_forward(features: Tensor, members: Tensor, *flat_weights: Tensor) -> Tensor:
        pairs = zip(weights, flat_weights, strict=True)
        parameters = {f"model.{name}": flat.view(weights[name].shape).t() for name, flat in pairs}
        return torch.func.functional_call(layers, parameters, (features, members))  # type: ignore[no-any-return]

    def run_backward(gradient: Tensor, features: Tensor, members: Tensor, *flat_weights: Tensor) -> tuple[Tensor, ...]:
        pull_back = torch.func.vjp(lambda *flat: run_forward(features, members, *flat), *flat_weights)[1]
        return pull_back(gradient)  # type: ignore[no-any-return]

    frame_count = ROW_WIDTH // PIXELS_PER_FRAME
    feature_count = compute_frozen_features(layers.model, torch.zeros(1, 1, 48, 16)).shape[2]
    inputs = {
        FEATURES: torch.zeros(1, frame_count, feature_count),
        "members": torch.zeros(1, frame_count, LINES_PER_ROW),
    }
    inputs |= {name: weight.flatten().clone() for name, weight in weights.items()}
    backward_inputs = {"slopes": torch.zeros(1, frame_count, MAX_CLASS_COUNT)} | inputs
    decompositions = get_decompositions([aten.native_layer_norm, aten.native_layer_norm_backward, aten.gelu_backward])
    decompositions |= {
        aten.slice_backward.default: pad_slice_gradient,
        aten.select_backward.default: pad_select_gradient,
        aten._unsafe_view.default: torch.reshape,
    }
    for name, function, examples, output_names in (
        ("forward", run_forward, inputs, ["logits"]),
        ("backward", run_backward, backward_inputs, [f"{name}'" for name in weights]),
    ):
        traced = make_fx(function, decompositions)(*examples.values())  # type: ignore[arg-type]
        names = {"input_names": list(examples), "output_names": output_names}
        path = get_learner_path(recogniser_path, name)
        torch.onnx.export(traced, tuple(examples.values()), path, dynamo=False, **names)  # type: ignore[arg-type]
    export_front(recogniser_path)


def export_front(recogniser_path: Path) -> None:
    """The graph is saved without weights. The product takes them from the recogniser's file."""
    model = onnx.load(recogniser_path)
    model.graph.value_info.append(onnx.helper.make_tensor_value_info(FEATURES, onnx.TensorProto.FLOAT, [1, None, None]))
    front = onnx.utils.Extractor(model).extract_model(["image"], [FEATURES])
    del front.graph.initializer[:]
    del front.graph.value_info[:]
    onnx.save(front, get_learner_path(recogniser_path, "front"))
