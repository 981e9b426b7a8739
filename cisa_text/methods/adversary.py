"""A classifier that reads a group off φ, while the encoder learns to defeat it."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cisa_text.methods.kernels import standardize


def scale_gradient(values: Tensor, factor: float | Tensor) -> Tensor:
    """The same values, with the gradient multiplied by `factor`."""
    return values.detach() + factor * (values - values.detach())


class Adversary(nn.Module):
    """Predicts a row's group from its features and its stratum, such as its label.

    It starts from the groups' true shares in each stratum, so it gains only from what the features add.
    """

    def __init__(self, features: int, sizes: Tensor, hidden: int = 128) -> None:
        """`sizes` is (groups, strata): the training rows of each."""
        super().__init__()
        groups, strata = sizes.shape
        self.read, self.stratum = nn.Linear(features, hidden), nn.Embedding(strata, hidden)
        self.guess = nn.Linear(hidden, groups)
        self.log_shares = nn.Buffer(sizes.T.clamp(min=1e-3).log().log_softmax(1))

    def forward(
        self, features: Tensor, groups: Tensor, strata: Tensor, counts: Tensor, strength: float | Tensor
    ) -> Tensor:
        """Its mean cross-entropy. Minimising that trains it, and pushes `features` the other way."""
        shares, prior = counts / counts.sum(), self.log_shares[strata]

        def loss(points: Tensor) -> Tensor:
            logits = prior + self.guess(F.gelu(self.read(points)) * self.stratum(strata))
            return shares @ F.cross_entropy(logits, groups, reduction="none")

        points = standardize(features, counts) * features.shape[1] ** 0.5
        # The push stops at chance. Beyond it the two chase each other, and the noise drowns out the task.
        with torch.no_grad():
            beats_chance = loss(points) < shares @ F.nll_loss(prior, groups, reduction="none")
        return loss(scale_gradient(points, -strength * beats_chance))
