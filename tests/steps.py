"""Steps and tasks, for tests that call a method without a model."""

from importlib.metadata import entry_points

import torch

from cisa_text.hooks.registry import Registry
from cisa_text.methods import Step, Task

BUILT_IN = [entry.name for entry in entry_points(group="cisa_text") if entry.value.startswith("cisa_text_methods.")]


def draw(*shape, seed=0):
    return torch.randn(*shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


def make_step(labels, domains, *, phi=None, logits=None, attributes=None, counts=None, **others):
    labels, domains = torch.as_tensor(labels), torch.as_tensor(domains)
    logits = draw(len(labels), max(2, int(labels.max()) + 1), seed=1) if logits is None else logits
    return Step(
        phi=draw(len(labels), 3).to(logits.dtype) if phi is None else phi,
        logits=logits,
        labels=labels,
        domains=domains,
        attributes=0 * labels if attributes is None else torch.as_tensor(attributes),
        counts=torch.ones_like(logits[:, 0]) if counts is None else counts,
        classify=None,
        **others,
    )


def task_of(step):
    """As if the step held the whole training split."""
    classes = step.logits.shape[1]

    def count(values):
        empty = step.counts.new_zeros(int(values.max()) + 1, classes)
        return empty.index_put((values, step.labels), step.counts, accumulate=True)

    return Task(
        classes=[str(label) for label in range(classes)],
        counts=count(step.domains),
        attribute_counts=count(step.attributes) if step.attributes.any() else None,
        loss=step.loss,
    )


def prepared(name, step, **options):
    method = Registry().find("method", name)(**options)
    method.prepare(task_of(step))
    method.build(step.phi.shape[1])
    return method.to(step.phi.dtype)
