"""From the scores of a comparison to its conclusion."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cisa_text.evaluation.uncertainty import Estimate, average, margin

REFERENCE = "erm"
Scored = Mapping[str, Sequence[Estimate]]  # each held-out domain's scores, by seed


def summarize(scored: Scored, reference: Scored | None, comparisons: int) -> dict[str, Any]:
    """`reference` has the same rows and seeds. Without it, there is no difference to give."""
    domains = {name: {"score": average(own).value, "margin": margin(own)} for name, own in scored.items()}
    worst = min(domains, key=lambda name: domains[name]["score"])
    summary = {
        "mean": average(_over_domains(scored)).value,
        "worst_domain": worst,
        "worst": domains[worst]["score"],
        "domains": domains,
    }
    if reference:
        pairs = zip(_over_domains(scored), _over_domains(reference), strict=True)
        differences = [Estimate(ours.value - theirs.value, ours.influence - theirs.influence) for ours, theirs in pairs]
        summary |= {"difference": average(differences).value, "margin": margin(differences, comparisons)}
    return summary


def conclude(
    methods: Mapping[str, Mapping[str, Any]], baselines: Mapping[str, Mapping[str, Any]], seeds: int
) -> tuple[str | None, list[str]]:
    """The method to ship, and why."""
    if REFERENCE not in methods:
        return None, [f"{REFERENCE} failed, so there is nothing to compare with."]
    others = {name: own for name, own in methods.items() if name != REFERENCE}
    better = [name for name, own in others.items() if seeds > 1 and own["difference"] > own["margin"]]
    worse = [name for name, own in others.items() if seeds > 1 and own["difference"] < -own["margin"]]
    best = max(better, key=lambda name: methods[name]["mean"], default=REFERENCE)
    if better:
        gain, error = methods[best]["difference"], methods[best]["margin"]
        lines = [f"{best} is clearly better than {REFERENCE} here, by {gain:.3f} ± {error:.3f}."]
    else:
        lines = [f"No method is clearly better than {REFERENCE} here."]
    if seeds == 1:
        lines.append("One seed cannot tell a gain from luck. Give --seeds 3.")
    if worse:
        lines.append(f"Clearly worse than {REFERENCE}: {', '.join(worse)}.")
    if rivals := [
        f"{name} ({own['mean']:.3f})" for name, own in baselines.items() if own["mean"] >= methods[best]["mean"]
    ]:
        lines.append(f"{best} scores {methods[best]['mean']:.3f}, and does not beat {' or '.join(rivals)}.")
    return best, lines


def _over_domains(scored: Scored) -> list[Estimate]:
    """Each seed's mean. The domains weigh the same, and share no row."""
    return [
        Estimate(float(np.mean(values)), np.concatenate(influences) / len(values))
        for seed in zip(*scored.values(), strict=True)
        for values, influences in [zip(*seed, strict=True)]
    ]
