"""All that a method plugin imports, whether built in or not."""

from cisa_text.causal import Structure
from cisa_text.hooks import hookimpl
from cisa_text.methods.adversary import Adversary
from cisa_text.methods.contract import Method, Step, Task, option
from cisa_text.methods.statistics import mmd, standardize

__all__ = ["Adversary", "Method", "Step", "Structure", "Task", "hookimpl", "mmd", "option", "standardize"]
