"""CUDA compute capabilities, and which GPU runs code built for which."""

import re
from typing import NamedTuple


class Capability(NamedTuple):
    """A compiler target: 9.0, the architecture-specific 9.0a or the family-specific 10.0f."""

    major: int
    minor: int
    suffix: str = ""

    @classmethod
    def parse(cls, text: str) -> "Capability":
        """Read `sm90`, `sm_90`, `SM90`, `90` or `9.0`. Raises ValueError on anything else."""
        match = re.fullmatch(r"(?:sm[_-]?)?([1-9][0-9]?)\.?([0-9])([af]?)", text.lower())
        if match is None:
            raise ValueError(f"{text!r} is not a compute capability")
        return cls(int(match[1]), int(match[2]), match[3])

    @property
    def plain(self) -> "Capability":
        """The GPU's own capability, without a suffix."""
        return Capability(self.major, self.minor)

    @property
    def dotted(self) -> str:
        """The spelling of nixpkgs, torch and build.toml: `9.0a`."""
        return f"{self.major}.{self.minor}{self.suffix}"

    @property
    def digits(self) -> str:
        """What follows `sm_` and `compute_` for nvcc: `90a`."""
        return f"{self.major}{self.minor}{self.suffix}"

    def __str__(self) -> str:
        return f"sm{self.digits}"
