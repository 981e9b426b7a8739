"""Edits that change a spurious factor of a text and keep its label. All that a transformation plugin imports."""

from cisa_text.errors import InputError
from cisa_text.hooks import hookimpl
from cisa_text.options import option
from cisa_text.transforms.contract import Transform

__all__ = ["InputError", "Transform", "hookimpl", "option"]
