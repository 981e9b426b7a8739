from pathlib import Path

import pytest

from cisa_text import InputError
from cisa_text.settings import resolve_settings


def from_yaml(text, **overrides):
    Path("config.yaml").write_text(text)
    return resolve_settings("config.yaml", overrides)


def test_flags_override_the_file_which_overrides_the_defaults():
    settings = from_yaml("batch-size: 8\nseed: 3\nlearning_rate: 1e-4\ntest_domains: [2019]", seed="5")
    assert (settings.batch_size, settings.seed, settings.learning_rate) == (8, 5, 1e-4)
    assert (settings.test_domains, settings.validation_share) == (["2019"], 0.1)


def test_a_methods_options_merge_and_leave_with_it():
    text = "method: marginal\noptions: {marginal: {weight: 2, warm_up: 0.5}}"
    assert from_yaml(text, options={"marginal": {"weight": 3}}).options == {"marginal": {"weight": 3, "warm_up": 0.5}}
    assert from_yaml(text, method="erm").options == {}


def test_a_quoted_name_keeps_its_comma():
    assert resolve_settings(None, {"test_domains": 'toys, "Home, Garden"'}).test_domains == ["toys", "Home, Garden"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epoch: 2", "Did you mean '--epochs'"),
        ("epochs: 0", "--epochs cannot be 0"),
        ("learning_rate: .nan", "finite"),
        ("data: []", "--data cannot be"),
        ("- a list", "one setting a line"),
        ("a: [", "not valid YAML"),
        ("format_version: 2", "newer"),
    ],
)
def test_a_bad_file_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        from_yaml(text)
