"""Quantizes an ONNX file to int8 for CPUs, and writes beside it a graph that runs the same weights on a GPU."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization import QuantType
from torch import Tensor

# Seven-bit weights cannot overflow on processors that have no VNNI instructions.
WEIGHT_OPTIONS = {"per_channel": True, "reduce_range": True, "weight_type": QuantType.QInt8}


class ExampleReader(quantization.CalibrationDataReader):
    def __init__(self, inputs: Iterable[Tensor]) -> None:
        self.inputs = ({"image": image.numpy()} for image in inputs)

    def get_next(self) -> dict[str, object] | None:
        return next(self.inputs, None)  # type: ignore[return-value]


def quantize_model(path: Path, examples: Iterable[Tensor], is_static: Callable[[str], bool]) -> None:
    """Nodes that pass `is_static` get static scales from `examples`. Matrix products are quantized dynamically."""
    quantization.quant_pre_process(path, path, skip_symbolic_shape=True)
    float_model = onnx.load(path)
    nodes = float_model.graph.node
    quantization.quantize_static(
        path,
        path,
        ExampleReader(examples),
        quant_format=quantization.QuantFormat.QOperator,
        activation_type=QuantType.QUInt8,
        nodes_to_quantize=[node.name for node in nodes if is_static(node.name)],
        op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
        extra_options={"CalibMovingAverage": True},
        **WEIGHT_OPTIONS,
    )
    weights = {tensor.name for tensor in float_model.graph.initializer}
    matrices = [
        node.name
        for node in nodes
        if node.op_type == "MatMul" and node.input[1] in weights and "/head" not in node.name
    ]
    if matrices:
        quantization.quantize_dynamic(
            path, path, nodes_to_quantize=matrices, op_types_to_quantize=["MatMul"], **WEIGHT_OPTIONS
        )
    onnx.save(remove_shared_weights(float_model, onnx.load(path)), path.with_stem(f"{path.stem}-float"))


def remove_shared_weights(model: onnx.ModelProto, quantized: onnx.ModelProto) -> onnx.ModelProto:
    """Makes the float graph take its weights from the int8 file's. src/models/onnx-protobuf.ts merges the two."""
    graph, shared = model.graph, {tensor.name for tensor in quantized.graph.initializer}
    unshared, dequantization = [], []
    for tensor in graph.initializer:
        name = tensor.name
        if len(tensor.dims) > 1 and f"{name}_quantized" in shared:
            # Each output has its unshared scale: on a matrix's last axis, and on a kernel's first.
            unshared.append(
                numpy_helper.from_array(np.array([-1] if len(tensor.dims) == 2 else [-1, 1, 1, 1]), f"{name}/shape")
            )
            dequantization += [
                helper.make_node("Cast", [f"{name}_quantized"], [f"{name}/levels"], to=onnx.TensorProto.FLOAT),
                helper.make_node("Reshape", [f"{name}_scale", f"{name}/shape"], [f"{name}/scales"]),
                helper.make_node("Mul", [f"{name}/levels", f"{name}/scales"], [name]),
            ]
        elif name not in shared:
            unshared.append(tensor)
    weightless = helper.make_graph([*dequantization, *graph.node], graph.name, graph.input, graph.output, unshared)
    return helper.make_model(weightless, opset_imports=model.opset_import, ir_version=model.ir_version)
