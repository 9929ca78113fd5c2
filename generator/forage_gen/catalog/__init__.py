"""The facts, as YAML under `data/`, and their loading."""

from forage_gen.catalog.loading import load_catalog

__all__ = ["load_catalog"]
