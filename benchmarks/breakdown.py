"""Where the time of a training step, and of prediction, goes.

python benchmarks/breakdown.py --data reviews.parquet
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice

import torch

import common
from cisa_text.heap import reusing_memory
from cisa_text.report.terminal import Terminal
from cisa_text.runs.encoders import Encoders
from cisa_text.runs.experiment import Experiment
from cisa_text.runs.plan import make_plan
from cisa_text.settings import Settings
from cisa_text.training.hardware import start_accelerator

# An operator belongs to the first kind that matches its name.
KINDS = {
    "linear layers' products": "::(add)?mm$|convolution",
    "attention's products and softmax": "bmm|softmax|flash",
    "activations, dropout and normalisation": "gelu|layer_norm|::(mul|add|addcmul|sum)_?$",
    "copies": "copy|index|::cat|fill|embedding",
    "the optimizer and all else": "",
}


def shares(work: Callable[[], object]) -> list[str]:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        work()
    spent = Counter()
    for event in profile.key_averages():
        spent[next(kind for kind, names in KINDS.items() if re.search(names, event.key))] += event.self_cpu_time_total
    return [f"{spent[kind] / spent.total():.0%}" for kind in KINDS]


def main() -> None:
    flags = common.workload_parser(__doc__).parse_args()
    rows = common.sample(flags, 12 * flags.batch_size)
    plan = make_plan(Settings(batch_size=flags.batch_size, max_length=flags.max_length), rows)
    experiment = Experiment(plan, plan.settings, start_accelerator(), Terminal(quiet=True), Encoders())
    steps, texts = experiment.training.steps(), plan.splits.train

    with reusing_memory():
        torch.ones(2**29)  # or an operator would be charged for the first use of its memory
        list(islice(steps, 2))
        training = shares(lambda: list(islice(steps, 6)))
        prediction = shares(lambda: experiment.classifier.read(texts.text.tolist(), texts.pair.tolist(), None))
    common.print_row("", "training", "prediction", heading=True)
    for row in zip(KINDS, training, prediction, strict=True):
        common.print_row(*row)


if __name__ == "__main__":
    main()
