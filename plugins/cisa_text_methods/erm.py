from cisa_text.methods import Method, hookimpl


class ERM(Method):
    """Empirical risk minimisation: the mean loss and nothing else. The baseline that every method must beat."""

    name = "erm"


@hookimpl
def register_methods() -> list[type[Method]]:
    return [ERM]
