"""Randomness that depends on where a run is, and not on how it got there. No generator's state need be saved."""

import numpy as np
from accelerate.utils import set_seed


def reseed(*place: int) -> None:
    set_seed(int(np.random.SeedSequence([len(place), *place]).generate_state(1)[0]))
