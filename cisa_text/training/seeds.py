"""Randomness that depends on where a run is, and not on how it got there. No generator's state need be saved."""

import random

import numpy as np
import torch


def reseed(*place: int) -> None:
    seed = int(np.random.SeedSequence([len(place), *place]).generate_state(1)[0])
    random.seed(seed)
    np.random.seed(seed)
    # torch.manual_seed records a stack trace for each kind of device that is absent, which takes longer than a step.
    (torch.manual_seed if torch.accelerator.is_available() else torch.default_generator.manual_seed)(seed)
