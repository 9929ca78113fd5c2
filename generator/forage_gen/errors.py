"""The exceptions of the public API. Each carries every problem that was found."""

from collections.abc import Iterable

from forage_gen.compat.problems import Problem


class ForageError(Exception):
    """Well-formed input that cannot be honoured: incompatible, or a refusal to overwrite."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("; ".join(f"{p.detected}: {p.constraint}" for p in self.problems))


class InputError(ForageError):
    """Unreadable or malformed input."""
