"""Faster CPU versions of the two stock layers that take most of the time."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

# With fewer rows, rearranging the weights for oneDNN costs more than its kernel saves.
FEWEST_ONEDNN_ROWS = 256
HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def keep_mask(like: Tensor, drop: float) -> Tensor:
    """Ones, with a share `drop` of zeros. Sixteen raw bits a draw cost a fraction of torch's Bernoulli."""
    # Seeded from torch, so that torch's seed and saved state govern these masks too.
    generator = np.random.SFC64(int(torch.randint(2**62, ())))
    bits = generator.random_raw(like.numel() // 4 + 1).view(np.int16)[: like.numel()]
    threshold = min(round(drop * 2**16), 2**16 - 1) - 2**15
    return torch.ge(torch.from_numpy(bits).view(like.shape), threshold, out=like.new_empty(like.shape))


class RawBitsDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not (input.is_cpu and self.training and 0 < self.p < 1):
            return super().forward(input)
        return (input * keep_mask(input, self.p)).mul_(1 / (1 - self.p))


class OneDnnLinear(nn.Linear):
    """A linear layer as a 1×1 convolution, which is torch's public route to oneDNN in fp32.

    `F.linear` goes to MKL, which runs at half the speed on AMD processors. In bf16 it uses oneDNN already.
    """

    def forward(self, input: Tensor) -> Tensor:
        rows = input.numel() // self.in_features
        if not input.is_cpu or torch.is_autocast_enabled("cpu") or rows < FEWEST_ONEDNN_ROWS:
            return super().forward(input)
        image = input.reshape(1, rows, 1, -1).permute(0, 3, 1, 2)  # channels last: a view, not a copy
        output = F.conv2d(image, self.weight[:, :, None, None], self.bias)
        return output.permute(0, 2, 3, 1).reshape(*input.shape[:-1], -1)


def use_fast_layers(model: nn.Module, *, linear: bool) -> None:
    """Swap the layers' classes in place. Their parameters, and so the export, stay as they were."""
    for module in model.modules():
        if type(module) is nn.Dropout:
            module.__class__ = RawBitsDropout
        elif type(module) is nn.Linear and linear and HAS_ONEDNN:
            module.__class__ = OneDnnLinear
