import pytest
import torch

from cisa_text.encoder.kernels import keep_mask


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("drop", [0.01, 0.1, 0.5, 0.9])
def test_masks_drop_the_stated_share(drop, dtype):
    torch.manual_seed(0)
    mask = keep_mask(torch.empty(1001, 999, dtype=dtype), drop)
    assert mask.unique().tolist() == [0, 1]
    assert (mask == 0).double().mean() == pytest.approx(drop, abs=0.002)


def test_masks_follow_torchs_random_state():
    like = torch.empty(500)
    state = torch.get_rng_state()
    first, second = keep_mask(like, 0.5), keep_mask(like, 0.5)
    torch.set_rng_state(state)
    assert torch.equal(keep_mask(like, 0.5), first)
    assert not torch.equal(first, second)
