"""The recognisers: convolutions over the line image, then residual blocks along it, then a CTC head."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from device import ON_GPU

INPUT_HEIGHT = 48
PIXELS_PER_FRAME = 4
KERNEL_SIZE = 7
ATTENTION_HEAD_WIDTH = 64
# Only a GPU runs enough epochs to overfit.
DROPOUT = 0.1 if ON_GPU else 0.0
CONVOLUTIONAL_MODULES = ("stem", "detail", "reduce")


@dataclass(frozen=True)
class Architecture:
    channels: tuple[int, int, int]
    fine_width: int
    coarse_width: int
    depth: int
    expansion: int
    attention_layers: tuple[int, ...]
    has_deep_front: bool
    # How many of the middle blocks `dubia learn` leaves unchanged. With 0, it tunes all but the convolutions.
    frozen_depth: int


# By the stem of the checkpoint's and the ONNX file's name.
ARCHITECTURES = {
    "recogniser": Architecture((64, 128, 128), 192, 320, 6, 2, (), has_deep_front=False, frozen_depth=0),
    "large-recogniser": Architecture((96, 192, 256), 288, 512, 8, 3, (1, 4), has_deep_front=True, frozen_depth=5),
}


def build_convolution(inputs: int, outputs: int, stride: tuple[int, int] = (1, 1), kernel: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


class Residual(nn.Module):
    def __init__(self, body: nn.Module) -> None:
        super().__init__()
        self.body = body

    def forward(self, x: Tensor) -> Tensor:
        return torch.add(x, self.body(x))


class Attention(nn.Module):
    """Self-attention within one line. It has no positional encoding: the convolutions supply the order."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.head_count = width // ATTENTION_HEAD_WIDTH
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))
        nn.init.zeros_(self.output.weight)

    def forward(self, x: Tensor, members: Tensor | None) -> Tensor:
        row_count, normalized = x.shape[0], self.norm(x)
        query, key, value = (
            layer(normalized).reshape(row_count, -1, self.head_count, ATTENTION_HEAD_WIDTH).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        mask = None
        if members is not None:
            line_number = (members * torch.arange(1, members.shape[2] + 1, device=x.device)).sum(2)
            mask = (line_number[:, :, None] == line_number[:, None, :])[:, None]
        mixed = F.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2)
        return torch.add(x, self.output(mixed.reshape(row_count, -1, self.output.in_features)))


class Block(nn.Module):
    """A depthwise convolution over frames, then an MLP that is conditioned on the line's mean frame."""

    def __init__(self, width: int, expansion: int = 2, has_attention: bool = False) -> None:
        super().__init__()
        self.attention = Attention(width) if has_attention else None
        self.taps = nn.Parameter(torch.randn(KERNEL_SIZE, width) / KERNEL_SIZE**0.5)
        self.context = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 48), nn.GELU(), nn.Linear(48, width))
        self.norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, expansion * width)
        self.shrink = nn.Linear(expansion * width, width)
        nn.init.zeros_(self.shrink.weight)

    def forward(self, x: Tensor, members: Tensor | None) -> Tensor:
        """`x` is [rows, frames, width]. If lines share a row, `members` is one-hot [rows, frames, lines]."""
        if self.attention is not None:
            x = self.attention(x, members)
        padding = KERNEL_SIZE // 2
        if members is None:
            taps = self.taps.T[:, None, None, :]
            # ONNX Runtime fuses exactly these two permutations into its convolution.
            mixed = F.conv2d(x[:, None].permute(0, 3, 1, 2), taps, padding=(0, padding), groups=taps.shape[0])
            mixed = mixed.permute(0, 2, 3, 1).squeeze(1)
            context = self.context(x.mean(1, keepdim=True))
        else:
            # Zeroing the gaps between lines gives each line the result that it would have alone.
            padded = F.pad(x * members.sum(2, keepdim=True), (0, 0, padding, padding))
            mixed = sum(padded[:, i : i + x.shape[1]] * self.taps[i] for i in range(KERNEL_SIZE))  # type: ignore[assignment]
            means = (members / members.sum(1, keepdim=True).clamp(min=1)).transpose(1, 2) @ x
            context = members @ self.context(means)
        hidden = F.dropout(F.gelu(self.expand(self.norm(mixed) + context)), DROPOUT, self.training)
        return torch.add(x, self.shrink(hidden))


