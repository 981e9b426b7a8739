import pytest
import torch

from cisa_text.encoder.dropout import dropout_mask


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("drop", [0.01, 0.1, 0.5, 0.9])
def test_masks_drop_the_stated_share(drop, dtype):
    torch.manual_seed(0)
    mask = dropout_mask(torch.empty(1001, 999, dtype=dtype), drop)
    assert mask.unique().tolist() == [0, pytest.approx(1 / (1 - drop), rel=0.004)]
    assert (mask == 0).double().mean() == pytest.approx(drop, abs=0.002)


def test_masks_follow_torchs_random_state():
    like = torch.empty(500)
    state = torch.get_rng_state()
    first, second = dropout_mask(like, 0.5), dropout_mask(like, 0.5)
    torch.set_rng_state(state)
    assert torch.equal(dropout_mask(like, 0.5), first)
    assert not torch.equal(first, second)


def test_each_place_is_dropped_independently_of_earlier_masks():
    torch.manual_seed(0)
    dropped = torch.stack([dropout_mask(torch.empty(50), 0.3) == 0 for _ in range(4000)]).double()
    both = torch.cat([dropped[:-1], dropped[1:]], dim=1)
    torch.testing.assert_close(both.T.cov(), 0.3 * 0.7 * torch.eye(100).double(), atol=0.02, rtol=0)


def test_dropping_everything_leaves_zeros():
    assert not dropout_mask(torch.empty(9), 1.0).any()
