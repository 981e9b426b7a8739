"""The hooks that a plugin may implement."""

from collections.abc import Iterable

import pluggy

PROJECT = "cisa_text"  # also the entry point group

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def register_methods() -> Iterable[type]:  # type: ignore[empty-body]
    """Return the `Method` subclasses that the plugin provides."""
