"""The line detector: a small U-Net that outputs its maps at half the resolution of the page."""

import torch.nn.functional as F
from torch import Tensor, nn

# src/recognition/layout/detector-maps.ts reads them in this order.
MAPS = CORE, ENDS, LOG_HEIGHT, ASIDE, INITIAL, SIDEWAYS, GLOSS, RUBRIC = range(8)
REFERENCE_HEIGHT = 24


def build_convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1, kernel: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, dilation * ((kernel - 1) // 2), dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


def upsample(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2.0, mode="nearest")


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.half_size = build_convolution(1, 16, 2, kernel=4)
        self.quarter = nn.Sequential(build_convolution(16, 32, 2), build_convolution(32, 32))
        self.eighth = nn.Sequential(build_convolution(32, 64, 2), build_convolution(64, 64))
        self.sixteenth = build_convolution(64, 96, 2)
        self.wide = nn.ModuleList(build_convolution(96, 96, dilation=dilation) for dilation in (1, 2, 4, 1))
        self.to_eighth, self.up_eighth = build_convolution(96, 64, kernel=1), build_convolution(64, 64)
        self.to_quarter, self.up_quarter = build_convolution(64, 32, kernel=1), build_convolution(32, 32)
        # The four half-size pixels in each quarter-size one are separate channels, which is far cheaper than a layer.
        self.head = nn.Conv2d(32, 4 * len(MAPS), 3, padding=1)

    def forward(self, page: Tensor) -> Tensor:
        """[pages, 1, height, width], white 1, black -1, multiples of 16, to [pages, maps, height / 2, width / 2]."""
        quarter = self.quarter(self.half_size(page))
        eighth = self.eighth(quarter)
        x = self.sixteenth(eighth)
        for layer in self.wide:
            x = x + layer(x)
        x = self.up_eighth(eighth + upsample(self.to_eighth(x)))
        x = self.up_quarter(quarter + upsample(self.to_quarter(x)))
        return F.pixel_shuffle(self.head(x), 2)
