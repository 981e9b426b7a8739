"""Low-rank adapters, through peft."""

from collections.abc import Callable

from torch import nn
lazy from peft import LoraConfig, LoraModel

from cisa_text.encoder.classifier import Classifier


def add_adapters(classifier: Classifier, rank: int) -> Callable[[], object]:
    """From here on, only the head and an adapter on each other Linear train. Returns what merges them in."""
    layers = classifier.model.named_modules()
    targets = [name for name, layer in layers if isinstance(layer, nn.Linear) and layer not in classifier.head_linears]
    tuner = LoraModel(classifier.model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), "default")
    nn.ModuleList(classifier.head_layers).requires_grad_(True)
    return tuner.merge_and_unload
