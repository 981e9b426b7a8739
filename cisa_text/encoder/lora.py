"""Low-rank adapters, through peft."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn
lazy from peft import LoraConfig, LoraModel

from cisa_text.encoder.classifier import Classifier

ADAPTER = "default"


def add_adapters(classifier: Classifier, rank: int) -> Callable[[], object]:
    """From here on, only the head and an adapter on each other Linear train. Returns what merges them in."""
    layers = classifier.model.named_modules()
    targets = [name for name, layer in layers if isinstance(layer, nn.Linear) and layer not in classifier.head_linears]
    tuner = LoraModel(classifier.model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), ADAPTER)
    nn.ModuleList(classifier.head_layers).requires_grad_(True)
    return tuner.merge_and_unload


def adapted_weight(layer: nn.Module) -> Tensor:
    """A Linear's matrix, with what its adapter adds."""
    adapted: Any = layer
    weight: Tensor = (
        layer.weight if isinstance(layer, nn.Linear) else adapted.weight + adapted.get_delta_weight(ADAPTER)
    )
    return weight
