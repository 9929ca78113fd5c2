import pytest

from building.workshop import Workshop, on_loopback, serving
from support import nix


@pytest.fixture
def shop(project, tmp_path, with_nix):
    return Workshop(project, tmp_path / "switches")


@pytest.fixture
def server(tmp_path, monkeypatch, with_nix):
    on_loopback(monkeypatch)
    with serving(tmp_path / "served", nix.environment()["NIX_STORE_DIR"]) as served:
        yield served
