"""The hooks that a plugin may implement. Each returns classes."""

# mypy: disable-error-code=empty-body
from collections.abc import Iterable

import pluggy

PROJECT = "cisa_text"  # also the entry point group
API_VERSION = 1  # rises when plugins must change. A plugin's module states its own as CISA_TEXT_API

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def register_methods() -> Iterable[type]:
    """Subclasses of `cisa_text.methods.Method`."""


@hookspec
def register_transforms() -> Iterable[type]:
    """Subclasses of `cisa_text.transforms.Transform`."""


@hookspec
def register_readers() -> Iterable[type]:
    """Subclasses of `cisa_text.data.Reader`."""


@hookspec
def register_observers() -> Iterable[type]:
    """Subclasses of `cisa_text.hooks.Observer`."""
