"""Typed values, which a flag, a YAML key and a Python argument can each set."""

import csv
import os
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from cisa_text.errors import InputError, choices

TAKE_SEVERAL_WORDS = ("data", "plugin")  # any other list is one word, a,b


def split_names(value: Any) -> Any:
    """'a,b' is two names. A name that holds a comma goes in double quotes."""
    if isinstance(value, str | int | float):
        return [name.strip() for name in next(csv.reader([str(value)], skipinitialspace=True)) if name.strip()]
    return value


def _fspath(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | os.PathLike) else value


Names = Annotated[list[str], BeforeValidator(split_names)]
Location = Annotated[str, BeforeValidator(_fspath), Field(min_length=1)]
Locations = Annotated[list[Location], BeforeValidator(_listed)]
Share = Annotated[float, Field(ge=0, le=1)]
Shares = Annotated[list[Share], BeforeValidator(split_names)]


class Checked(BaseModel):
    """Typed values that refuse unknown names."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


def option(default: Any, description: str, *, search: tuple[float, float] | None = None, **limits: Any) -> Any:
    """Declare an option, with the range worth searching and pydantic's limits, such as `ge=0`."""
    return Field(default, description=description, json_schema_extra={"search": search and list(search)}, **limits)


class Configurable:
    """What a plugin provides under a name, with options of its own."""

    name: ClassVar[str]

    class Options(Checked):
        """A subclass's fields become flags, YAML keys and `self.options`."""

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.options: Any = validate(self.Options, options, lambda name: flag(f"{self.name}.{name}"))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def command_line(command: str, settings: Mapping[str, Any]) -> str:
    """The shell command that gives these settings."""
    own = {f"{owner}.{name}": value for owner, of in settings.get("options", {}).items() for name, value in of.items()}
    words = ["cisa-text", command]
    for name, value in {**settings, "options": None, **own}.items():
        if isinstance(value, bool) and name not in own:
            words += [flag(name)] * value
        elif values := _words(name, value):
            owner, dot, field = name.rpartition(".")
            key = f"--{owner}{dot}{flag(field)[2:]}"
            words += [f"{key}={values[0]}"] if values[0].startswith("-") else [key, *values]
    return shlex.join(words)


def _words(name: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    if not isinstance(value, list | tuple):
        return [] if value is None else [str(value)]
    if name in TAKE_SEVERAL_WORDS or not value:
        return [str(one) for one in value]
    return [",".join('"' + one.replace('"', '""') + '"' if re.search('[,"]', one) else one for one in map(str, value))]


def validate[CheckedT: Checked](
    kind: type[CheckedT], values: Mapping[str, Any], spell: Callable[[str], str] = flag
) -> CheckedT:
    """Build `kind`, or name the first value that is wrong."""
    for name in values.keys() - kind.model_fields.keys():
        known = [spell(field) for field in kind.model_fields]
        raise InputError(f"There is no setting {spell(name)}. {choices(spell(name), known) if known else ''}".strip())
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = spell(str(problem["loc"][0])) if problem["loc"] else "The settings"
        fault = "is needed" if problem["type"] == "missing" else f"cannot be {problem['input']!r}. {problem['msg']}"
        raise InputError(f"{name} {fault}.") from None
