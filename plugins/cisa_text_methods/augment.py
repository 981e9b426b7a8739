from torch import Tensor

from cisa_text.methods import Method, Step, Structure, hookimpl, option


class Augment(Method):
    """Train on each text's edit too, with the label kept.

    Use it where the edited factor is purely spurious: given the rest of the text, it says nothing about the label.
    """

    name = "augment"
    structures = frozenset(Structure)
    needs_edits = True

    class Options(Method.Options):
        share: float = option(0.5, "of a row's loss that falls on its edit", search=(0.1, 0.9), ge=0, le=1)

    def losses(self, step: Step) -> Tensor:
        return step.losses.lerp(step.edited.losses, self.options.share)


@hookimpl
def register_methods() -> list[type[Method]]:
    return [Augment]
