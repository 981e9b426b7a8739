"""How plugins announce themselves. Hooks only register: behaviour lives in ordinary classes."""

from cisa_text.hooks.specs import hookimpl

__all__ = ["hookimpl"]
