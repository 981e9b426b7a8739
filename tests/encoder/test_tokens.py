from hypothesis import given
from hypothesis import strategies as st

from cisa_text.encoder.tokens import token_budget_batches


@given(st.lists(st.sampled_from([1, 2, 3, 40, 150]), max_size=80))
def test_batches_hold_each_text_once_and_stay_small_even_when_padded(lengths):
    batches = list(token_budget_batches([range(length) for length in lengths], budget=100))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        own = [lengths[index] for index in batch]
        assert len(own) == 1 or (sum(own) <= 100 and len(own) * max(own) <= 200)
