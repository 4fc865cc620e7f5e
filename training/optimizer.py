"""Muon for matrices and convolution kernels, AdamW for the other weights, and a moving average of them all."""

import copy
from collections.abc import Callable
from itertools import groupby

import torch
from torch import Tensor, nn

from device import DEVICE, ON_GPU

WEIGHT_DECAY = 0.06
MOMENTUM = 0.95
STEPS_PER_AVERAGE = 4


def orthogonalize(matrices: Tensor) -> Tensor:
    """Newton-Schulz iteration over a batch of matrices."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalize(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    x = x.to(torch.bfloat16 if ON_GPU else torch.float32).contiguous()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


def capture_cuda_graph(function: Callable[[], None]) -> Callable[[], None]:
    """Calls `function` once to warm up, and returns a replay of its kernels."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        function()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        function()
    return graph.replay


class Muon:
    """Orthogonalised momentum. torch.optim.Muon does not accept convolution kernels."""

    def __init__(self, weights: list[Tensor]) -> None:
        # Weights of one shape are updated as one batch.
        self.groups = [list(group) for _, group in groupby(sorted(weights, key=Tensor.size), Tensor.size)]
        self.gradients = [torch.zeros(len(group), *group[0].shape, device=DEVICE) for group in self.groups]
        self.momenta = [torch.zeros_like(gradients).flatten(2) for gradients in self.gradients]
        # The rate is 0 during the capture, so the warm-up changes no weight.
        self.rate = torch.zeros((), device=DEVICE)
        self.run_update = capture_cuda_graph(self.update_weights) if ON_GPU else self.update_weights

    @torch.no_grad()
    def update_weights(self) -> None:
        for group, momentum, gradients in zip(self.groups, self.momenta, self.gradients, strict=True):
            momentum.lerp_(gradients.flatten(2), 1 - MOMENTUM)
            # This scale gives the update the size of AdamW's, so one learning rate serves both.
            scale = 0.2 * max(momentum.shape[1:]) ** 0.5
            updates = scale * orthogonalize(gradients.flatten(2).lerp(momentum, MOMENTUM)).reshape(gradients.shape)
            deltas = -self.rate * (updates + WEIGHT_DECAY * torch.stack(group))
            for weight, delta in zip(group, deltas, strict=True):
                weight.add_(delta)

    def step(self, rate: float) -> None:
        for group, gradients in zip(self.groups, self.gradients, strict=True):
            gradients.copy_(torch.stack([weight.grad for weight in group]))  # type: ignore[misc]
        self.rate.fill_(rate)
        self.run_update()


def list_float_tensors(model: nn.Module) -> list[Tensor]:
    return [value for value in model.state_dict().values() if value.is_floating_point()]


class Optimizer:
    """Moves `model` to the device and updates it. `average` is the model to evaluate and to save."""

    def __init__(self, model: nn.Module, peak_rate: float, max_gradient_norm: float) -> None:
        self.model = model.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.average = copy.deepcopy(model).eval()
        self.peak_rate = peak_rate
        self.max_gradient_norm = max_gradient_norm
        self.parameters = list(model.parameters())
        self.averaged_tensors = list_float_tensors(self.average)
        self.current_tensors = list_float_tensors(model)
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for name, weight in model.named_parameters():
            is_matrix = weight.ndim >= 2 and min(weight.shape[:2]) >= 16 and not name.startswith("head")
            (matrices if is_matrix else others).append(weight)
        self.muon = Muon(matrices)
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=ON_GPU)
        self.step_count = 0

    @torch.no_grad()
    def step(self, rate_multiplier: float) -> None:
        self.step_count += 1
        rate = self.peak_rate * rate_multiplier
        nn.utils.clip_grad_norm_(self.parameters, self.max_gradient_norm)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        self.muon.step(rate)
        self.model.zero_grad()
        if self.step_count % STEPS_PER_AVERAGE == 0:
            torch._foreach_lerp_(self.averaged_tensors, self.current_tensors, max(0.006, 24 / (self.step_count + 24)))
