"""For a CUDA device in bf16: one call of the variable-length flash kernel."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from cisa_text.encoder.streams.contract import Stream
from cisa_text.encoder.transfer import to_device

LARGEST_HEAD, HEAD_STEP, OLDEST_CAPABILITY = 256, 8, (8, 0)


class FlashStream(Stream):
    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        super().__init__(lengths, device)
        self._bounds = to_device(np.cumsum([0, *lengths], dtype=np.int32), device)
        self._longest = max(lengths)

    @staticmethod
    def supports(device: torch.device, head_size: int) -> bool:
        """The kernel has no fp32."""
        return (
            device.type == "cuda"
            and not torch.version.hip  # where the checks below pass on cards that lack the kernel
            and torch.is_autocast_enabled("cuda")
            and torch.backends.cuda.is_flash_attention_available()
            and torch.cuda.get_device_capability(device) >= OLDEST_CAPABILITY
            and head_size in range(HEAD_STEP, LARGEST_HEAD + 1, HEAD_STEP)
        )

    def attend(self, qkv: Tensor, dropout: float, window: int | None = None) -> Tensor:
        reach = None if window is None else window - 1
        # The operator under torch.nn.attention.varlen, which has no dropout.
        rows: Tensor = torch.ops.aten._flash_attention_forward.default(
            *qkv.bfloat16().unbind(1),
            cum_seq_q=self._bounds,
            cum_seq_k=self._bounds,
            max_q=self._longest,
            max_k=self._longest,
            dropout_p=dropout,
            is_causal=False,
            return_debug_mask=False,
            window_size_left=reach,
            window_size_right=reach,
        )[0]
        return rows
