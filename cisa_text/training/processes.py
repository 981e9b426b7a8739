"""Each process encodes a share of the rows, and all of them see the whole result."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from accelerate import Accelerator
from torch import Tensor, nn

from cisa_text.encoder.tokens import Tokens
from cisa_text.encoder.transfer import to_device

Inputs = Sequence[Tokens] | Tensor  # texts, or their pooled states where the encoder is frozen


def take(inputs: Inputs, rows: Sequence[int]) -> Inputs:
    if isinstance(inputs, Tensor):
        return inputs[to_device(np.array(rows, np.int64), inputs.device)]
    return [inputs[row] for row in rows]


def own_share(accelerator: Accelerator, inputs: Inputs) -> list[int]:
    """Dealt out by length, so that the processes get about equally many tokens."""
    rows = range(len(inputs))
    by_length = list(rows) if isinstance(inputs, Tensor) else sorted(rows, key=lambda row: len(inputs[row]))
    return by_length[accelerator.process_index :: accelerator.num_processes]


def assemble(accelerator: Accelerator, own: Tensor, share: list[int], rows: int) -> Tensor:
    """All rows in order. This process's own keep their gradient, which accelerate's collectives would drop."""
    index = to_device(np.array(share, np.int64), own.device)
    whole: Tensor = accelerator.reduce(own.new_zeros(rows, own.shape[1]).index_copy(0, index, own.detach()), "sum")
    return whole.index_copy(0, index, own)


def encode_together(
    accelerator: Accelerator, encode: Callable[[Sequence[Tokens]], Tensor], texts: Sequence[Tokens]
) -> Tensor:
    share = own_share(accelerator, texts)
    own = encode([texts[row] for row in share]).to(accelerator.device)
    return assemble(accelerator, own, share, len(texts))


def agree_on_gradients(accelerator: Accelerator, parameters: Iterable[nn.Parameter]) -> None:
    """Every process computes the same gradient for a method's modules, but a GPU may round it differently."""
    if accelerator.num_processes > 1:
        for parameter in parameters:
            if parameter.grad is not None:
                parameter.grad = accelerator.reduce(parameter.grad, "mean")
