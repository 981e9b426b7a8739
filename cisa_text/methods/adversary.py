"""A classifier that reads a group off φ, while the encoder learns to defeat it."""

from torch import Tensor, nn
from torch.nn import functional as F

from cisa_text.methods.statistics import standardize


def reverse_gradient(features: Tensor, strength: float) -> Tensor:
    """The same values, with the gradient multiplied by −strength."""
    return features.detach() - strength * (features - features.detach())


class Adversary(nn.Module):
    def __init__(self, features: int, groups: int, hidden: int = 128) -> None:
        super().__init__()
        self.network = nn.Sequential(nn.Linear(features, hidden), nn.GELU(), nn.Linear(hidden, groups))

    def forward(self, features: Tensor, groups: Tensor, counts: Tensor, strength: float) -> Tensor:
        """Its cross-entropy on each row. Minimising that trains it, and pushes `features` the other way."""
        points = standardize(features, counts) * features.shape[1] ** 0.5
        return F.cross_entropy(self.network(reverse_gradient(points, strength)), groups, reduction="none")
