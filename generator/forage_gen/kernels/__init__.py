"""build.toml: reading every format into one model, checking it, and migrating it."""

from forage_gen.kernels.checks import check_build
from forage_gen.kernels.migration import Migration, plan_migration
from forage_gen.kernels.model import Build, Format
from forage_gen.kernels.reader import read_build
from forage_gen.kernels.sources import check_sources

__all__ = [
    "Build",
    "Format",
    "Migration",
    "check_build",
    "check_sources",
    "plan_migration",
    "read_build",
]
