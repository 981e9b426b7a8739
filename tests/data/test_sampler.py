from itertools import islice

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cisa_text.data.sampler import mixed_batches, steps_per_epoch


def epochs(domains, batch_size, seed, count=1):
    steps = steps_per_epoch(len(domains), batch_size)
    return np.split(np.array(list(islice(mixed_batches(domains, batch_size, seed), steps * count))), count)


@given(st.lists(st.integers(0, 5), min_size=1), st.integers(1, 20), st.integers(0, 99))
def test_an_epoch_holds_every_row_in_full_batches_without_repeats(domains, batch_size, seed):
    (batches,) = epochs(np.array(domains), batch_size, seed)
    assert set(batches.ravel()) == set(range(len(domains)))
    assert {len(set(batch)) for batch in batches} == {min(batch_size, len(domains))}


def test_every_batch_holds_the_domains_in_their_shares():
    domains = np.repeat([0, 1, 2], [1000, 400, 200])
    (batches,) = epochs(domains, 32, seed=0)
    counts = np.array([np.bincount(domains[batch], minlength=3) for batch in batches])
    assert np.abs(counts - [20, 8, 4]).max() <= 2


def test_the_order_depends_on_the_seed_and_the_epoch_alone():
    domains = np.arange(64) % 2
    first, second = epochs(domains, 8, seed=0, count=2)
    assert np.array_equal(first, epochs(domains, 8, seed=0)[0])
    assert not np.array_equal(first, second)
    assert not np.array_equal(first, epochs(domains, 8, seed=1)[0])
