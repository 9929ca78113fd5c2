"""What was released stays: the Python API, commands and flags, JSON fields and rule ids."""

import pytest

from released.interface import KINDS, current, recorded


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_nothing_recorded_is_lost(kind):
    promised = {fact for fact in recorded() if fact.startswith(f"{kind} ")}
    assert promised
    assert sorted(promised - current(kind)) == []
