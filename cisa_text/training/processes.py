"""Each process encodes a share of the rows, and all of them see the whole result."""

from collections.abc import Callable, Sequence

import torch
from accelerate import Accelerator
from torch import Tensor

from cisa_text.encoder.classifier import Outputs
from cisa_text.encoder.tokens import Tokens

Inputs = Sequence[Tokens] | Tensor  # texts, or their pooled states where the encoder is frozen


def take(inputs: Inputs, rows: Sequence[int]) -> Inputs:
    return inputs[list(rows)] if isinstance(inputs, Tensor) else [inputs[row] for row in rows]


def forward_whole_batch(accelerator: Accelerator, forward: Callable[[Inputs], Outputs], inputs: Inputs) -> Outputs:
    """The outputs of every row, with the gradients that one process would get."""
    if accelerator.num_processes == 1:
        return forward(inputs)
    share = _own_share(accelerator, inputs)
    outputs = forward(take(inputs, share))
    own = torch.cat(list(outputs), dim=1)
    # Each process holds a part of the gradient, and DistributedDataParallel averages where it should add.
    own.register_hook(lambda gradient: gradient * accelerator.num_processes)
    return Outputs(*_assemble(accelerator, own, share, len(inputs)).split([part.shape[1] for part in outputs], dim=1))


def encode_together(
    accelerator: Accelerator, encode: Callable[[Sequence[Tokens]], Tensor], texts: Sequence[Tokens]
) -> Tensor:
    share = _own_share(accelerator, texts)
    own = encode([texts[row] for row in share]).to(accelerator.device)
    return _assemble(accelerator, own, share, len(texts))


def _own_share(accelerator: Accelerator, inputs: Inputs) -> list[int]:
    """Dealt out by length, so that the processes get about equally many tokens."""
    by_length = sorted(range(len(inputs)), key=lambda row: len(inputs[row]))
    return by_length[accelerator.process_index :: accelerator.num_processes]


def _assemble(accelerator: Accelerator, own: Tensor, share: list[int], rows: int) -> Tensor:
    """All rows in order. This process's own keep their gradient, which accelerate's collectives would drop."""
    index = torch.tensor(share, dtype=torch.long, device=own.device)
    whole: Tensor = accelerator.reduce(own.new_zeros(rows, own.shape[1]).index_copy(0, index, own.detach()), "sum")
    return whole.index_copy(0, index, own)
