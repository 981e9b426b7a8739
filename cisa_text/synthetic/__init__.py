"""Generated data whose causal structure is known."""

from cisa_text.synthetic.environments import invariant_accuracy
from cisa_text.synthetic.reviews import generate_reviews

__all__ = ["generate_reviews", "invariant_accuracy"]
