"""Linear layers through oneDNN, on the processors where it is the faster of torch's libraries."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

# With fewer rows, rearranging the weights for oneDNN costs more than its kernel saves.
FEWEST_ONEDNN_ROWS = 256
# With AVX2 alone, MKL is as fast, and oneDNN's weight gradient gets slower with more threads.
ONEDNN_IS_FASTER = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def filler_length(tokens: int, device: torch.device) -> int:
    """oneDNN compiles a kernel for every new shape, so its streams are rounded up to one of 16 lengths a doubling."""
    onednn = torch.is_autocast_enabled("cpu") or _worth_convolving(tokens)
    return -tokens % (1 << max(3, tokens.bit_length() - 5)) if device.type == "cpu" and onednn else 0


def linear(input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`F.linear` goes to MKL in fp32, which runs at half the speed on AMD's AVX-512 processors. In bf16 it uses oneDNN.

    A 1×1 convolution is torch's public route to oneDNN in fp32.
    """
    rows = input.shape[:-1].numel()
    if not (input.is_cpu and _worth_convolving(rows)) or torch.is_autocast_enabled("cpu"):
        return F.linear(input, weight, bias)
    image = input.reshape(1, rows, 1, -1).permute(0, 3, 1, 2)  # channels last: a view, not a copy
    return F.conv2d(image, weight[:, :, None, None], bias).permute(0, 2, 3, 1).reshape(*input.shape[:-1], -1)


class OneDnnLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def use_onednn(model: nn.Module) -> None:
    """Swap the layers' classes in place. Their parameters, and so the export, stay as they were.

    Only for streams: on padded chunks, oneDNN would compile anew for every shape.
    """
    for module in model.modules():
        if type(module) is nn.Linear:
            module.__class__ = OneDnnLinear


def _worth_convolving(rows: int) -> bool:
    return ONEDNN_IS_FASTER and rows >= FEWEST_ONEDNN_ROWS
