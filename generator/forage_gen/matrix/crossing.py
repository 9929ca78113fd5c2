"""The cross product of the axes: its cells, its size, and which entries match a cell."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from math import prod
from typing import Any

from forage_gen.backends import BACKENDS, Device
from forage_gen.base.problems import Problem, error
from forage_gen.matrix.spec import AXES, OPTIONAL_AXES, Axes, Cell, Match, axes_for

MAX_COMBINATIONS = 100_000


def distinct(axes: Axes, axis: str) -> list[Any]:
    return list(dict.fromkeys(item.value for item in axes.get(axis, ())))


def _factors(axes: Axes) -> Iterator[list[list[Any]]]:
    """For each device, the values of every axis; one that does not apply has only None."""
    values = {axis: distinct(axes, axis) for axis in AXES}

    def factor(axis: str, device: Device) -> list[Any]:
        if axis == "gpu_arch":
            return [device]
        optional = (*OPTIONAL_AXES, BACKENDS[device.kind].toolkit_axis)
        used = axis in axes_for(device) or (axis in optional and axis in axes)
        return values[axis] if used else [None]

    for device in values["gpu_arch"]:
        yield [factor(axis, device) for axis in AXES]


def cross(axes: Axes) -> Iterator[Cell]:
    for factors in _factors(axes):
        yield from map(Cell._make, product(*factors))


def count(axes: Axes) -> int:
    """The number of cells, without making them."""
    return sum(prod(map(len, factors)) for factors in _factors(axes))


def too_large(where: str, axes: Axes, total: int) -> Problem:
    sizes = " x ".join(f"{len(distinct(axes, axis))} {axis}" for axis in AXES if axis in axes)
    return error(
        "matrix-too-large",
        where,
        detected=f"`{where}` brings the combinations to {total:,} ({sizes})",
        constraint=f"`matrix` and `include` may have {MAX_COMBINATIONS:,} in all, before `exclude`",
        fix="List fewer values, or split the matrix into several projects.",
    )


class Matcher:
    """Tries a cell against many entries at once. A result has a bit for each entry that matches."""

    def __init__(self, matches: Sequence[Match], ignoring: Collection[str] = ()) -> None:
        self._matches = matches
        self._all = (1 << len(matches)) - 1
        self._used = 0
        self._axes: list[tuple[str, dict[object, int], int]] = []
        for axis in AXES:
            silent = sum(1 << bit for bit, match in enumerate(matches) if axis not in match.values)
            if axis in ignoring or silent == self._all:
                continue
            by_value: dict[object, int] = {}
            for bit, match in enumerate(matches):
                for value in match.values.get(axis, ()):
                    by_value[value] = by_value.get(value, silent) | 1 << bit
            self._axes.append((axis, by_value, silent))

    def __call__(self, cell: Cell) -> int:
        found = self._all
        for axis, by_value, silent in self._axes:
            found &= by_value.get(getattr(cell, axis), silent)
        self._used |= found
        return found

    def idle(self) -> list[Match]:
        """The entries that have matched no cell so far."""
        return [match for bit, match in enumerate(self._matches) if not self._used >> bit & 1]
