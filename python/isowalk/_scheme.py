"""What all schemes have in common."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import SupportsIndex, TypeAlias

from ._native import Params

Source: TypeAlias = Params | str | PathLike[str]
Option: TypeAlias = str | SupportsIndex | None


def load(source: Source) -> Params:
    return source if isinstance(source, Params) else Params(source)


class Scheme:
    """Two are equal if they give the same keys, whatever their designs."""

    params: Params
    """The parameters, which decide every result."""

    design: dict[str, str | int | None]
    """Each design option as it was resolved, to pass as keywords. They decide only the cost."""

    lanes: int
    """How many items of a batch one thread computes at once."""

    def __init__(self, params: Source, options: dict[str, Option]) -> None:
        self.params = load(params)
        self._options = options

    @property
    def _at_once(self) -> int:
        return self.lanes * int(self.design["threads"] or 1)

    def _identity(self) -> object:
        return type(self), self.params, self._options.get("encoding")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scheme) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options.items())
        return f"{type(self).__name__}({self.params.name!r}{options})"

    def __reduce__(self) -> tuple[Callable[..., "Scheme"], tuple[Params]]:
        # With the options as they were asked for, so that another machine resolves the rest anew.
        make: Callable[..., Scheme] = type(self)
        return partial(make, **self._options), (self.params,)
