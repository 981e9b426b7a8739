"""Each built-in's gradients over a few steps. Run as a script, each process saves its own."""

import sys
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).parents[1]))

import tiny
from cisa_text.report.terminal import Terminal
from cisa_text.runs.encoders import Encoders
from cisa_text.runs.experiment import Experiment
from cisa_text.runs.plan import make_plan
from cisa_text.settings import Settings
from cisa_text.training.hardware import start_accelerator
from steps import BUILT_IN


def gradients(model, method, precision="fp32", **settings):
    """A batch of 15 divides evenly by nothing here, and holds one row of `rare` at most."""
    reviews = tiny.with_mood(tiny.reviews())
    reviews.loc[:5, "domain"] = "rare"
    settings = Settings(model=model, method=method, batch_size=15, max_steps=3, precision=precision, **settings)
    plan = make_plan(settings, reviews)
    for built in plan.methods:
        built.strength = lambda step: 1.0  # in full, even on an untrained model
    experiment = Experiment(plan, plan.settings, start_accelerator(), Terminal(quiet=True), Encoders())
    parameters = [*experiment.classifier.trained_parameters(), *plan.methods[0].parameters()]
    found, descent = [], experiment.training._descent

    def note(clip=descent.clip):
        clip()  # as the optimizer gets them
        found.append(torch.cat([p.grad.flatten() for p in parameters if p.grad is not None]))
        for parameter in parameters:  # Adam would magnify the rounding in gradients that are all but zero
            parameter.grad = None
        return torch.zeros(())

    descent.clip = note
    list(experiment.training.steps())
    return found


if __name__ == "__main__":
    found = {method: gradients(sys.argv[1], method) for method in BUILT_IN}
    found["micro"] = gradients(
        sys.argv[1], "marginal", micro_batch_size=7
    )  # two chunks in one process, one in the other
    torch.save(found, f"gradients-{start_accelerator().process_index}.pt")
