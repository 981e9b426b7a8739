"""What `cisa-text methods` prints."""

from collections.abc import Iterable

from cisa_text.hooks.registry import Provided
from cisa_text.options import flag


def print_plugins(heading: str, plugins: Iterable[Provided]) -> None:
    print(heading)
    for cls, package in sorted(plugins, key=lambda provided: provided.cls.name):
        fits = f"; fits {', '.join(sorted(cls.structures)) or 'no structure'}" if hasattr(cls, "structures") else ""
        print(f"\n{cls.name}  (from {package}{fits})")
        for line in (cls.__doc__ or "").strip().splitlines()[:1]:
            print(f"  {line}")
        for name, field in cls.Options.model_fields.items():
            default = "" if field.is_required() or field.default in (None, [], {}) else f" {field.default}"
            setting = f"--{cls.name}.{flag(name)[2:]}{default}"
            print(f"    {setting:<38} {field.description or ''}")
    print()
