"""The gradient of one objective over the whole batch, however processes and memory divide its rows."""

from collections.abc import Callable
from contextlib import nullcontext

import torch
from accelerate import Accelerator
from torch import Tensor

from cisa_text.encoder.classifier import Classifier, Outputs
from cisa_text.settings import Settings
from cisa_text.training.processes import Inputs, assemble, own_share, take
from cisa_text.training.seeds import reseed


class Gradient:
    def __init__(self, accelerator: Accelerator, classifier: Classifier, settings: Settings) -> None:
        self._accelerator, self._settings = accelerator, settings
        self._model, self._phi_size = accelerator.prepare(classifier), classifier.phi_size

    def accumulate(
        self, inputs: Inputs, objective: Callable[[Outputs], dict[str, Tensor]], step: int
    ) -> dict[str, Tensor]:
        """Leave the gradient of the objective's terms in the parameters, and return the terms."""
        accelerator = self._accelerator
        share = own_share(accelerator, inputs)
        count = -(-len(share) // (self._settings.micro_batch_size or len(share)))
        chunks = [share[start::count] for start in range(count)]  # dealt out, so that none holds all the long texts

        def forward(number: int) -> Tensor:
            reseed(self._settings.seed, step, accelerator.process_index, number)  # a replay gets the same dropout
            return torch.cat(self._model(take(inputs, chunks[number]), bf16=self._settings.precision == "bf16"), dim=1)

        # With several chunks, no graph is kept: the gradient is cached at the outputs, and each chunk is replayed.
        with torch.set_grad_enabled(count == 1):
            own = torch.cat([forward(number) for number in range(count)])
        own.requires_grad_()
        # Each process holds a part of the gradient, and DistributedDataParallel averages where it should add.
        own.register_hook(lambda gradient: gradient * accelerator.num_processes)
        whole = assemble(accelerator, own, [row for chunk in chunks for row in chunk], len(inputs))
        reseed(self._settings.seed, step)  # a method draws the same numbers in every process
        terms = objective(Outputs(whole[:, : self._phi_size], whole[:, self._phi_size :]))
        accelerator.backward(sum(terms.values()))
        if count > 1 and own.grad is not None:
            for number, gradient in enumerate(own.grad.split([len(chunk) for chunk in chunks])):
                with accelerator.no_sync(self._model) if number < count - 1 else nullcontext():
                    forward(number).backward(gradient)
        return terms
