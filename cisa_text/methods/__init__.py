"""All that a method plugin imports, whether built in or not."""

from cisa_text.causal import Structure
from cisa_text.errors import InputError
from cisa_text.hooks import hookimpl
from cisa_text.methods.adversary import Adversary, scale_gradient
from cisa_text.methods.alignment import Alignment
from cisa_text.methods.contract import Method, Step, Task
from cisa_text.methods.groups import Grouped, require_groups
from cisa_text.methods.kernels import gaussian_kernel, moment_kernel, standardize
from cisa_text.methods.label_shares import LabelShares, label_shares
from cisa_text.methods.losses import Loss
from cisa_text.methods.penalty import Penalty
from cisa_text.methods.statistics import squared_gap, squared_mean
from cisa_text.options import option

__all__ = [
    "Adversary",
    "Alignment",
    "Grouped",
    "InputError",
    "LabelShares",
    "Loss",
    "Method",
    "Penalty",
    "Step",
    "Structure",
    "Task",
    "gaussian_kernel",
    "hookimpl",
    "label_shares",
    "moment_kernel",
    "option",
    "require_groups",
    "scale_gradient",
    "squared_gap",
    "squared_mean",
    "standardize",
]
