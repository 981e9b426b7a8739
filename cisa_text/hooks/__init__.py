"""How plugins announce themselves. Hooks only register: behaviour lives in ordinary classes."""

from cisa_text.hooks.observer import Observer
from cisa_text.hooks.specs import API_VERSION, hookimpl

__all__ = ["API_VERSION", "Observer", "hookimpl"]
