"""The three causal structures under which a domain shift leaves something to learn."""

from enum import StrEnum


class Structure(StrEnum):
    ANTI_CAUSAL = "anti-causal"  # the label causes the text
    CONFOUNDED_OUTCOME = "confounded-outcome"  # the text causes the label, and so does something that the domain shifts
    CONFOUNDED_DESCENDANT = "confounded-descendant"  # parts of the text cause the label, others follow from it


INVARIANCE = {
    Structure.ANTI_CAUSAL: "φ ⊥ E given Y",
    Structure.CONFOUNDED_OUTCOME: "φ ⊥ E",
    Structure.CONFOUNDED_DESCENDANT: "Y ⊥ E given φ",
}
MATCHING_METHOD = {
    Structure.ANTI_CAUSAL: "girm",  # which needs fewer rows than `conditional` does
    Structure.CONFOUNDED_OUTCOME: "marginal",
    Structure.CONFOUNDED_DESCENDANT: "sufficiency",
}
