"""The three causal structures under which a domain shift leaves something to learn."""

from enum import StrEnum


class Structure(StrEnum):
    ANTI_CAUSAL = "anti-causal"  # the label causes the text
    CONFOUNDED_OUTCOME = "confounded-outcome"  # the text causes the label, and so does something that the domain shifts
    CONFOUNDED_DESCENDANT = "confounded-descendant"  # parts of the text cause the label, others follow from it


# The method that seeks the one invariance which each structure implies.
MATCHING_METHOD = {
    Structure.ANTI_CAUSAL: "girm",  # a consequence of φ ⊥ E given Y, which needs fewer rows than `conditional` does
    Structure.CONFOUNDED_OUTCOME: "marginal",  # φ ⊥ E
    Structure.CONFOUNDED_DESCENDANT: "sufficiency",  # Y ⊥ E given φ
}
