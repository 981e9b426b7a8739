"""Made-up training splits on which to try a method without a model: an ordinary one, and the awkward ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cisa_text.data.sampler import mixed_batches
from cisa_text.methods import Step, Task

ORDINARY = "ordinary batches"
AWKWARD = ("a group of zero rows or one", "a single class", "constant features", "five classes", "200 domains", "bf16")
ROWS, BATCH_SIZE, PHI_SIZE = 1200, 16, 8


@dataclass(frozen=True)
class MadeUpSplit:
    case: str
    features: Tensor  # (2, rows, PHI_SIZE): of the texts, and of their edits
    labels: Tensor
    domains: Tensor
    attributes: Tensor
    head: nn.Linear

    @classmethod
    def make(cls, case: str, with_attribute: bool = False) -> MadeUpSplit:
        torch.manual_seed(0)
        classes = 5 if case == "five classes" else 2
        domains, labels = torch.arange(ROWS) % (200 if case == "200 domains" else 3), torch.randint(classes, [ROWS])
        if case == "a group of zero rows or one":
            domains[0], labels[domains == 1] = 4, 0  # domain 3 is empty, 4 has one row, and 1 lacks a label
        features = torch.randn(2, ROWS, PHI_SIZE) + (2 + domains[:, None] % 2) * F.one_hot(labels, PHI_SIZE)
        head = nn.Linear(PHI_SIZE, classes, bias=False)
        nn.init.eye_(head.weight)  # which predicts the labels fairly well
        attributes = torch.randint(3, [ROWS]) * with_attribute
        return cls(case, features * (case != "constant features"), labels, domains, attributes, head)

    @property
    def task(self) -> Task:
        classes = self.head.out_features
        attribute_counts = Task.count(self.attributes, self.labels, 3, classes) if self.attributes.any() else None
        counts = Task.count(self.domains, self.labels, int(self.domains.max()) + 1, classes)
        return Task(classes=[str(label) for label in range(classes)], counts=counts, attribute_counts=attribute_counts)

    def steps(self, count: int, with_edits: bool) -> Iterator[tuple[Tensor, Step]]:
        """Each step, after the encoder's output that it comes from."""
        for number, batch in enumerate(islice(mixed_batches(self.domains.numpy(), BATCH_SIZE, seed=0), count)):
            rows = torch.from_numpy(batch)
            if self.case == "a single class" and number < count // 4:
                rows = rows[self.labels[rows] == 0]
            encoded = self.features[:, rows].requires_grad_()
            phi, edited = encoded.bfloat16().float() if self.case == "bf16" else encoded  # a method always gets fp32
            yield (
                encoded,
                Step(
                    phi=phi,
                    logits=self.head(phi),
                    labels=self.labels[rows],
                    domains=self.domains[rows],
                    attributes=self.attributes[rows],
                    counts=torch.ones(len(rows)),
                    classify=self.head,
                    progress=number / count,
                    edited_phi=edited if with_edits else None,
                    edited_logits=self.head(edited) if with_edits else None,
                ),
            )
