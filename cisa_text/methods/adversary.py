"""A classifier that reads a group off φ, while the encoder learns to defeat it."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cisa_text.methods.statistics import standardize


def reverse_gradient(features: Tensor, strength: float | Tensor) -> Tensor:
    """The same values, with the gradient multiplied by −strength."""
    return features.detach() - strength * (features - features.detach())


class Adversary(nn.Module):
    def __init__(self, features: int, group_sizes: Tensor, hidden: int = 128) -> None:
        super().__init__()
        self.network = nn.Sequential(nn.Linear(features, hidden), nn.GELU(), nn.Linear(hidden, len(group_sizes)))
        self.log_shares = nn.Buffer((group_sizes / group_sizes.sum()).log())

    def forward(self, features: Tensor, groups: Tensor, counts: Tensor, strength: float) -> Tensor:
        """Its mean cross-entropy. Minimising that trains it, and pushes `features` the other way."""
        shares = counts / counts.sum()

        def loss(logits: Tensor) -> Tensor:
            return shares @ F.cross_entropy(logits + self.log_shares, groups, reduction="none")

        points = standardize(features, counts) * features.shape[1] ** 0.5
        # The push stops at chance. Beyond it the two chase each other, and the noise drowns out the task.
        with torch.no_grad():
            beats_chance = loss(self.network(points)) < -shares @ self.log_shares[groups]
        return loss(self.network(reverse_gradient(points, strength * beats_chance)))
