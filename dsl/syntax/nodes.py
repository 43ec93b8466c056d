"""What the nodes of all trees share."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


class Node:
    """Two nodes are equal when they say the same, wherever they were written."""

    def _said(self: Any) -> list[Any]:
        return [getattr(self, each.name) for each in fields(self) if each.compare]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._said() == other._said()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._said()))})"


@dataclass_transform(field_specifiers=(field,))
def node(cls: type[T]) -> type[T]:
    """A dataclass that generates only its constructor. The rest, for eighty classes, would slow every start."""
    cls.__doc__ = cls.__doc__ or cls.__name__
    return dataclass(eq=False, repr=False)(cls)
