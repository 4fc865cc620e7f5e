"""Selects the training device: a CUDA GPU if there is one, else the CPU."""

import time

import torch

ON_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if ON_GPU else "cpu")
# On a CPU this is process time, so that other load on the machine does not shorten a schedule.
read_clock = time.monotonic if ON_GPU else time.process_time

torch.backends.cudnn.benchmark = True
torch.set_float32_matmul_precision("high")
torch.set_flush_denormal(True)


def use_half_precision() -> torch.autocast:
    """Enables bfloat16 where the hardware supports it. Emulated bfloat16 is slower than float32."""
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=ON_GPU or torch.cpu._is_avx512_bf16_supported())