class Recogniser(nn.Module):
    def __init__(self, class_count: int, architecture: Architecture) -> None:
        super().__init__()
        self.frozen_depth = architecture.frozen_depth
        first, second, third = architecture.channels
        fine, coarse = architecture.fine_width, architecture.coarse_width
        self.stem = nn.Sequential(build_convolution(1, 32, (2, 2), 4), build_convolution(32, first, (2, 2)))
        self.detail = build_convolution(first, first)
        self.reduce = nn.Sequential(build_convolution(first, second, (2, 1)), build_convolution(second, third, (2, 1)))
        if architecture.has_deep_front:
            self.detail.extend(build_convolution(first, first))
            self.reduce.insert(1, Residual(build_convolution(second, second)))
        self.project = nn.Linear(3 * third, fine)
        self.first = Block(fine)
        # Most of the weights operate on pairs of frames, which halves their cost.
        self.down = nn.Linear(2 * fine, coarse)
        self.middle = nn.ModuleList(
            Block(coarse, architecture.expansion, index in architecture.attention_layers)
            for index in range(architecture.depth)
        )
        self.up = nn.Sequential(nn.LayerNorm(coarse), nn.Linear(coarse, 2 * fine))
        self.last = Block(fine)
        self.norm = nn.LayerNorm(fine)
        self.head = nn.Linear(fine, class_count)
        # One embedding for each spelling.Convention but the diplomatic one. Inference does not use them, so such
        # sources teach letter shapes without teaching their treatment of abbreviations.
        self.conventions = nn.Parameter(torch.randn(2, fine))

    def forward(self, images: Tensor, members: Tensor | None = None, conventions: Tensor | None = None) -> Tensor:
        """Maps [rows, 1, 48, width] to log-probabilities [rows, width / 4, classes]. `width` is a multiple of 8.

        `conventions` is [rows, lines, 2]: one-hot, or all zero for the diplomatic convention.
        """
        return self.compute_logits(self.compute_features(images), members, conventions).float().log_softmax(2)

    def compute_features(self, images: Tensor) -> Tensor:
        x = self.stem(images)
        x = self.reduce(torch.add(x, self.detail(x)))
        return x.permute(0, 3, 2, 1).reshape(images.shape[0], -1, self.project.in_features)  # type: ignore[no-any-return]

    def compute_logits(self, features: Tensor, members: Tensor | None, conventions: Tensor | None = None) -> Tensor:
        return self.run_upper_layers(*self.run_lower_layers(features, members, conventions), members)

    def run_lower_layers(
        self, features: Tensor, members: Tensor | None, conventions: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Returns the activations of each frame, and of each pair of frames."""
        fine = self.first(self.project(features).float(), members)
        if conventions is not None and members is not None:
            fine = fine + members @ (conventions @ (3 * self.conventions))
        coarse = self.down(fine.reshape(fine.shape[0], -1, self.down.in_features)).float()
        for block in list(self.middle)[: self.frozen_depth]:
            coarse = block(coarse, None if members is None else members[:, ::2])
        return fine, coarse

    def run_upper_layers(self, fine: Tensor, coarse: Tensor, members: Tensor | None) -> Tensor:
        for block in list(self.middle)[self.frozen_depth :]:
            coarse = block(coarse, None if members is None else members[:, ::2])
        fine = self.last(fine + self.up(coarse).reshape(fine.shape[0], -1, self.head.in_features), members)
        return self.head(self.norm(fine))  # type: ignore[no-any-return]
