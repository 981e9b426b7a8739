"""Typed values, which a flag, a YAML key and a Python argument can each set."""

import csv
import os
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from cisa_text.errors import InputError, choices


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


CheckedT = TypeVar("CheckedT", bound=Checked)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def validate(kind: type[CheckedT], values: Mapping[str, Any], spell: Callable[[str], str] = flag) -> CheckedT:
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
