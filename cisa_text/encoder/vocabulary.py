"""Train only the embeddings that the data uses. The rest, most of a multilingual model, would get zero gradients."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import nn

from cisa_text.encoder.packed import PackedClassifier
from cisa_text.encoder.tokens import Tokens


def narrow_vocabulary(classifier: PackedClassifier, texts: Iterable[Tokens]) -> Callable[[], None]:
    """From here on, the classifier can read only the tokens of `texts`. Returns what makes it whole again."""
    table = classifier.model.get_input_embeddings()
    assert isinstance(table, nn.Embedding)
    whole, padding = table.weight, table.padding_idx
    seen = np.zeros(len(whole), bool)
    seen[[0, padding or 0]] = True  # the filler's token, and the one that never trains
    for text in texts:
        seen[text[:, 0]] = True
    used = torch.as_tensor(seen, device=whole.device)
    places = used.cumsum(0) - 1
    table.weight, table.padding_idx = nn.Parameter(whole.detach()[used]), padding and int(places[padding])
    renumbering = table.register_forward_pre_hook(lambda _, args: (places[args[0]],))

    def widen() -> None:
        renumbering.remove()
        whole.detach()[used] = table.weight.detach()
        table.weight, table.padding_idx = whole, padding

    return widen
